"""Many assistants at once, against a real server with two workers."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.review.api.calling import addition
from tests.review.mcp.calling import connected
from tests.support.acts import PASSWORD
from tests.support.server import temporary_installation

PENDING_LIMIT = 200
READS_LIMIT = 250


@pytest.fixture(scope="module")
def site(migrated_data):
    with temporary_installation(
        migrated_data,
        CORRIGENDA_LIMIT_READS_PER_MINUTE=str(READS_LIMIT),
        CORRIGENDA_LIMIT_PENDING_PROPOSALS=str(PENDING_LIMIT),
    ) as site:
        site.start(workers=2)
        site.run("user", "add", "lena", "--password-stdin", input=PASSWORD)
        site.run("project", "add", "orchard", "--lead", "lena")
        yield site


def new_token(site, name):
    return site.run("assistant", "add", "orchard", name, "--owner", "lena").stdout.split()[-1]


def client_of(site, token):
    """A new connection for each request, so that both workers get some."""
    return httpx2.Client(
        base_url=f"{site.url}/api/v1/projects/orchard/",
        headers={"Authorization": f"Bearer {token}", "Connection": "close"},
        timeout=120,
    )


def test_eight_writers_store_every_proposal_up_to_the_limit(site):
    bodies = [addition(f"Tree {n} is in row {n}") for n in range(PENDING_LIMIT + 8)]
    with client_of(site, new_token(site, "planter")) as api, ThreadPoolExecutor(8) as writers:
        replies = list(writers.map(lambda body: api.post("proposals", json=body), bodies))

    stored = sorted(reply.json()["id"] for reply in replies if reply.status_code == 201)
    assert stored == list(range(1, PENDING_LIMIT + 1))
    assert [r.json()["code"] for r in replies if r.status_code != 201] == ["too_many_pending"] * 8
    site.run("verify", "orchard")


def test_the_read_limit_is_shared_by_the_workers(site):
    with client_of(site, new_token(site, "reader")) as api, ThreadPoolExecutor(8) as readers:
        # The count starts again each minute, so only a run within one minute tells anything.
        for _ in range(10):
            time.sleep(60 - second if (second := time.time() % 60) > 57 else 0)
            minute = time.time() // 60
            replies = list(readers.map(lambda _: api.get("head"), range(READS_LIMIT + 10)))
            if time.time() // 60 == minute:
                break
            api.headers["Authorization"] = f"Bearer {new_token(site, f'reader {minute}')}"

    assert sorted(reply.status_code for reply in replies) == [200] * READS_LIMIT + [429] * 10


def test_a_burst_of_mcp_calls_leaves_the_pages_working(site):
    with connected(site.url, new_token(site, "chatter")) as tools, ThreadPoolExecutor(40) as crowd:
        results = list(crowd.map(lambda n: tools.call("recall", q=f"tree {n}"), range(200)))

    assert not any(result.is_error for result in results)
    for _ in range(10):
        assert site.is_healthy()
    assert httpx2.get(f"{site.url}/accounts/login/", timeout=60).status_code == 200
