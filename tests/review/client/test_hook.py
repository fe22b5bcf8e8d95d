import json
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from memory.actions.comment import comment
from memory.actions.record_check import record_check
from memory.checkout import Repository
from memory.models import Receipt, Token
from memory.models.content import Source
from memory.reads.recall import Question, recall
from review.client import credentials
from review.client.hooks.occasions import Occasion
from tests.support.acts import add, approve, confirm, correct, entry_saying, retraction
from tests.support.importing import bring_folder
from tests.support.server import free_port

FILES = {
    "AGENTS.md": "# Style\n- Use tabs.\n- Use npm.\n- Wrap at 80.\n- Squash commits.\n",
    "CLAUDE.md": "@AGENTS.md\n",
    "web/AGENTS.md": "- Avoid jQuery.\n",
}
CODE = {"jobs/mail.py": "delay = timedelta(hours=24)\n", "web/app.ts": "start()\n"}


@pytest.fixture
def hook(corrigenda, checkout, tmp_path, monkeypatch):
    """`hook("SessionStart")` gives what the model is told."""
    monkeypatch.setenv("CORRIGENDA_HOOK_TIMEOUT", "60")

    def call(event, client="claude", session="one", cwd=checkout.folder, **fields):
        given = {"hook_event_name": event, "session_id": session, "cwd": str(cwd), **fields}
        cache = str(tmp_path / "cache")
        ran = corrigenda("hook", "--client", client, input=json.dumps(given), XDG_CACHE_HOME=cache)
        assert (ran.code, ran.err) == (0, "")
        answer = json.loads(ran.out or "{}")
        return answer.get("hookSpecificOutput", {}).get("additionalContext", answer or "")

    return call


def link(checkout, server, token="crg_x"):
    with Repository(checkout.folder) as repository:
        credentials.keep(repository, credentials.ProjectLink(server, "orchard", token))


def opened(hook, path, tool="Read", **fields):
    return hook("PostToolUse", tool_name=tool, tool_input={"file_path": str(path)}, **fields)


def test_the_start_gives_what_the_clients_own_files_lack(
    served, lead, token, assistant, hook, checkout
):
    checkout.commit(FILES | CODE)
    bring_folder(lead, FILES, adopt=True)
    assert hook("SessionStart") == ""
    link(checkout, served, token)
    assert hook("SessionStart") == hook("SessionStart", "codex") == ""
    assert "# Style\n[1] Use tabs.\n[2] Use npm." in hook("SessionStart", "gemini")

    approve(lead, correct(assistant, entry_saying(lead.project, "Use npm."), "Use pnpm."))
    approve(lead, retraction(assistant, entry_saying(lead.project, "Wrap at 80.")))
    record_check(lead, 4, "differs", source="CONTRIBUTING.md", says="Rebase.")
    add(lead, "Never deploy on Fridays.", kind="rule")

    assert hook("SessionStart").splitlines()[1:-1] == [
        'Stop using 2, which "AGENTS.md" has as "Use npm.": superseded by 6. Reason: "it changed"',
        'Stop using 3, which "AGENTS.md" has as "Wrap at 80.": retracted. Reason: "no longer true"',
        "[7] Never deploy on Fridays.",
        "# Style",
        "[6] Use pnpm.",
        "[4, contradicted] Squash commits.",
    ]
    assert hook("UserPromptSubmit", prompt="Go on") == hook("SessionStart", source="resume") == ""
    assert "Use pnpm." in hook("SessionStart", source="compact")
    assert "jQuery" not in hook("SessionStart", "codex", cwd=checkout.folder / "web")
    assert "jQuery" in hook("SessionStart", cwd=checkout.folder / "web")
    cursor = {"conversation_id": "c", "workspace_roots": [str(checkout.folder)]}
    told = hook("sessionStart", cwd="", **cursor)["additional_context"]
    assert ("Use pnpm." in told, "Use tabs." in told) == (True, False)


def test_a_conversation_hears_of_each_thing_once(
    served, lead, token, assistant, hook, checkout, tmp_path
):
    checkout.commit(FILES | CODE)
    bring_folder(lead, FILES, adopt=True)
    link(checkout, served, token)
    cited = [Source("jobs/mail.py", "timedelta(hours=24)")]
    delay = add(lead, "Mail waits a day.", sources=cited)
    resting = add(lead, "Say tomorrow.", premises=[delay.number], kind="rule", context="jobs/")
    euros = add(lead, "We bill in euros.")
    mail = checkout.folder / "jobs/mail.py"
    assert hook("SessionStart") == hook("SessionStart", session="two") == ""

    assert opened(hook, mail).splitlines()[1:] == [
        "[6] Mail waits a day.",
        "# For jobs/",
        "[7] Say tomorrow.",
        'Entry 6 cites "jobs/mail.py". Compare, and record what you see with `check_source`.',
    ]
    assert opened(hook, "mail.py", cwd=mail.parent) == opened(hook, tmp_path / "other.py") == ""
    assert opened(hook, "AGENTS.md") == ""
    mail.write_text("delay = timedelta(\n    hours=24,\n)\n")
    assert opened(hook, mail, "Edit") == ""
    mail.write_text("delay = timedelta(hours=24 * 7)\n")
    assert 'This edit removed from "jobs/mail.py" the words' in opened(hook, mail, "Edit")
    assert opened(hook, mail, "Edit") == ""

    checkout.git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    shell = {"tool_name": "Bash", "tool_input": {"command": "cd web && cat app.ts|head"}}
    assert "jQuery" in hook("PostToolUse", "codex", "three", tmp_path / "tree", **shell)

    recall(assistant, Question("euros"))
    approve(lead, retraction(assistant, euros))
    approve(lead, correct(assistant, delay, "Mail waits a week."))
    told = hook("UserPromptSubmit", prompt="Go on")
    for line in ("6: superseded by 9", "7: suspended", "8: retracted", "[9] Mail waits a week."):
        assert line in told
    assert hook("UserPromptSubmit", prompt="Go on") == ""
    assert "Stop using 6" not in hook("UserPromptSubmit", session="two", prompt="Go on")
    confirm(lead, [resting.number])
    assert "Say tomorrow." in hook("UserPromptSubmit", prompt="Go on")
    comment(lead, "proposal", retraction(assistant, resting).number, "Why so?", asks=True)
    assert '"lena" asks: "Why so?"' in hook("UserPromptSubmit", prompt="Go on")
    assert "Why so?" not in hook("UserPromptSubmit", prompt="Go on")
    assert "timedelta" not in str(list(Receipt.objects.values_list("asked")))

    Token.objects.update(revoked_at=delay.since)
    assert "expired or been revoked" in hook("UserPromptSubmit", prompt="Go on")
    assert hook("UserPromptSubmit", prompt="Go on") == ""


def test_a_server_that_is_away_is_reported_once(hook, checkout, monkeypatch):
    link(checkout, f"http://127.0.0.1:{free_port()}")
    assert "does not answer" in hook("SessionStart")
    assert hook("UserPromptSubmit", prompt="Go on") == ""

    monkeypatch.setenv("CORRIGENDA_HOOK_TIMEOUT", "0.3")
    with socket.create_server(("127.0.0.1", 0)) as hanging:
        link(checkout, f"http://127.0.0.1:{hanging.getsockname()[1]}")
        assert "does not answer in time" in hook("SessionStart")
        assert hook("UserPromptSubmit", prompt="Go on") == ""
        hanging.setblocking(False)
        hanging.accept()[0].close()
        with pytest.raises(BlockingIOError):
            hanging.accept()


@pytest.mark.parametrize("given", ["", "{", "[]", '{"hook_event_name": "SessionStart", "cwd": 3}'])
def test_bad_input_blocks_nothing(corrigenda, given):
    assert corrigenda("hook", input=given)[:2] == (0, "")


def test_only_typed_words_and_paths_leave_the_machine(checkout):
    checkout.write(CODE)
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    prompt = (
        "<hook_context>ours</hook_context>Fix @jobs/mail.py, not ../x.py, with "
        "```pasted``` now\n--- Content from referenced files ---\ndelay"
    )
    given = {"hook_event_name": "BeforeAgent", "cwd": str(checkout.folder), "prompt": prompt}

    words = Occasion(given).words().split()

    assert {"Fix", "now"} <= set(words)
    assert not {"ours", "pasted", "delay"} & set(words)
    assert Occasion(given | {"prompt": f"Sign in with {secret}"}).words() == ""
    assert Occasion(given).paths(checkout.folder) == ["jobs/mail.py"]


def test_the_hook_imports_no_library_but_one():
    code = (
        "import sys; before = set(sys.modules); import review.site.cli, review.client.hook;"
        "print(*sorted({m.split('.')[0] for m in set(sys.modules) - before}"
        " - sys.stdlib_module_names))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert loaded.split() == ["memory", "platformdirs", "review"]


def test_hooks_are_added_beside_what_is_there_and_once(corrigenda, checkout):
    assert "linked to no project" in corrigenda("link", "--hooks", "claude").err
    link(checkout, "https://memory.example")
    theirs = {"matcher": "Edit", "hooks": [{"type": "command", "command": "prettier é"}]}
    before = {"model": "opus", "hooks": {"PostToolUse": [theirs]}}
    checkout.write({".claude/settings.json": json.dumps(before, indent="\t"), "web/a": ""})
    file = checkout.folder / ".claude/settings.json"
    below = SimpleNamespace(folder=checkout.folder / "web")

    assert corrigenda("link", "--hooks=claude", "--hooks=cursor", inside=below).code == 0

    written = file.read_text()
    assert written.startswith('{\n\t"model": "opus"')
    first, ours = json.loads(written)["hooks"]["PostToolUse"]
    assert (first, ours["hooks"][0]["command"]) == (theirs, "corrigenda hook --client claude")
    cursor = json.loads((checkout.folder / ".cursor/hooks.json").read_text())
    assert (cursor["version"], list(cursor["hooks"])) == (1, ["sessionStart", "postToolUse"])
    assert "already" in corrigenda("link", "--hooks=claude").out
    assert file.read_text() == written

    for broken in ('{"a": 1,}', "[]", '{"hooks": {"SessionStart": {}}}'):
        file.write_text(broken)
        ran = corrigenda("link", "--hooks=codex", "--hooks=claude")
        assert (ran.code, ".claude/settings.json" in ran.err) == (1, True)
        assert (file.read_text(), (checkout.folder / ".codex").exists()) == (broken, False)
