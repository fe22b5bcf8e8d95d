"""Each service's form of a message, and what keeps a POST where it was meant to go."""

import ipaddress
import re
import ssl
import time

import pytest
import trustme
from markdown_it import MarkdownIt
from standardwebhooks import Webhook, WebhookVerificationError

from memory import clock
from memory.errors import Invalid
from memory.models import Destination, Project
from memory.outbox import addresses
from memory.outbox.messages import Message, Notice, Place, Undelivered
from memory.sealing import seal
from review.outbox import services
from review.outbox.posting import post
from tests.support.receiver import Receiver

SECRET = "whsec_" + "c2VjcmV0" * 4
LOUD = (
    "@all <!channel> <@U1> <at>Ada</at> *b* _i_ ~~s~~ `c` ||x|| $x$ [a](http://e.example) "
    "<https://e.example|a> www.e.example :tada: #tag {{DATE(2020)}} &lt; \\\n# Heading"
)
LINK = "http://127.0.0.1:8000/p/orchard/proposals/7/"


def soon(seconds=30):
    return time.monotonic() + seconds


def sent(receiver, service, words=LOUD, lines=1):
    notice = Notice("waiting", f"{words} filed proposal 7.", Place("proposal", 7), words)
    message = Message("msg_1", Project(slug="orchard", name=words), clock.now(), [notice] * lines)
    sealed = {"sealed_address": seal(receiver.url.encode()), "sealed_secret": seal(SECRET.encode())}
    services.send(Destination(service=service, **sealed), message, soon())
    return receiver.posts[-1]


@pytest.mark.parametrize("service", ["slack", "mattermost", "discord", "teams"])
def test_no_name_or_statement_can_ping_or_link(receiver, service):
    body = sent(receiver, service).body.decode()
    assert LINK in body
    assert not re.search(r"@\w|://e|e\.example|:tada|#tag|\{\{|\\n#", body)


@pytest.mark.parametrize(("service", "member"), [("mattermost", "text"), ("discord", "content")])
def test_markdown_shows_them_as_they_were_typed(receiver, service, member):
    text = sent(receiver, service).json[member]
    [_, line, _] = MarkdownIt("commonmark").enable("strikethrough").parse(text)
    marks = [token.type for token in line.children if token.type not in ("text", "softbreak")]
    assert marks == ["strong_open", "strong_close", "link_open", "link_close"]
    shown = "".join(token.content for token in line.children).replace("\u200b", "")
    assert shown.count(" ".join(LOUD.split())) == 3


def test_each_chat_is_told_not_to_look_for_markup(receiver):
    slack = sent(receiver, "slack").json
    assert (slack["mrkdwn"], "<" in slack["text"]) == (False, False)
    assert "<" not in sent(receiver, "mattermost").json["text"]
    assert sent(receiver, "discord").json["allowed_mentions"] == {"parse": []}
    [card] = sent(receiver, "teams").json["attachments"]
    assert {run["type"] for line in card["content"]["body"] for run in line["inlines"]} == {
        "TextRun"
    }


def test_a_long_message_fits_discord(receiver):
    content = sent(receiver, "discord", "🍑*" * 50, lines=12).json["content"]
    assert len(content.encode("utf-16-le")) <= 4_000
    assert (LINK in content, content[-1]) == (True, "…")


def test_the_standard_library_verifies_a_webhook(receiver):
    _, headers, body = sent(receiver, "webhook", "Zoë")
    payload = Webhook(SECRET).verify(body, headers)
    assert (payload["type"], payload["data"]["notices"][0]["url"]) == ("corrigenda.waiting", LINK)
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(body.replace(b"7", b"8"), headers)


@pytest.mark.parametrize(
    "hosts",
    [
        ["10.1.2.3"],
        ["192.168.0.9"],
        ["100.64.0.9"],
        ["127.0.0.2"],
        ["0.0.0.0"],
        ["224.0.0.9"],
        ["::1"],
        ["fe80::9"],
        ["::ffff:10.1.2.3"],
        ["64:ff9b::10.1.2.3"],
        ["2002:a01:203::"],
        ["127.0.0.1", "10.1.2.3"],
    ],
)
def test_a_name_that_leads_to_a_private_address_is_not_called(receiver, names, hosts):
    names["chat.test"] = hosts
    with pytest.raises(Undelivered, match="CORRIGENDA_PRIVATE_DESTINATIONS"):
        post(f"https://chat.test:{receiver.port}/", b"{}", soon())


def test_loopback_is_called_only_once_the_operator_allows_it(receiver, settings):
    post(receiver.url, b"{}", soon())
    settings.CORRIGENDA_PRIVATE_DESTINATIONS = [ipaddress.ip_network("10.0.0.0/8")]
    with pytest.raises(Undelivered, match="private network"):
        post(receiver.url, b"{}", soon())
    assert len(receiver.posts) == 1


def test_a_public_address_needs_https(receiver, settings, monkeypatch):
    settings.CORRIGENDA_PRIVATE_DESTINATIONS = []
    monkeypatch.setattr(addresses, "_is_public", lambda host: True)
    assert addresses.allowed_hosts(addresses.parsed("https://127.0.0.1/"))
    with pytest.raises(Undelivered, match="must begin with https"):
        post(receiver.url, b"{}", soon())


@pytest.mark.parametrize(
    "address",
    ["", "chat.test/x", "ftp://chat.test", "https://a:b@chat.test", "https://[", "https://a/\r\nb"],
)
def test_what_is_no_web_address_is_refused(address):
    with pytest.raises(Invalid):
        addresses.parsed(address)


def test_a_redirect_is_a_failure_and_is_not_followed(receiver):
    receiver.status, receiver.headers = 307, {"Location": f"{receiver.url}/elsewhere"}
    with pytest.raises(Undelivered, match="redirects are not followed"):
        post(receiver.url, b"{}", soon())
    assert len(receiver.posts) == 1


def test_an_answer_that_drips_is_cut_off(receiver):
    def drip(handler):
        for _ in range(3_000):
            handler.wfile.write(b"H")
            time.sleep(0.01)

    receiver.before_answering = drip
    with pytest.raises(Undelivered, match="in time"):
        post(receiver.url, b"{}", soon(0.2))


def test_https_goes_to_the_checked_address_under_the_name(receiver, names, tmp_path, monkeypatch):
    names["chat.test"] = names["other.test"] = ["127.0.0.1"]
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority = trustme.CA()
    authority.issue_cert("chat.test").configure_cert(tls)
    authority.cert_pem.write_to_path(pem := tmp_path / "authority.pem")
    with Receiver(tls) as secure:
        with pytest.raises(Undelivered, match="certificate"):
            post(f"https://chat.test:{secure.port}/", b"{}", soon())
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        with pytest.raises(Undelivered, match="certificate"):
            post(f"https://other.test:{secure.port}/", b"{}", soon())
        post(f"https://chat.test:{secure.port}/in?sig=a%2Fb", b"{}", soon())
    [(path, headers, _)] = secure.posts
    assert (path, headers["Host"]) == ("/in?sig=a%2Fb", f"chat.test:{secure.port}")
