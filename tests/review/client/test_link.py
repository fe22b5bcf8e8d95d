import http.server
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from memory.checkout import Repository
from review.client import credentials
from tests.support.repositories import Checkout
from tests.support.server import free_port


@contextmanager
def answering(status, body=b"", **headers):
    """A server that is not Corrigenda, and the tokens that it was sent."""
    sent = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            sent.append(self.headers["Authorization"])
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", sent
        finally:
            server.shutdown()


def link_of(checkout):
    with Repository(checkout.folder) as repository:
        return credentials.find(repository)


def test_a_link_is_for_one_user_and_checkout(served, token, corrigenda, checkout, tmp_path):
    refused = corrigenda("link", f"{served}/p/orchard/", input="crg_wrong\n")
    assert (refused.code, link_of(checkout)) == (1, None)
    assert "This token is not known. Make a new one at" in refused.err
    assert "no such project" in corrigenda("link", f"{served}/p/other/", input=token).err

    ran = corrigenda("link", f"{served}/p/orchard/history/?q=x", "--name", "app", input=token)
    assert ran.code == 0
    assert link_of(checkout) == credentials.ProjectLink(served, "orchard", token, "app")
    holders = [f for f in tmp_path.rglob("*") if f.is_file() and token.encode() in f.read_bytes()]
    assert [(f.parent.parent.name, f.stat().st_mode & 0o777) for f in holders] == [
        ("settings", 0o600)
    ]
    assert link_of(Checkout(tmp_path / "another")) is None


def test_a_token_is_never_paired_with_another_address(corrigenda, checkout, monkeypatch):
    kept = credentials.ProjectLink("https://ours.example", "orchard", "crg_kept")
    with Repository(checkout.folder) as repository:
        credentials.keep(repository, kept)
    monkeypatch.setenv("CORRIGENDA_TOKEN", "crg_other")
    assert link_of(checkout) == kept
    monkeypatch.setenv("CORRIGENDA_PROJECT", "https://theirs.example/p/orchard/")
    assert link_of(checkout) == credentials.ProjectLink(
        "https://theirs.example", "orchard", "crg_other"
    )
    monkeypatch.delenv("CORRIGENDA_TOKEN")
    with pytest.raises(credentials.NotLinked, match="CORRIGENDA_TOKEN is empty"):
        link_of(checkout)


def test_a_redirect_does_not_get_the_token(corrigenda):
    with answering(200, b"{}") as (there, sent), answering(302, Location=there) as (here, _):
        ran = corrigenda("link", f"{here}/p/orchard/", input="crg_x")
    assert (ran.code, sent) == (1, [])
    assert "redirects to" in ran.err


@pytest.mark.parametrize("status", [200, 404, 502])
def test_another_kind_of_server_is_named_as_such(corrigenda, status):
    with answering(status, b"<html>") as (address, _):
        assert "not as Corrigenda" in corrigenda("link", f"{address}/p/o/", input="crg_x").err


@pytest.mark.parametrize(
    ("address", "typed", "says"),
    [
        ("http://127.0.0.1:{port}/p/orchard/", "crg_x", "does not answer (Connection refused)"),
        ("http://127.0.0.1:{port}/", "crg_x", "address looks like"),
        ("http://ann:pw@127.0.0.1:{port}/p/orchard/", "crg_x", "address looks like"),
        ("http://127.0.0.1:{port}/p/orchard/", "", "That is no token"),
    ],
)
def test_what_goes_wrong_is_one_line(corrigenda, address, typed, says):
    ran = corrigenda("link", address.format(port=free_port()), input=typed)
    [line] = ran.err.splitlines()
    assert (ran.code, says in line) == (1, True)


def test_no_command_of_the_client_loads_django():
    code = (
        "import sys, review.site.cli; from review.client import commands as c;"
        "list(map(c.module_of, c.COMMANDS)); print({'django', 'psycopg'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
