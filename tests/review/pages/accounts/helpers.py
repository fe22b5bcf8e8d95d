"""What a person's browser, phone and mailbox do."""

import base64
import email
import email.policy
import socketserver
import threading
import time
from contextlib import contextmanager

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from review.installation.provider import provider_apps
from tests.support.acts import PASSWORD

NEW_PASSWORD = "quite another password"
SET_UP = "/accounts/2fa/totp/activate/"
ENTER_CODE = "/accounts/2fa/authenticate/"


def sign_in(client, name, password=PASSWORD, **request):
    return client.post("/accounts/login/", {"login": name, "password": password}, **request)


def browser_of(name, password=PASSWORD):
    client = Client()
    sign_in(client, name, password)
    return client


def who(client):
    """Whom the site takes this browser for."""
    page = client.get("/accounts/")
    return page.context["user"].username if page.status_code == 200 else None


def ends_at(response):
    return response.request["PATH_INFO"]


def use_link(client, link, password=NEW_PASSWORD):
    form = ends_at(client.get(link, follow=True))
    return client.post(form, {"new_password1": password, "new_password2": password}, follow=True)


def code_for(key):
    app = TOTP(base64.b32decode(key), 6, SHA1(), 30)
    return app.generate(time.time()).decode()


def turn_on_totp(client):
    """Gives the authenticator's key and the recovery codes."""
    key = client.get(SET_UP).context["form"].secret
    page = client.post(SET_UP, {"code": code_for(key)}, follow=True)
    return key, page.context["unused_codes"]


def use_provider(settings, issuer, **more):
    environment = {
        "CORRIGENDA_OIDC_ISSUER": issuer,
        "CORRIGENDA_OIDC_CLIENT_ID": "corrigenda",
        "CORRIGENDA_OIDC_CLIENT_SECRET": "the client's secret",
        "CORRIGENDA_OIDC_NAME": "Acme ID",
    } | {f"CORRIGENDA_OIDC_{name.upper()}": value for name, value in more.items()}
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": provider_apps(environment)}}


class _Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        readers = []
        for line in self.rfile:
            verb, reply = line[:4].upper(), b"250 ok"
            if verb == b"RCPT" and any(name.encode() in line for name in self.server.refusing):
                reply = b"550 no such mailbox"
            elif verb == b"RCPT" and any(name.encode() in line for name in self.server.closing_at):
                self.wfile.write(b"421 try again later\r\n")
                return
            elif verb == b"RCPT":
                readers.append(line.decode().partition("<")[2].partition(">")[0])
            elif verb == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                raw = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.inbox.append(email.message_from_bytes(raw, policy=email.policy.default))
                self.server.readers += readers
            self.wfile.write(reply + b"\r\n")


@contextmanager
def mail_server():
    """Keeps what it is sent in `inbox`, and whom that is for in `readers`.

    It refuses the addresses in `refusing`, and hangs up at those in `closing_at`.
    """
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Smtp) as server:
        server.inbox, server.readers, server.refusing, server.closing_at = [], [], set(), set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
