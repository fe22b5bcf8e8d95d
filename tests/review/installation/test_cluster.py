import os
import signal
import stat
import subprocess
import sys

import psycopg
import pytest

from review.installation.errors import SetupError
from review.installation.home import Home
from review.installation.postgres.cluster import Cluster
from tests.support.server import wait_until


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Too long for a socket's path, awkwardly named, and below a folder closed to others."""
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    return Home(closed / ("a long name, with spaces and ü " * 4).strip())


@pytest.fixture
def cluster(home):
    return Cluster(home, fsync="off")


def ask(cluster, query):
    with psycopg.connect(**cluster.parameters) as connection:
        return connection.execute(query).fetchone()[0]


def test_it_runs_in_an_awkward_home_and_opens_nothing_to_others(cluster, home):
    with cluster.in_use():
        assert ask(cluster, "SELECT lower('ÜBER Привет')") == "über привет"
        assert ask(cluster, "SHOW listen_addresses") == ""
    for folder in (home.path.parent, home.path, cluster.data):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_commits_are_flushed_to_disk_outside_tests(home):
    with Cluster(home).in_use() as cluster:
        assert ask(cluster, "SHOW fsync") == ask(cluster, "SHOW synchronous_commit") == "on"


def test_the_last_user_to_leave_stops_it_and_not_the_first(cluster, home):
    starter = Cluster(home).in_use()
    starter.__enter__()
    with cluster.in_use():
        starter.__exit__(None, None, None)
        assert ask(cluster, "SELECT 1") == 1
    assert not cluster.is_running()


def test_it_starts_after_a_kill_even_if_another_process_has_its_id(cluster):
    with cluster.in_use():
        os.kill(cluster.pid, signal.SIGKILL)
        wait_until(lambda: not cluster.is_running(), "PostgreSQL is gone")
        owner = {"user": cluster.data.stat().st_uid} if os.geteuid() == 0 else {}
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **owner) as stranger:
            pid_file = cluster.data / "postmaster.pid"
            pid_file.write_text(
                pid_file.read_text().replace(str(cluster.pid), str(stranger.pid), 1)
            )
            cluster.start()
            assert ask(cluster, "SELECT 1") == 1
            assert stranger.poll() is None


def test_its_log_quotes_nothing_of_a_failed_query(cluster):
    with cluster.in_use(), pytest.raises(psycopg.DataError, match="the merger"):
        ask(cluster, "SELECT 'the merger closes in May'::integer")
    assert "merger" not in cluster.log.read_text()


def test_a_server_that_cannot_start_says_why(home):
    with (
        pytest.raises(SetupError, match="shared_buffers"),
        Cluster(home, shared_buffers="x").in_use(),
    ):
        pass


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [("newest", "must be auto, installed"), (sys.prefix, "no PostgreSQL 15 or later")],
    ids=["a word", "a folder without it"],
)
def test_a_wrong_choice_of_programs_is_named(tmp_path, monkeypatch, choice, complaint):
    monkeypatch.setenv("CORRIGENDA_POSTGRES", choice)
    with pytest.raises(SetupError, match=complaint), Cluster(Home(tmp_path)).in_use():
        pass
