import base64
import datetime
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import time_machine
from allauth.idp.oidc.models import Client as Registered
from allauth.idp.oidc.models import Token as Credential
from django.utils import timezone

from memory import consents
from memory.actions.assistants import revoke_assistant
from memory.actions.members import remove_member, set_member
from memory.actions.people import set_password
from memory.models import Assistant
from memory.tokens import BadToken
from tests.review.mcp.test_app import post
from tests.support.oauth import answer_in


def later(**span):
    return time_machine.travel(timezone.now() + datetime.timedelta(**span))


def works(app, tokens):
    try:
        return bool(consents.authenticate(tokens["access_token"], app.address))
    except BadToken:
        return False


def test_a_token_opens_its_own_address_and_no_other(served, app, signed_in, member, outsider):
    set_member(outsider, member.person, "member")
    tokens = app.connect(signed_in(member))
    access = tokens["access_token"]

    assert post(f"{served}/p/orchard", access).status_code == 200
    elsewhere = post(f"{served}/p/harbour", access)
    assert elsewhere.status_code == 401
    assert 'error="invalid_token"' in elsewhere.headers["WWW-Authenticate"]
    assert post(served, access).status_code == 401
    bearer = {"Authorization": f"Bearer {access}"}
    assert httpx2.get(f"{served}/api/v1/projects/orchard/head", headers=bearer).status_code == 401
    for no_access_token in (tokens["refresh_token"], Credential.objects.first().get_grant_id()):
        assert post(f"{served}/p/orchard", no_access_token).status_code == 401
        assert post(served, no_access_token).status_code == 401
    with pytest.raises(BadToken):
        consents.authenticate(access, "https://moved.example/p/orchard/mcp")

    for other in (f"{served}/p/harbour/mcp", f"{app.address}/x", "https://elsewhere.example", "?"):
        assert app.refresh(tokens, resource=other)["error"] == "invalid_target"
    assert works(app, app.refresh(tokens, resource=f"{app.address}/"))


def test_of_refreshes_at_the_same_moment_one_succeeds(served, app, signed_in, member):
    tokens = app.connect(signed_in(member))
    with httpx2.Client(base_url=served, timeout=60) as app.http, ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(app.refresh, [tokens] * 6))
    assert sorted(answer.get("error", "") for answer in answers) == ["", *["invalid_grant"] * 5]


def test_a_code_works_once_and_for_its_own_client(
    app, register, signed_in, member, django_capture_on_commit_callbacks
):
    code = answer_in(app.press(signed_in(member)))["code"]
    assert app.exchange(code, code_verifier="x" * 50)["error"] == "invalid_grant"
    assert app.exchange(code, client_id=register().json()["client_id"])["error"] == "invalid_grant"
    with later(minutes=2), pytest.MonkeyPatch.context() as patch:
        patch.setattr(consents, "sweep", lambda: None)
        assert app.exchange(code)["error"] == "invalid_grant"
    tokens = app.exchange(code)
    assert works(app, tokens)

    with django_capture_on_commit_callbacks(execute=True):
        assert app.exchange(code)["error"] == "invalid_grant"

    assert not works(app, tokens)
    assert app.refresh(tokens)["error"] == "invalid_grant"


def test_a_refresh_token_works_once_and_its_late_return_ends_the_sign_in(app, signed_in, member):
    first, unrelated = app.connect(signed_in(member)), app.connect(signed_in(member))
    with later(hours=2):
        assert not works(app, first)
        second = app.refresh(first)
        assert app.refresh(first)["error"] == "invalid_grant"
        assert works(app, second)

    with later(hours=2, minutes=2):
        assert app.refresh(first)["error"] == "invalid_grant"
        assert not works(app, second)
        assert app.refresh(second)["error"] == "invalid_grant"
        assert works(app, app.refresh(unrelated))


@pytest.mark.parametrize("how", ["revoked", "removed", "password"])
def test_a_consent_ends_with_its_owners_access(app, signed_in, member, lead, how):
    browser = signed_in(member)
    tokens, code = app.connect(browser), answer_in(app.press(browser))["code"]
    if how == "revoked":
        revoke_assistant(lead, Assistant.objects.get().actor.number)
    elif how == "removed":
        remove_member(lead, member.person)
        set_member(lead, member.person, "member")
    else:
        set_password(member.person, "another walk to the harbour")

    assert not works(app, tokens)
    assert app.refresh(tokens)["error"] == app.exchange(code)["error"] == "invalid_grant"
    assert works(app, app.connect(signed_in(member)))


def test_a_client_with_a_secret_needs_it_and_gets_nothing_by_it_alone(
    app, register, signed_in, member
):
    grants = ["authorization_code", "client_credentials"]
    made = register(token_endpoint_auth_method="client_secret_post", grant_types=grants, scope="x")
    app.id, secret = made.json()["client_id"], {"client_secret": made.json()["client_secret"]}
    assert made.json()["grant_types"] == ["authorization_code", "refresh_token"]
    code = answer_in(app.press(signed_in(member)))["code"]

    assert app.exchange(code)["error"] == "invalid_client"
    assert works(app, app.refresh(app.exchange(code, **secret), scope="openid", **secret))
    alone = app.exchange("", grant_type="client_credentials", **secret)
    assert alone["error"] == "unsupported_grant_type"

    code = answer_in(app.press(signed_in(member)))["code"]
    basic = base64.b64encode(f"{app.id}:{secret['client_secret']}".encode()).decode()
    app.http.defaults["HTTP_AUTHORIZATION"] = f"Basic {basic}"
    assert works(app, app.refresh(app.exchange(code, client_id=[]), client_id=[]))


def test_bad_input_is_refused_in_the_protocols_words(app, register):
    for uri in ("http://example.com/", "javascript:/x", "https:/x", "https://a.example/#b", ""):
        assert register(redirect_uris=[uri]).json()["error"] == "invalid_redirect_uri"
    for name in ("x" * 101, "x" * 20_000, "a\0", "\ud800", ["a\0"]):
        assert register(client_name=name).json()["error"] == "invalid_client_metadata", name[:9]
    for body in ("[]", "{", "[" * 9000, b"\xff"):
        assert app.http.post("/oauth/register", body, "application/json").status_code == 400
    for client_id in ("unknown", "a\0", "https://[/x", "https://localhost:1/x", []):
        assert app.exchange("x", client_id=client_id)["error"].startswith("invalid_")
        revoked = app.http.post("/oauth/revoke", {"client_id": client_id, "token": "x"})
        assert revoked.status_code in (400, 401)
    assert app.exchange([])["error"] == "invalid_request"
    assert (
        app.http.post("/oauth/token?code=%ff", {"grant_type": "refresh_token"}).status_code == 400
    )
    assert Registered.objects.count() == 1


def test_registrations_are_limited_and_forgotten_unless_used(app, register, signed_in, member):
    app.connect(signed_in(member))
    assert [register().status_code for _ in range(20)] == [201] * 19 + [429]
    with later(days=91):
        newest = register().json()["client_id"]
    assert set(Registered.objects.values_list("pk", flat=True)) == {app.id, newest}
    assert not Credential.objects.exists()
