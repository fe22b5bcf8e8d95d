import re

import httpx2
import pytest

from memory.actions.assistants import revoke_token
from review.mcp.tools import TOOLS
from tests.review.api.calling import statements
from tests.review.mcp.calling import connected
from tests.support.acts import add, approve, correct

PUBLIC = "memory.example.com"


def post(url, token, method="tools/list", params=None, **headers):
    """As a client from before the handshake was dropped would."""
    headers |= {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
    return httpx2.post(f"{url}/mcp", json=message, headers=headers, timeout=60)


def test_a_token_is_checked_on_every_request(served, token, member):
    assert post(served, token).status_code == 200
    revoke_token(member, 1)

    refused = post(served, token)

    assert (refused.status_code, refused.json()["code"]) == (401, "unauthenticated")
    assert refused.headers["WWW-Authenticate"].startswith("Bearer")


def test_a_client_that_shakes_hands_is_taught_the_loop(served, token, member):
    add(member, "Use room 4")
    with connected(served, token, mode="legacy") as tools:
        assert "confirm_release" in tools.client.instructions
        assert statements(tools("recall", q="room")["entries"]) == ["Use room 4"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_projects_address_names_it_and_answers_in_text_alone(served, token, member, lead, mode):
    entry = add(member, "Use room 4")
    with connected(f"{served}/p/orchard", token, mode=mode) as tools:
        assert '"Orchard" (orchard)' in tools.client.instructions
        assert "confirm_release" in tools.client.instructions
        listed = tools.listed()
        assert listed.keys() == TOOLS.keys()
        assert not any(tool.output_schema for tool in listed.values())

        first = tools.told("recall", q="room")
        head, receipt = re.match(r"Head (\d+), receipt (\S+)\.\n\[1\] ", first).groups()
        tools.told("record_choice", receipt=receipt, entry=1, reason="The only one")
        approve(lead, correct(member, entry, "Use room 5"))
        assert "Stop using 1: superseded by 2." in tools.told("recall", q="room", since=head)
        assert "replaced by 2" in tools.told("get_entry", id=1)


def test_a_projects_address_says_how_to_sign_in_and_not_whether_it_exists(served, token, outsider):
    for slug in ("harbour", "nil"):
        refused = post(f"{served}/p/{slug}", token)
        assert (refused.status_code, refused.json()["code"]) == (401, "unauthenticated")
        assert refused.json()["detail"] == "This token is for another project."
        challenge = httpx2.post(f"{served}/p/{slug}/mcp/").headers["WWW-Authenticate"]
        assert "error" not in challenge
        document = httpx2.get(re.search('resource_metadata="(.*?)"', challenge)[1]).json()
        assert document["resource"] == f"{served}/p/{slug}/mcp"
    assert post(served, "wrong").headers["WWW-Authenticate"] == 'Bearer realm="Corrigenda"'


def test_there_is_no_tool_that_accepts(served, token):
    reply = post(served, token, "tools/call", {"name": "accept", "arguments": {"id": 1}})
    assert "no such tool" in reply.json()["error"]["message"]


@pytest.fixture
def public_name(settings):
    settings.ALLOWED_HOSTS = [PUBLIC, "127.0.0.1"]


def test_the_server_answers_to_its_own_names_only(public_name, served, token):
    def status(**headers):
        return post(served, token, **headers).status_code

    assert status(Host=PUBLIC) == status(Host=f"{PUBLIC}:8443") == 200
    assert status(Host=PUBLIC, Origin=f"https://{PUBLIC}") == 200
    assert status(Host="other.example") == 421
    assert status(Origin="https://other.example") == 403
