"""One worker, on a database whose defaults are against it, while something is stuck."""

import json
import os
import re
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2
import psycopg
import pytest

from tests.drills import team
from tests.drills.pooler import pgbouncer
from tests.review.api.calling import addition
from tests.review.api.test_bounds import workbook, zipped
from tests.support.locks import lock_held
from tests.support.server import children, kill, temporary_installation, wait_until

# Far longer than anything here should take, and shorter than forty writers waiting in turn.
PATIENCE = 45
PREPARING = """
from django.db import transaction
from memory.sql import fetch
with transaction.atomic():
    for _ in range(10):
        fetch("SELECT 'again'", prepared=True)
    print(*fetch("SELECT count(*) FROM pg_prepared_statements WHERE statement ~ 'again'")[0])
"""
FOUND = f"""
import datetime, json
from memory import clock
from memory.actions.assistants import add_assistant
from memory.actions.people import create_person
from memory.actions.projects import create_project
from memory.models import Door
from memory.models.content import Ending
from memory.permissions import OPERATOR, Caller
from tests.support.acts import add
lena, tokens = create_person("lena", password="{team.PASSWORD}"), {{}}
with clock.stopped_at(clock.now() - datetime.timedelta(days=3)):
    for slug in ("orchard", "harbour", "mill"):
        project = create_project(OPERATOR, slug, [lena])
        lead = Caller.find(lena, slug, Door.PAGE)
        tokens[slug] = add_assistant(lead, "bot", lena).secret
        add(lead, "The stall is green.")
        add(lead, "The stall is open.", ends=Ending("date", str(project.today())))
print(json.dumps(tokens))
"""
DEFAULTS = {
    "default_transaction_isolation": "repeatable read",
    "lock_timeout": "2s",
    "statement_timeout": "5s",
    "idle_in_transaction_session_timeout": "5s",
    "idle_session_timeout": "60s",
}


@pytest.fixture(scope="module")
def site(migrated_data):
    with temporary_installation(migrated_data) as site, site.cluster.in_use():
        site.tokens = json.loads(site.python(FOUND))
        with psycopg.connect(**site.cluster.parameters) as admin:
            for name, value in DEFAULTS.items():
                admin.execute(f"ALTER DATABASE corrigenda SET {name} = '{value}'")
        with httpx2.Client(
            base_url=site.start().url, timeout=PATIENCE, limits=httpx2.Limits(max_connections=None)
        ) as site.client:
            yield site
        site.stop()
        assert "Traceback" not in site.output


def call(site, slug, route, body=None):
    path = route if route.startswith("/") else f"/api/v1/projects/{slug}/{route}"
    headers = {"Authorization": f"Bearer {site.tokens[slug]}", "Accept": "application/json, */*"}
    return site.client.request("POST" if body else "GET", path, json=body, headers=headers)


def propose(site, slug, number):
    return call(site, slug, "proposals", addition(f"Tree {number} is in row {number}."))


def check_over_mcp(site, slug):
    params = {"name": "check_source", "arguments": {"entry": 1, "outcome": "matches"}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return call(site, slug, "/mcp", message).json()["result"]


def test_all_else_answers_while_200_arrive_at_a_locked_project(site):
    with lock_held("orchard", site.cluster.parameters), ThreadPoolExecutor(200) as crowd:
        writers = [crowd.submit(propose, site, "orchard", n) for n in range(100)]
        tools = [crowd.submit(check_over_mcp, site, "orchard") for _ in range(30)]
        readers = [crowd.submit(call, site, "orchard", "recall?q=stall") for _ in range(70)]

        assert site.client.get("/healthz").status_code == 200
        assert team.Lead(site.url).sign_in().get("/p/orchard/").status_code == 200
        assert propose(site, "harbour", 1).status_code == 201
        assert not check_over_mcp(site, "harbour").get("isError")
        for reader in readers:
            assert reader.result().is_success, reader.result().text + site.output
            served = reader.result().json()["entries"]
            assert [entry["statement"] for entry in served] == ["The stall is green."]
        for reply in (writer.result() for writer in writers):
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")
        assert all("(busy)" in tool.result()["content"][0]["text"] for tool in tools)
    assert propose(site, "orchard", 1).json()["id"] == 1


def test_racing_writers_and_readers_meet_no_error_of_the_servers_making(site):
    with ThreadPoolExecutor(36) as crowd:
        writers = [crowd.submit(propose, site, "mill", n) for n in range(18)]
        readers = [crowd.submit(call, site, "mill", "recall?q=stall") for _ in range(18)]
    assert [each.result().text for each in writers + readers if each.result().is_error] == []


@contextmanager
def capped(worker, *, megabytes, seconds):
    """Past so much more memory its allocations fail, and past so much more work it is killed."""
    size = int(re.search(r"VmData:\s+(\d+)", Path(f"/proc/{worker}/status").read_text())[1])
    ticks = Path(f"/proc/{worker}/stat").read_text().rpartition(")")[2].split()[11:13]
    caps = {
        resource.RLIMIT_DATA: 1024 * (size + 1024 * megabytes),
        resource.RLIMIT_CPU: sum(map(int, ticks)) // os.sysconf("SC_CLK_TCK") + seconds,
    }
    before = {kind: resource.prlimit(worker, kind) for kind in caps}
    for kind, cap in caps.items():
        resource.prlimit(worker, kind, (cap, before[kind][1]))
    yield
    for kind, limits in before.items():
        resource.prlimit(worker, kind, limits)


def test_small_requests_that_stand_for_much_are_refused_under_a_cap(site):
    [book], [worker] = workbook([2] * 100_000), site.workers
    uploads = {"a.xlsx": book.content, "a.zip": zipped({"a/" * 30_000 + "AGENTS.md": "- Be kind"})}
    numbers = addition("Be kind", sources=[1] * 3_000_000)
    with (
        team.Assistant(site.url, site.tokens["harbour"], "harbour") as assistant,
        capped(worker, megabytes=300, seconds=20),
    ):
        replies = [assistant.post("imports", files={"file": upload}) for upload in uploads.items()]
        replies.append(assistant.post("proposals", json=numbers))
        assert [reply.json()["code"] for reply in replies] == ["too_large", "too_large", "too_many"]
        assert site.workers == [worker]


@contextmanager
def frozen(postmaster):
    os.kill(postmaster, signal.SIGSTOP)
    backends = children(postmaster)
    try:
        for pid in backends:
            os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in [*backends, postmaster]:
            os.kill(pid, signal.SIGCONT)


def test_a_stalled_database_gives_503_until_it_goes_on(site):
    with frozen(site.cluster.pid), ThreadPoolExecutor(200) as crowd:
        routes = ["recall?q=stall", "/healthz"] * 100
        replies = list(crowd.map(lambda route: call(site, "harbour", route), routes))
    assert {reply.status_code for reply in replies} == {503}
    assert "has stalled" in site.output
    wait_until(lambda: call(site, "harbour", "head").is_success, "it answers again")


def test_nothing_is_prepared_behind_pgbouncer_which_would_lose_it():
    with pgbouncer() as (url, _), temporary_installation(DATABASE_URL=url) as site:
        assert site.python(PREPARING) == "0"
    with temporary_installation() as site:
        assert site.python(PREPARING) == "1"


def test_pgbouncer_without_its_database_gives_503_until_that_is_back():
    with pgbouncer() as (url, cluster), temporary_installation(DATABASE_URL=url) as site:
        assistant = team.Assistant(site.start().url, team.found(site))
        assistant.read("recall")

        kill(cluster.pid, *children(cluster.pid))
        assistant.timeout = 15
        with ThreadPoolExecutor(20) as crowd:
            replies = list(crowd.map(assistant.get, ["recall", f"{site.url}/healthz"] * 10))
        assert {reply.status_code for reply in replies} == {503}

        cluster.start()
        wait_until(lambda: assistant.get("recall").is_success, "it answers again")
