"""One worker, on a database whose defaults are against it, while something is stuck."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import psycopg
import pytest

from tests.drills import team
from tests.review.api.calling import addition
from tests.support.locks import lock_held
from tests.support.server import children, temporary_installation, wait_until

# Far longer than anything here should take, and shorter than forty writers waiting in turn.
PATIENCE = 45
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
