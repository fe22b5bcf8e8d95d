"""An OAuth client, written out step by step. It goes through Django's test client or httpx."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.pages import buttons

CALLBACK = "http://127.0.0.1:33418/callback"
VERIFIER = "a-verifier-that-is-long-enough-for-the-rules-of-pkce"
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).rstrip(b"=")
REGISTRATION = {
    "client_name": "Claude Code",
    "redirect_uris": [CALLBACK],
    "token_endpoint_auth_method": "none",
}


def answer_in(redirect):
    assert redirect.status_code == 303, redirect.text
    return dict(parse_qsl(urlsplit(redirect.headers["Location"]).query))


class OAuthClient:
    def __init__(self, http, client_id, address):
        self.http, self.id, self.address = http, client_id, address

    def consent_page(self, **changes):
        asked = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": CALLBACK,
            "state": "s &1",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": self.address,
        }
        return "/oauth/authorize?" + urlencode({k: v for k, v in (asked | changes).items() if v})

    def press(self, browser, button="Allow", page=None, **typed):
        page = page or self.consent_page()
        form, own = buttons(browser.get(page))[button]
        return browser.post(page, data=form["values"] | own | typed)

    def exchange(self, code, **changes):
        given = {"code": code, "code_verifier": VERIFIER, "redirect_uri": CALLBACK}
        return self._token("authorization_code", given | changes)

    def refresh(self, tokens, **changes):
        return self._token("refresh_token", {"refresh_token": tokens["refresh_token"], **changes})

    def connect(self, browser, **typed):
        tokens = self.exchange(answer_in(self.press(browser, **typed))["code"])
        assert "access_token" in tokens, tokens
        return tokens

    def _token(self, grant_type, given):
        own = {"grant_type": grant_type, "client_id": self.id, "resource": self.address}
        return self.http.post("/oauth/token", data=own | given).json()
