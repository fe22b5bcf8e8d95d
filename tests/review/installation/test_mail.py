"""From CORRIGENDA_SMTP_URL to a server that demands STARTTLS and a password."""

import runpy
import ssl
from urllib.parse import quote

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

import review.site.settings
from review.installation import mail
from tests.support.server import free_port

USER, PASSWORD = "robot@example.com", "p@ss:w/rd #1%"

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


class Mailbox:
    def __init__(self):
        self.passwords, self.recipients = [], []

    def authenticate(self, server, session, envelope, mechanism, given):
        self.passwords.append(given.password.decode())
        return AuthResult(success=tuple(given) == (USER.encode(), PASSWORD.encode()), handled=False)

    async def handle_DATA(self, server, session, envelope):
        self.recipients += envelope.rcpt_tos
        return "250 ok"


@pytest.fixture
def mailbox(tmp_path, monkeypatch):
    authority, tls, box = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Mailbox()
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    box.port = free_port()
    demands = {"require_starttls": True, "auth_required": True, "authenticator": box.authenticate}
    server = Controller(box, "127.0.0.1", box.port, tls_context=tls, **demands)
    server.start()
    yield box
    server.stop()


@pytest.fixture
def send(mailbox, settings, monkeypatch):
    def through(scheme="smtp+tls", password=PASSWORD):
        account = f"{quote(USER, safe='')}:{quote(password, safe='')}"
        monkeypatch.setenv("CORRIGENDA_SMTP_URL", f"{scheme}://{account}@127.0.0.1:{mailbox.port}")
        for name, value in runpy.run_path(review.site.settings.__file__).items():
            if name.startswith("EMAIL_"):
                setattr(settings, name, value)
        return mail.deliver(mail.compose("o'brien@example.com", "a test", "code", code="ABC"))

    return through


def test_mail_goes_out_with_the_right_password_only(send, mailbox, caplog):
    assert (send(password="wrong"), send(password="pässword"), send()) == (False, False, True)
    assert mailbox.recipients == ["o'brien@example.com"]
    assert "SMTPAuthenticationError" in caplog.text


def test_the_password_is_kept_from_a_server_that_is_not_trusted(send, mailbox, monkeypatch):
    assert not send("smtp")
    monkeypatch.setenv("SSL_CERT_FILE", "/nonexistent")
    assert not send()
    assert mailbox.passwords == mailbox.recipients == []
