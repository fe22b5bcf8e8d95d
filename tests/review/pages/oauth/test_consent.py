import pytest
from allauth.idp.oidc.models import Token as Credential
from allauth.mfa.models import Authenticator
from django.test import Client

from memory import consents
from memory.actions.archive import archive_project
from memory.actions.assistants import add_assistant
from memory.actions.delete_project import delete_project
from memory.actions.members import set_member
from memory.actions.projects import create_project
from memory.errors import Forbidden
from memory.ledger.verify import verify
from memory.models import Assistant, Project, Token
from memory.permissions import OPERATOR, Caller, Right
from memory.reads.exports.ledger import ledger_export
from tests.support.acts import add
from tests.support.oauth import CALLBACK, answer_in
from tests.support.pages import buttons, submit, unwrapped

ASSISTANTS = "/p/orchard/assistants/"


def caller_of(app, tokens):
    return consents.authenticate(tokens["access_token"], app.address)


def test_a_consent_makes_an_assistant_that_is_listed_and_never_decides(
    app, signed_in, lead, settings
):
    assert Client().get(app.consent_page()).url.startswith("/accounts/login/?next=/oauth/")
    browser = signed_in(lead)
    page = browser.get(app.consent_page(scope="openid all", prompt="none"))
    assert "<code>127.0.0.1</code>" in page.text
    assert "nobody has checked it" in unwrapped(page)
    assert "form-action" not in page["Content-Security-Policy"]
    assert "form-action" in browser.get(ASSISTANTS)["Content-Security-Policy"]
    assert not Credential.objects.exists()

    answer = answer_in(app.press(browser))
    assert (answer["state"], answer["iss"]) == ("s &1", settings.CORRIGENDA_URL)
    tokens = app.exchange(answer["code"])

    assert "id_token" not in tokens
    caller = caller_of(app, tokens)
    assert (str(caller.actor), caller.person) == ("claude-code", lead.person)
    assert [right for right in Right if caller.may(right)] == [Right.READ, Right.WRITE]
    assert "Claude Code</bdi>, signed in on" in unwrapped(browser.get(ASSISTANTS))
    assert f"by consenting to the client {app.id}" in browser.get("/p/orchard/ledger/").text
    assert not verify(lead.project).problem


def test_a_deleted_project_takes_its_credentials_with_it(app, signed_in, lead):
    tokens = app.exchange(answer_in(app.press(signed_in(lead)))["code"])
    other = create_project(OPERATOR, "mill", [lead.person])

    def delete(project):
        archive_project(Caller.system(project))
        list(ledger_export(Caller.system(project).again()))
        delete_project(OPERATOR, project)

    delete(other)
    assert caller_of(app, tokens).project == lead.project
    delete(lead.project)
    assert not Credential.objects.exists()


def test_cancelling_or_a_forged_form_makes_nothing(app, signed_in, member):
    answer = answer_in(app.press(signed_in(member), "Cancel"))
    assert (answer["error"], answer["state"]) == ("access_denied", "s &1")
    assert "iss" in answer
    forger = Client(enforce_csrf_checks=True)
    forger.force_login(member.person)
    assert forger.post(app.consent_page(), {"name": "x", "decision": "allow"}).status_code == 403
    assert not Assistant.objects.exists()
    assert not Credential.objects.exists()


def test_a_double_click_is_one_consent(app, signed_in, member):
    browser, page = signed_in(member), app.consent_page()
    form, own = buttons(browser.get(page))["Allow"]
    first, second = (answer_in(browser.post(page, form["values"] | own)) for _ in range(2))
    assert first == second
    assert Token.objects.count() == Credential.objects.count() == 1


def test_consenting_again_joins_the_same_assistant(app, signed_in, member):
    browser = signed_in(member)
    laptop, desktop, lost = (app.connect(browser) for _ in range(3))
    app.http.post("/oauth/revoke", {"client_id": app.id, "token": lost["refresh_token"]})
    assert "signed out" in browser.get(ASSISTANTS).text

    again = app.connect(browser, name="Claude-Code")

    assert len({caller_of(app, each).actor for each in (laptop, desktop, again)}) == 1
    assert "signed out" not in browser.get(ASSISTANTS).text
    submit(browser, ASSISTANTS, "Revoke sign-in 1")
    assert app.refresh(laptop)["error"] == "invalid_grant"
    assert caller_of(app, app.refresh(desktop))


def test_a_client_cannot_take_a_name_that_has_more_behind_it(app, signed_in, lead):
    add_assistant(lead, "ci", lead.person, may_end=True)
    for name, why in [("ci", "may act without review"), ("Lena", "is taken"), ("", "required")]:
        assert why in app.press(signed_in(lead), name=name).text
    assert Token.objects.count() == 1
    assert not Credential.objects.exists()


def test_an_auditors_client_only_reads(app, signed_in, auditor):
    browser = signed_in(auditor)
    assert "It can change nothing" in browser.get(app.consent_page()).text
    with pytest.raises(Forbidden):
        add(caller_of(app, app.connect(browser)), "Use room 4")


def test_an_outsider_learns_nothing_and_can_go_back(app, signed_in, project, outsider):
    browser = signed_in(outsider)
    page = browser.get(app.consent_page())
    assert page.status_code == 404
    assert "Orchard" not in page.text
    assert browser.post(app.consent_page(), {"name": "x", "decision": "allow"}).status_code == 404
    assert answer_in(app.press(browser, "Cancel, and return to 127.0.0.1"))["error"]
    assert not Assistant.objects.exists()
    signed_out = submit(browser, page, "Sign in as someone else")
    assert signed_out.context["redirect_field_value"] == app.consent_page()


def test_two_step_sign_in_is_asked_of_the_leads_of_that_project_alone(
    app, signed_in, lead, outsider
):
    set_member(outsider, lead.person, "lead")
    Project.objects.filter(slug="harbour").update(require_totp=True)
    browser = signed_in(lead)
    assert app.connect(browser)

    app.address = app.address.replace("orchard", "harbour")
    refused = browser.post(app.consent_page(), {"name": "x", "decision": "allow"})
    assert (refused.status_code, Assistant.objects.count()) == (403, 1)
    assert "/accounts/2fa/totp/activate/" in refused.text
    Authenticator.objects.create(user=lead.person, type="totp", data={})
    assert "Allow" in browser.get(app.consent_page()).text


def test_a_client_that_names_no_address_leaves_the_choice_to_the_person(
    app, signed_in, member, outsider
):
    browser, unsaid = signed_in(member), app.consent_page(resource=None)
    assert caller_of(app, app.exchange(answer_in(app.press(browser, page=unsaid))["code"]))

    set_member(outsider, member.person, "member")
    [(_, harbour), _] = browser.get(unsaid).context["choices"]
    code = answer_in(app.press(browser, page=f"/oauth/authorize{harbour}"))["code"]
    app.address = app.address.replace("orchard", "harbour")
    assert caller_of(app, app.exchange(code, resource=[])).project.slug == "harbour"


def test_a_faulty_request_is_explained_and_leads_nowhere(app, signed_in, member, settings):
    browser = signed_in(member)
    for change, why in [
        ({"client_id": "unknown"}, "not registered here"),
        ({"client_id": "a\0b"}, "cannot be answered"),
        ({"client_id": None}, "Missing client_id"),
        ({"client_id": "https://localhost:1/client.json"}, "CORRIGENDA_CLIENT_HOSTS"),
        ({"client_id": "https://[/client.json"}, "cannot be answered"),
        ({"redirect_uri": "https://elsewhere.example/callback"}, "Mismatching redirect"),
        ({"redirect_uri": CALLBACK.replace("//", "//claude.ai@")}, "must be https"),
        ({"redirect_uri": CALLBACK.replace("33418", "99999")}, "cannot be answered"),
        ({"redirect_uri": None}, "must be https"),
        ({"code_challenge": None}, "PKCE"),
        ({"code_challenge": "\0"}, "cannot be answered"),
        ({"code_challenge_method": "plain"}, "PKCE"),
        ({"response_type": "token"}, "must ask for a code"),
        ({"resource": f"{settings.CORRIGENDA_URL}/mcp"}, "address of one project"),
        ({"resource": "https://elsewhere.example/p/orchard/mcp"}, "address of one project"),
    ]:
        page = browser.post(app.consent_page(**change), {"name": "x", "decision": "allow"})
        assert (page.status_code, why in page.text) == (422, True), change
    assert not Assistant.objects.exists()


def test_an_app_may_have_a_scheme_of_its_own_and_loopback_any_port(
    app, register, signed_in, member
):
    browser, own = signed_in(member), "cursor://anysphere.cursor-mcp/oauth/callback"
    app.id = register(client_name="Cursor\u202e", redirect_uris=[CALLBACK, own]).json()["client_id"]
    for uri in (own, CALLBACK.replace("33418", "5000")):
        page = app.consent_page(redirect_uri=uri)
        assert "\u202e" not in browser.get(page).text
        assert app.press(browser, page=page)["Location"].startswith(f"{uri}?code=")
