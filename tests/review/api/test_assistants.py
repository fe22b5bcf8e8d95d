"""Where tokens come from: the pages, and the command."""

import io
import json
import re
import tomllib

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command

from memory.models import Assistant, Token
from review.pages.assistants.clients import with_token
from tests.review.api.calling import Api
from tests.support.acts import add, assert_verifies

PAGE = "/p/orchard/assistants/"


def token_on(response):
    return re.search(r"crg_[0-9a-f]{48}", response.text)[0]


@pytest.mark.parametrize("page", [PAGE, f"{PAGE}connect/"])
def test_a_new_token_works_is_shown_once_and_is_stored_nowhere(signed_in, member, page):
    client = signed_in(member)
    response = client.post(page, {"name": "<b>laptop</b>", "expires": "30"})
    token = token_on(response)

    assert "no-store" in response["Cache-Control"]
    assert "YOUR_TOKEN" not in response.text
    assert "/p/orchard/ --hooks claude" in response.text
    assert "never used" in client.get(PAGE).text
    Api(token).get("head")
    listing = client.get(PAGE).text
    assert "last used a moment ago" in " ".join(re.sub("<[^>]+>", "", listing).split())
    assert "<b>laptop" not in listing + response.text
    kept = [listing, client.cookies, list(Token.objects.values())]
    assert token not in str(kept + [session.get_decoded() for session in Session.objects.all()])
    stored = Token.objects.get()
    assert round((stored.expires_at - stored.created_at).total_seconds() / 86400) == 30


def test_a_taken_name_is_refused_beside_what_was_typed(signed_in, member, token):
    response = signed_in(member).post(PAGE, {"name": "Scheduler-Bot"})
    assert response.status_code == 409
    assert 'value="Scheduler-Bot"' in response.text


def test_a_token_is_replaced_without_a_gap(signed_in, project, member, token, assistant):
    client = signed_in(member)
    second = token_on(client.post(f"{PAGE}{assistant.actor.number}/tokens/"))
    Api(token).get("head")

    client.post(f"{PAGE}tokens/1/revoke/")

    Api(token).get("head", 401)
    Api(second).get("head")
    assert_verifies(project)


def test_a_lead_may_revoke_anyones_assistant_but_not_take_its_token(
    signed_in, lead, assistant, api
):
    client, own_page = signed_in(lead), f"{PAGE}{assistant.actor.number}/"
    assert client.post(f"{own_page}tokens/").status_code == 403
    assert "1 revoked" in client.post(f"{own_page}revoke/", follow=True).text
    api.get("head", 401)


def test_others_may_not_touch_an_assistant(signed_in, auditor, outsider, assistant, api):
    number = assistant.actor.number
    for caller, status in ((auditor, 403), (outsider, 404)):
        for route in (
            f"{number}/revoke",
            f"{number}/tokens",
            f"{number}/may-end",
            "tokens/1/revoke",
        ):
            assert signed_in(caller).post(f"{PAGE}{route}/").status_code == status
    assert "Revoke" not in signed_in(auditor).get(PAGE).text
    api.get("head")


def test_only_a_lead_grants_the_right_to_end(signed_in, member, lead):
    signed_in(member).post(PAGE, {"name": "ci", "may_end": "on"})
    ci = Assistant.objects.get()
    assert not ci.may_end

    route = f"{PAGE}{ci.actor.number}/may-end/"
    assert "granted by lena" in signed_in(lead).post(route, {"grant": ""}, follow=True).text
    assert "granted by lena" not in signed_in(lead).post(route, follow=True).text


def test_the_settings_files_parse_and_hold_the_token(project):
    settings = {client.name: client.settings for client in with_token(project, "crg_1")}
    headers = {"Authorization": "Bearer crg_1"}
    name = "corrigenda-orchard"
    assert json.loads(settings["Cursor"])["mcpServers"][name]["headers"] == headers
    assert json.loads(settings["Gemini CLI"])["mcpServers"][name]["headers"] == headers
    assert json.loads(settings["VS Code"])["servers"][name]["headers"] == headers
    assert tomllib.loads(settings["Codex"])["mcp_servers"][name]["http_headers"] == headers


def test_the_record_downloads_as_a_context_file(signed_in, member):
    add(member, "Invoices use EUR")
    response = signed_in(member).get("/p/orchard/export/AGENTS.md")
    assert response["Content-Disposition"] == 'attachment; filename="AGENTS.md"'
    assert "Invoices use EUR" in response.text


def test_the_command_prints_a_working_token_last(member):
    output = io.StringIO()
    call_command("assistant", "add", "orchard", "ci", "--owner=mira", "--may-end", stdout=output)

    Api(output.getvalue().splitlines()[-1]).get("head")
    assert Assistant.objects.get().may_end


@pytest.mark.parametrize(
    ("slug", "owner", "cause"),
    [("nowhere", "mira", "no project"), ("orchard", "hal", "not in this project")],
)
def test_the_command_names_what_is_wrong(member, outsider, slug, owner, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("assistant", "add", slug, "ci", f"--owner={owner}")
