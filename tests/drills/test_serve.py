import re
import shutil
import signal

import httpx2
import pytest

from tests.review.site.test_cli import error_of
from tests.support.server import accepts_connections, kill, temporary_installation, wait_until


@pytest.fixture(scope="module")
def running(migrated_data):
    """Not the shared server, since these tests kill its parts."""
    with temporary_installation(migrated_data) as installation:
        yield installation.start()


def test_the_first_run_prints_a_link_that_opens(running):
    link = re.findall(rf"{running.url}/\S+", running.output)[0]
    assert "password" in httpx2.get(link, follow_redirects=True).raise_for_status().text


def test_a_second_server_on_the_port_is_refused_and_leaves_the_first_its_database(running):
    result = running.run("serve", f"--port={running.port}", check=False)
    assert result.stderr == f"Error: Port {running.port} is in use. Choose another with --port.\n"
    assert "database stopped" not in running.output
    assert running.is_healthy()


def test_commands_know_the_address_that_serve_chose(running):
    code = "from django.conf import settings; print(settings.CORRIGENDA_URL)"
    assert running.python(code) == running.url


def test_a_killed_worker_is_replaced(running):
    (worker,) = running.workers
    kill(worker)
    wait_until(lambda: running.workers not in ([], [worker]), "there is a new worker")
    running.wait_until_healthy()


def test_a_killed_database_is_started_again(running):
    kill(pid := running.cluster.pid)
    wait_until(lambda: running.cluster.pid not in (None, pid), "there is a new PostgreSQL")
    running.wait_until_healthy()


def test_a_killed_server_frees_its_port_and_the_next_one_stops_everything(running):
    running.stop(signal.SIGKILL)
    wait_until(lambda: not accepts_connections(running.port), "the port is free")
    running.start(workers=2)
    assert len(running.workers) == 2
    assert running.stop(signal.SIGINT) == 0
    assert not accepts_connections(running.port)
    assert not running.cluster.is_running()
    assert "Traceback" not in running.output


def test_a_lost_or_wrong_key_secret_stops_serve_and_is_not_replaced(installation, migrated_data):
    shutil.copytree(migrated_data, installation.cluster.data)
    installation.run("user", "add", "lena", "--password-stdin", input="a long walk to the harbour")
    installation.run("project", "add", "onboarding", "--lead", "lena")
    assert not installation.cluster.is_running()
    secret = installation.home / "key-secret"

    secret.unlink()
    assert str(secret) in error_of(installation.run("serve", "--port=0", check=False))
    assert not secret.exists()

    secret.write_text("w" * 64)
    assert "does not open" in error_of(installation.run("serve", "--port=0", check=False))
    installation.run("verify", "onboarding")
