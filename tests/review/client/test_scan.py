"""With no link to a server."""

import json

import pytest

RULES = "# Rules\n\n- Jobs are in `jobs/plan.py`.\n- Run `make lint`.\n- See `docs/never.md`.\n"
PLAN = "".join(f"step({number})\n" for number in range(30))


@pytest.fixture
def cause(checkout):
    checkout.commit({"AGENTS.md": RULES, "jobs/plan.py": PLAN, "Makefile": "lint: a\n\truff\n"})
    checkout.git("remote", "add", "origin", "git@github.com:orchard/app.git")
    checkout.git("switch", "--create", "topic")
    change = {"jobs/plan.py": None, "jobs/queue.py": PLAN, "Makefile": "a:\ncheck: a\n\truff\n"}
    return checkout.commit(change, "Tidy up\n\n::error::not a command", author="Grace Hopper")


def test_it_reads_the_checkouts_own_files_and_prints(corrigenda, cause):
    ran = corrigenda("scan")
    assert (ran.code, ran.err) == (1, "")
    assert f"{cause[:8]} " in ran.out
    assert "Grace Hopper: Tidy up\n  AGENTS.md:3: “jobs/plan.py” is now “jobs/queue.py”" in ran.out
    assert "“make lint” is now “make check”\n    Makefile:2: check: a" in ran.out
    assert "nothing is filed:\n  docs/never.md (AGENTS.md:5)" in ran.out


def test_json_has_the_findings_alone(corrigenda, cause):
    [[first, _]] = json.loads(corrigenda("scan", "--json").out).values()
    commit = first.pop("commit")
    assert (commit["id"], commit["url"]) == (
        cause,
        f"https://github.com/orchard/app/commit/{cause}",
    )
    assert first == {
        "entry": None,
        "statement": "Jobs are in `jobs/plan.py`.",
        "context": "Rules",
        "name": "jobs/plan.py",
        "outcome": "differs",
        "source": "jobs/plan.py",
        "says": "The file is now jobs/queue.py.",
        "now": "jobs/queue.py",
        "check": None,
        "proposal": None,
    }


def test_a_pull_request_is_annotated_until_it_mends_the_lines(corrigenda, checkout, cause):
    options = ("scan", "--since", "main", "--dry-run", "--format")
    fork = corrigenda(*options, "github", CORRIGENDA_PROJECT="https://example.org/p/orchard/")
    moved, renamed, _ = fork.out.splitlines()
    assert fork.code == 1
    assert moved.startswith("::error file=AGENTS.md,line=3,title=This makes AGENTS.md%3A3 untrue::")
    assert renamed.startswith("::error file=Makefile,line=2,")
    [run] = json.loads(corrigenda(*options, "sarif").out)["runs"]
    assert run["results"][1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "Makefile"},
        "region": {"startLine": 2},
    }
    checkout.write({"AGENTS.md": RULES.replace("plan", "queue").replace("lint", "check")})
    assert corrigenda(*options, "github").code == 0


def test_nothing_ignored_or_outside_is_read(corrigenda, checkout, tmp_path, cause):
    (tmp_path / "outside.md").write_text("- Outside names `jobs/plan.py`.\n")
    checkout.write({".gitignore": "own/\n", "own/AGENTS.md": "- Ignored names `jobs/plan.py`.\n"})
    (checkout.folder / "CLAUDE.md").symlink_to(tmp_path / "outside.md")
    (checkout.folder / "GEMINI.md").symlink_to("own/AGENTS.md")
    findings = json.loads(corrigenda("scan", "--json", "--since", "main").out)["findings"]
    assert [finding["statement"].split()[0] for finding in findings] == ["Jobs", "Run"]


def test_what_stands_in_the_way_is_named(corrigenda, checkout, tmp_path):
    assert "no commit yet" in corrigenda("scan").err
    checkout.commit({"a": ""})
    assert "no context file" in corrigenda("scan").err
    checkout.commit({"AGENTS.md": RULES})
    assert "has no commit 'nowhere'" in corrigenda("scan", "--since", "nowhere").err
    checkout.write({"a": "changed"})
    assert "uncommitted changes to 1 file" in corrigenda("scan").err
    shallow = checkout.clone(tmp_path / "shallow", "--depth=1")
    assert "--unshallow" in corrigenda("scan", inside=shallow).err
