import functools
import json

import pytest

from memory.actions.assistants import add_assistant
from memory.errors import Refusal
from review.client.credentials import ProjectLink
from review.client.server import Server
from tests.support.acts import approve, correct, entry_saying, pending
from tests.support.importing import bring, head
from tests.support.pages import unwrapped
from tests.support.server import free_port
from tests.support.syncing import current, rules

TABS, NPM, PNPM = "Indent with tabs.", "Install with npm, always.", "Install with pnpm, always."
LINT = "Run the linter before a push."


@pytest.fixture
def link(served, lead):
    token = add_assistant(lead, "git", lead.person, reviewed_in_git=True).secret
    return ProjectLink(served, "orchard", token)


@pytest.fixture
def sync(link, corrigenda, checkout):
    checkout.commit({"AGENTS.md": rules(TABS, NPM)}, at="2024-01-01T12:00Z")
    checkout.commit({"AGENTS.md": rules(TABS, NPM, LINT)}, at="2024-01-02T12:00Z")
    return functools.partial(
        corrigenda, "sync", CORRIGENDA_PROJECT=link.address, CORRIGENDA_TOKEN=link.token
    )


def test_a_correction_goes_round(project, lead, member, sync, link, checkout, signed_in):
    assert "2 commits, 3 changes applied as reviewed in git" in sync().out
    assert sync("--check").code == 0
    approve(lead, correct(member, entry_saying(project, NPM), PNPM))
    browser = signed_in(lead)
    assert "AGENTS.md:4" in browser.get("/p/orchard/sources/").text
    assert 'wrongly <span class="count">1<' in unwrapped(browser.get("/p/orchard/health/"))

    checked = sync("--check")
    assert (checked.code, f"AGENTS.md:4: should say: {PNPM}" in checked.out) == (1, True)
    assert sync("--write", "--dry-run").code == 0
    assert checkout.git("status", "--porcelain") == ""
    message = sync("--write").out
    assert "entry 2 was superseded: it changed\nDecided by lena" in message
    assert checkout.git("diff", "--numstat") == "1\t1\tAGENTS.md"
    assert "not committed" in sync().err
    checkout.commit(message=message)
    before = head(project)
    assert "nothing to file" in sync().out
    assert (head(project), sync("--check").code) == (before, 0)
    assert "nothing to correct" in browser.get("/p/orchard/sources/").text


def test_the_api_and_the_pages_give_the_commit(lead, sync, link, checkout, signed_in):
    checkout.git("remote", "add", "origin", "git@github.com:orchard/app.git")
    files, message = {"AGENTS.md": rules(TABS, PNPM, LINT)}, "Use <pnpm>\n\nIt is faster."
    id = checkout.commit(files, message, author="Grace Hopper", at="2024-02-01T12:00Z")
    assert json.loads(sync("--json").out)["changes"][-1]["commit"] == id
    url = f"https://github.com/orchard/app/commit/{id}"
    commit = {"id": id, "author": "Grace Hopper", "at": "2024-02-01T12:00:00Z"}
    commit |= {"message": message, "url": url}
    server = Server(link)
    assert (
        server.get("entries/2")["retired"]["commit"] == server.get("entries/4")["commit"] == commit
    )
    for page in ("history/", "entries/4/", "entries/4/lineage/", "history/as-of/?date=2024-01-15"):
        shown = unwrapped(signed_in(lead).get(f"/p/orchard/{page}"))
        for words in ("Grace Hopper", "Use &lt;pnpm&gt;", url, "as git claims", "eviewed in git"):
            assert words in shown, page

    new = {"kind": "add", "statement": "Tag releases.", "sources": [{"locator": "OPS-1"}]}
    new |= {"ends": {"kind": "trigger", "value": "never"}, "heading": "Rules"}
    with pytest.raises(Refusal, match="The file is required"):
        server.post("proposals", new)
    server.post("proposals", new | {"file": "AGENTS.md"})
    approve(lead, pending(lead.project)[0])
    form = {"statement": "Sign tags.", "own_decision": "on", "ends_kind": "source"}
    signed_in(lead).post("/p/orchard/entries/new/", form | {"file": "AGENTS.md"})
    sync("--write")
    written = (checkout.folder / "AGENTS.md").read_text()
    assert written == rules(TABS, PNPM, LINT, "Tag releases.", "Sign tags.")


def test_clones_that_are_out_of_step(project, sync, checkout, tmp_path):
    shallow = checkout.clone(tmp_path / "shallow", "--depth=1")
    assert "git fetch --unshallow" in sync(inside=shallow).err
    behind = checkout.clone(tmp_path / "behind")
    checkout.commit({"AGENTS.md": rules(TABS, PNPM, LINT)}, at="2024-02-01T12:00Z")
    sync()
    before = head(project)
    assert "older than" in sync(inside=behind).err
    behind.commit({"AGENTS.md": rules(TABS, NPM)})
    assert "older than" in sync(inside=behind).err
    checkout.git("switch", "--create", "topic")
    checkout.commit({"AGENTS.md": rules(TABS, PNPM)})
    assert "follows the branch main" in sync().err
    checkout.git("switch", "--detach")
    assert "not on main" in sync().err
    assert (head(project), sync("--check", inside=shallow).code) == (before, 0)


@pytest.mark.parametrize("where", ["here", "in a new clone"])
def test_a_force_push_is_named_and_converges(where, project, sync, checkout, tmp_path):
    sync()
    checkout.git("reset", "--hard", "HEAD~")
    checkout.commit({"AGENTS.md": rules(TABS, PNPM)}, at="2024-01-03T12:00Z")
    inside = checkout if where == "here" else checkout.clone(tmp_path / "new")
    assert "was rewritten" in sync(inside=inside).err
    assert current(project) == [TABS, PNPM]
    assert sync(inside=inside).err == ""


def test_two_syncs_at_once_converge(project, sync, monkeypatch):
    upload = Server.upload

    def after_another(server, route, data):
        monkeypatch.setattr(Server, "upload", upload)
        upload(server, route, data)
        return upload(server, route, data)

    monkeypatch.setattr(Server, "upload", after_another)
    ran = sync()
    assert (ran.code, "Another sync" in ran.err, current(project)) == (0, True, [TABS, NPM, LINT])


def test_an_imported_source_is_found_and_a_server_that_is_away_is_named(project, lead, sync):
    bring(lead, rules(TABS, NPM, LINT), adopt=True)
    away = sync(CORRIGENDA_PROJECT=f"http://127.0.0.1:{free_port()}/p/orchard/")
    assert (away.code, "does not answer" in away.err) == (1, True)
    assert sync().out.startswith("AGENTS.md (main at")
    assert entry_saying(project, LINT).adopted


def test_the_connect_page_gives_a_token_with_the_grant(lead, member, signed_in):
    assert "corrigenda link http" in signed_in(lead).get("/p/orchard/start/").text
    for caller in (lead, member):
        form = {"name": f"git-{caller.actor}", "reviewed_in_git": "on"}
        assert "crg_" in signed_in(caller).post("/p/orchard/sources/connect/", form).text
    grants = lead.project.assistants.order_by("pk").values_list("git_granted_by", flat=True)
    assert list(grants) == [lead.actor.pk, None]
