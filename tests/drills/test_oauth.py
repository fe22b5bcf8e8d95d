"""From a project's address alone to a recall: the official clients, a real server and Chromium."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from tests.drills import team
from tests.drills.oauth_clients.documents import publishing
from tests.review.mcp.calling import connected
from tests.support.looks import fits, violations
from tests.support.server import temporary_installation

TYPESCRIPT_CLIENT = "@modelcontextprotocol/client@2.6.0"
SCRIPTS = Path(__file__).with_name("oauth_clients")
RULE = "The welcome email goes out 2 hours after signup."


@pytest.fixture(scope="module")
def site(migrated_data, tmp_path_factory):
    """A server that holds one rule, and trusts the documents at `site.documents`."""
    pem = tmp_path_factory.mktemp("documents") / "loopback.pem"
    with (
        publishing(pem) as documents,
        temporary_installation(migrated_data, REQUESTS_CA_BUNDLE=str(pem)) as site,
    ):
        site.documents = documents
        site.start(workers=2)
        proposal = team.Assistant(site.url, team.found(site)).propose(RULE)
        assert team.Lead(site.url).sign_in().accept(proposal["id"])
        yield site


@pytest.fixture(scope="module", params=["python", "typescript"])
def program(request, tmp_path_factory):
    if request.param == "python":
        return [sys.executable, SCRIPTS / "client.py"]
    folder = tmp_path_factory.mktemp("typescript")
    install = ["npm", "install", "--prefix", folder, "--no-audit", "--ignore-scripts"]
    subprocess.run([*install, TYPESCRIPT_CLIENT], check=True, timeout=600)
    return ["node", shutil.copy(SCRIPTS / "client.mjs", folder)]


def recalls(client):
    print("welcome email", file=client.stdin, flush=True)
    instructions, text = json.loads(client.stdout.readline())
    return f"({team.SLUG})" in instructions and RULE in text


def sql(site, statement):
    with psycopg.connect(**site.cluster.parameters) as connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("way", ["document", "registration"])
def test_a_client_connects_refreshes_and_is_revoked(site, program, way, browse):
    name = f"{Path(program[0]).name}-{way}"
    arguments = [
        f"{site.url}/p/{team.SLUG}/mcp",
        *[f"{site.documents}/{name}"] * (way == "document"),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*program, *arguments], **pipes) as client:
        try:
            page = browse(site.url)
            page.goto(client.stdout.readline().strip())
            page.fill("[name=login]", "ben")
            page.fill("[name=password]", team.PASSWORD)
            page.press("[name=password]", "Enter")
            page.get_by_label("Name of the assistant").fill(name)
            assert ("Published" in page.inner_text("h1")) == (way == "document")
            assert (violations(page), fits(page)) == ([], True)
            page.get_by_role("button", name="Allow").click()
            page.get_by_text("You can close this tab").wait_for()
            assert recalls(client)

            for _ in range(2):
                assert sql(site, "DELETE FROM allauth_idp_oidc_token WHERE type = 'at' RETURNING 1")
                assert recalls(client)

            page.goto(f"/p/{team.SLUG}/assistants/")
            with page.expect_navigation():
                page.locator("li", has_text=name).get_by_text("Revoke sign-in").click()
            print("welcome email", file=client.stdin, flush=True)
            assert client.stdout.readline().startswith("http://"), "It must ask to sign in again."
        finally:
            client.kill()


def test_a_sign_in_survives_a_backup_and_leaves_no_secret_in_the_log(site):
    app, tokens = team.connect_client(site.url)
    site.run("backup", "oauth.backup")
    site.stop()
    assert not any(tokens[kind] in site.output for kind in ("access_token", "refresh_token"))

    with temporary_installation() as restored:
        restored.port, restored.url = site.port, site.url
        restored.run("restore", site.folder / "oauth.backup")
        restored.start()
        for access in (tokens["access_token"], app.refresh(tokens)["access_token"]):
            with connected(f"{site.url}/p/{team.SLUG}", access) as tools:
                assert RULE in tools.told("recall")
        restored.run("verify", team.SLUG)
