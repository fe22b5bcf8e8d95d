import errno
import http.client
import shutil
import socket
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx2
import psycopg
import pytest
from django.db import connection

from review.installation import outages, protocol
from review.site import bodies
from review.site.logs import DiscreetFormatter
from tests.review.api.calling import addition

FULL = "disk is full"


@pytest.fixture(autouse=True)
def forgotten(monkeypatch):
    monkeypatch.setattr(outages, "_full_until", 0.0)


def test_a_database_with_a_full_disk_is_named_and_fails_health(signed_in, lead, token, caplog):
    with connection.cursor() as cursor:
        cursor.execute("""
            CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
                AS $$ BEGIN RAISE disk_full; END $$;
            CREATE TRIGGER no_room BEFORE INSERT ON memory_text EXECUTE FUNCTION no_room()
        """)
    caplog.handler.setFormatter(DiscreetFormatter())
    client = signed_in(lead)
    client.raise_request_exception = False
    assert client.get("/healthz").status_code == 200

    reply = client.post(
        "/api/v1/projects/orchard/proposals",
        addition("Pears wait."),
        "application/json",
        headers={"Authorization": f"Bearer {token}"},
    )
    typed = {"statement": "Pears wait.", "source": "a.md", "ends_kind": "source"}
    page = client.post("/p/orchard/entries/new/", typed)

    for answer in (reply, page, client.get("/healthz")):
        assert (answer.status_code, FULL in answer.text) == (503, True)
    assert (reply.json()["code"], FULL in caplog.text) == ("disk_full", True)


def test_a_private_database_that_stopped_for_want_of_room_is_named_too(client, monkeypatch):
    assert outages.outage_of(psycopg.OperationalError()) == outages.AWAY
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=4096))
    assert outages.outage_of(psycopg.OperationalError()) == outages.DISK_FULL
    assert FULL in client.get("/healthz").text


def test_so_is_an_upload_that_has_no_room(served, monkeypatch):
    def write(file, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(bodies.SpooledTemporaryFile, "write", write)
    reply = httpx2.post(f"{served}/api/v1/projects/orchard/imports", content=b"rules")
    assert (reply.status_code, reply.json()["code"]) == (503, "disk_full")


def test_a_half_sent_request_is_hung_up_on(served, monkeypatch):
    monkeypatch.setattr(protocol, "HEADERS_SECONDS", 1)
    monkeypatch.setattr(bodies, "PATIENCE_SECONDS", 0.1)

    def answer_to(*parts):
        with socket.create_connection(("127.0.0.1", urlsplit(served).port), timeout=60) as caller:
            for part in parts[:-1]:
                caller.sendall(part)
                reply = http.client.HTTPResponse(caller)
                reply.begin()
                assert reply.read() == b"ok\n"
            caller.sendall(parts[-1])
            return caller.makefile("rb").read()

    start = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\n"
    assert answer_to(b"") == answer_to(start) == b""
    assert answer_to(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", start) == b""
    assert answer_to(start + b"Content-Length: 99\r\n\r\nhalf").startswith(b"HTTP/1.1 408")
