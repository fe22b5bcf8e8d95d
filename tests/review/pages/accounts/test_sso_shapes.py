"""Providers that differ from the plain one in test_sso.py."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client

from memory.actions.people import invite
from memory.permissions import OPERATOR
from review.installation.errors import SetupError
from tests.review.pages.accounts.helpers import use_provider, who
from tests.review.pages.accounts.provider import SECRET, TENANT, running_provider

ADDRESS = "Siobhan.O'Brien@example.com"
VERIFIED = {"email": ADDRESS, "email_verified": True}
ELSEWHERE = "11111111-2222-4333-8444-555555555555"


@pytest.fixture
def provider(db):
    invite(OPERATOR, "siobhan", email=ADDRESS)
    with running_provider() as server:
        yield server


@pytest.fixture
def sso(provider, settings):
    """Gives who is signed in after a round trip, or else what they are told."""

    def go_round(id_token, userinfo=None, **variables):
        use_provider(settings, provider.issuer, client_secret=SECRET, **variables)
        provider.id_token, provider.userinfo, client = id_token, userinfo, Client()
        [state] = parse_qs(urlsplit(client.post("/accounts/sso/").url).query)["state"]
        page = client.get("/accounts/sso/callback/", {"state": state, "code": "1"}, follow=True)
        return who(client) or " ".join(map(str, page.context["messages"]))

    return go_round


def test_the_claims_may_be_in_either_reply_but_not_half_in_each(sso):
    for userinfo in (None, 401, {}):
        assert sso(VERIFIED, userinfo) == "siobhan"
    assert sso({}, VERIFIED) == sso({"email": ADDRESS}, VERIFIED) == "siobhan"

    assert "verified" in sso({"email": ADDRESS}, {"email_verified": True})
    assert "verified" in sso({"email": ADDRESS})
    assert "did not go through" in sso({}, VERIFIED | {"sub": "someone else"})
    for wrong in ({"aud": "another client"}, {"iss": "https://id.example.com"}, {"exp": 1}):
        assert "did not go through" in sso(VERIFIED | wrong)


def test_a_client_that_is_registered_for_basic_authentication(sso, provider, caplog):
    provider.client_auth = "basic"

    assert "did not go through" in sso(VERIFIED)
    assert "Check CORRIGENDA_OIDC_CLIENT_ID" in caplog.text
    assert sso(VERIFIED, client_auth="basic") == "siobhan"


def test_entra_is_believed_only_for_the_members_of_the_trusted_tenant(sso):
    def entra(**claims):
        return sso({"tid": TENANT, "email": ADDRESS} | claims, {}, trusted_tenant=TENANT.upper())

    guest = {"idp": f"https://sts.windows.net/{ELSEWHERE}/"}

    assert "trust your tenant" in sso({"tid": TENANT, "email": ADDRESS}, {"email": ADDRESS})
    assert entra() == entra(email=None, preferred_username=ADDRESS) == "siobhan"
    assert entra(idp=f"https://sts.windows.net/{TENANT}/", acct=0) == "siobhan"
    assert entra(**guest, xms_edov=True) == "siobhan"
    for tenant in (ELSEWHERE, None):
        assert "another organisation" in entra(tid=tenant, email_verified=True)
    for doubt in (guest, {"acct": 1}, {"xms_edov": False}, {"email_verified": "false"}):
        assert "verified" in entra(**doubt)
    assert "verified" in entra(email=None)


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"client_auth": "jwt"}, "CLIENT_AUTH must be basic or post"),
        ({"trusted_tenant": "common"}, "must be one tenant's ID"),
        ({"trusted_tenant": TENANT}, "must be that tenant's own"),
    ],
)
def test_a_setting_that_cannot_work_is_named(settings, variables, complaint):
    with pytest.raises(SetupError, match=complaint):
        use_provider(settings, "https://id.example.com/common/v2.0", **variables)
