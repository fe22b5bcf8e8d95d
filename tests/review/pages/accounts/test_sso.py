import datetime

import httpx2
import pytest
import time_machine
from django.contrib.sessions.models import Session
from django.utils import timezone
from oidc_provider_mock import run_server_in_thread

from memory.actions.people import create_person, deactivate_person, set_email
from memory.models import Person
from memory.permissions import OPERATOR
from review.installation.errors import SetupError
from review.installation.provider import provider_apps
from review.pages.accounts.links import password_link
from tests.review.pages.accounts.helpers import (
    ENTER_CODE,
    browser_of,
    code_for,
    ends_at,
    turn_on_totp,
    use_link,
    use_provider,
    who,
)
from tests.support.acts import PASSWORD
from tests.support.server import free_port

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:authlib")


@pytest.fixture(scope="module")
def issuer():
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def sso(client, issuer, settings, db):
    """`sso(email)` goes to the provider, signs in there, and comes back."""
    use_provider(settings, issuer)

    def go_round(email, *, verified=True, answer=None, **start):
        claims = {"email": email, "email_verified": verified}
        httpx2.put(f"{issuer}/users/someone", json=claims).raise_for_status()
        there = client.post("/accounts/sso/", start).url
        back = httpx2.post(there, data=answer or {"sub": "someone"}).headers["Location"]
        return client.get(back, follow=True)

    return go_round


@pytest.fixture
def mira(member):
    set_email(member.person, "mira@example.com")
    return member.person


def test_a_verified_address_opens_its_account_and_keeps_its_password(client, sso, mira):
    assert "Continue with Acme ID" in client.get("/accounts/login/").text
    assert ends_at(sso("Mira@Example.com", next="/proposals/")) == "/proposals/"
    assert who(client) == who(browser_of("mira")) == "mira"


@pytest.mark.parametrize("verified", [False, "false", None])
def test_an_address_that_the_provider_has_not_verified_opens_nothing(client, sso, mira, verified):
    assert "did not give a verified" in sso(mira.email, verified=verified).text
    assert who(client) is None


def test_a_stranger_gets_no_account(client, sso):
    assert "There is no account for eve@example.com" in sso("eve@example.com").text
    assert not Person.objects.exists()


def test_a_deactivated_person_stays_out(client, sso, mira):
    deactivate_person(OPERATOR, mira)
    assert "deactivated" in sso(mira.email).text
    assert who(client) is None


def test_it_does_not_skip_the_second_step(client, sso, mira):
    key, _ = turn_on_totp(browser_of("mira"))
    assert ends_at(sso(mira.email)) == ENTER_CODE
    assert who(client) is None
    assert "the client's secret" not in str([row.get_decoded() for row in Session.objects.all()])
    client.post(ENTER_CODE, {"code": code_for(key)})
    assert who(client) == "mira"


def test_claiming_a_colleagues_address_does_not_draw_them_into_my_account(client, sso, mira, smtp):
    answers = {"email": "boss@example.com", "current_password": PASSWORD}
    browser_of("mira").post("/accounts/email/", answers)
    assert "There is no account" in sso("boss@example.com").text


def invited_by_lead(email):
    answers = {"username": email, "role": "member", "invite": "on"}
    browser_of("lena").post("/p/orchard/settings/members/", answers)
    return password_link(Person.objects.get(email=email))


def test_someone_invited_by_a_lead_needs_no_link_and_makes_it_void(client, sso, project):
    link = invited_by_lead("ben@example.com")
    sso("ben@example.com")
    assert who(client) == "ben"
    assert "has been used" in client.get(link, follow=True).text


def test_a_lead_who_used_the_link_does_not_come_to_share_the_account(client, sso, project):
    use_link(client, invited_by_lead("boss@example.com"))
    assert "not confirmed here" in sso("boss@example.com").text
    assert who(client) is None


def test_someone_without_a_password_can_set_up_two_step_sign_in_at_any_time(client, sso):
    create_person("ben", email="ben@example.com")
    sso("ben@example.com")
    with time_machine.travel(timezone.now() + datetime.timedelta(hours=1)):
        _, recovery = turn_on_totp(client)
    assert len(recovery) == 10


def test_cancelling_or_a_stale_reply_leads_back_to_the_sign_in_page(client, sso, mira):
    cancelled = sso(mira.email, answer={"action": "deny"})
    stale = client.get("/accounts/sso/callback/?state=old&code=old", follow=True)
    assert ends_at(cancelled) == ends_at(stale) == "/accounts/login/"
    assert "did not go through" in stale.text
    assert who(client) is None


def test_a_provider_that_is_down_is_reported(client, settings, db):
    use_provider(settings, f"http://127.0.0.1:{free_port()}")
    assert "did not go through" in client.post("/accounts/sso/", follow=True).text


def test_without_a_provider_nothing_is_offered(client, db):
    assert "Continue with" not in client.get("/accounts/login/").text
    assert client.post("/accounts/sso/").status_code == 404


def test_half_made_or_insecure_settings_name_the_variable(settings):
    with pytest.raises(SetupError, match="CORRIGENDA_OIDC_CLIENT_SECRET"):
        provider_apps({"CORRIGENDA_OIDC_ISSUER": "https://id.example.com"})
    with pytest.raises(SetupError, match="must be an https address"):
        use_provider(settings, "http://localhost.example.com")
