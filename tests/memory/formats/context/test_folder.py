import pytest

from memory.errors import Invalid
from memory.formats import readers
from memory.formats.choices import Choices
from memory.formats.records import File


def read(files):
    return readers.read([File(path, text.encode()) for path, text in files.items()])


def test_nested_files_apply_to_their_folder_and_other_files_are_accounted_for():
    reading = read(
        {
            "README.md": "- Not a rule",
            "AGENTS.md": "- Use pnpm",
            ".github/copilot-instructions.md": "- Be brief",
            "packages/cli/CLAUDE.md": "# Tests\n- Use vitest",
            "web/.cursor/rules/ts.mdc": "---\nglobs: **/*.ts\n---\n- No any",
            "node_modules/x/AGENTS.md": "- Not ours",
        }
    )
    assert [(record.ref, record.context) for record in reading.records] == [
        ("AGENTS.md:1", ""),
        (".github/copilot-instructions.md:1", ""),
        ("packages/cli/CLAUDE.md:2", "packages/cli/ › Tests"),
        ("web/.cursor/rules/ts.mdc:4", "web/**/*.ts"),
    ]
    assert {skip.file for skip in reading.skipped} == {"README.md", "node_modules/"}


@pytest.mark.parametrize(
    "pointer",
    [
        "@AGENTS.md",
        "AGENTS.md",
        "# CLAUDE.md\n\nThis file provides guidance to Claude Code.\n\nSee @AGENTS.md",
    ],
)
def test_a_pointer_imports_its_target_or_asks_for_it(pointer):
    reading = read({"CLAUDE.md": pointer, "AGENTS.md": "- Use pnpm"})
    assert [record.statement for record in reading.records] == ["Use pnpm"]
    with pytest.raises(Invalid, match=r"CLAUDE\.md only points to AGENTS\.md"):
        read({"CLAUDE.md": pointer})


def test_a_copy_is_read_once():
    reading = read({"CLAUDE.md": "- Use pnpm", "AGENTS.md": "- Use pnpm"})
    assert [record.ref for record in reading.records] == ["AGENTS.md:1"]
    assert reading.skipped[0].why == "the same as AGENTS.md"


def test_includes_are_followed_once_and_only_inside_the_folder():
    reading = read(
        {
            "CLAUDE.md": "@docs/git.md\n\n@../secret.md\n\n- Use @scope/pkg",
            "docs/git.md": "- Rebase\n\n@../CLAUDE.md",
        }
    )
    assert [(r.context, r.statement) for r in reading.records] == [
        ("", "Use @scope/pkg"),
        ("", "Rebase"),
    ]
    assert reading.skipped[-1].file == "../secret.md"


def test_an_empty_file_does_not_stop_a_folder():
    reading = read({"AGENTS.md": "- Use pnpm", "a/AGENTS.md": "\n"})
    assert [(skip.file, skip.why) for skip in reading.skipped] == [
        ("a/AGENTS.md", "holds no rules")
    ]


def said(files, **options):
    found = [File(path, text.encode()) for path, text in files.items()]
    reading = readers.read(found, choices=Choices.parse(**options))
    return [r.statement for r in reading.records], {s.file: s.why for s in reading.skipped}


@pytest.mark.parametrize(
    ("path", "why"),
    [
        ("docs/agent.md", "an ordinary page"),
        ("CLAUDE.local.md", "a personal file"),
        ("AGENTS.example.md", "not a name that assistants load"),
        (".claude/agents/claude.md", "persona"),
        (".clinerules/workflows/review.md", "a workflow"),
        (".github/instructions/sql.instructions.md", "only on request"),
        ("web/AGENTS.md", "replaced by web/AGENTS.override.md"),
    ],
)
def test_what_is_not_a_standing_rule_is_left_out_by_name_until_it_is_included(path, why):
    files = {"AGENTS.md": "- Ours", "web/AGENTS.override.md": "- Web", path: "- Other"}
    statements, skipped = said(files)
    assert (statements, why in skipped[path]) == (["Ours", "Web"], True)
    assert "Other" in said(files, include=[f"/{path}"])[0]


def test_the_longest_pattern_decides():
    files = {f"{folder}AGENTS.md": f"- In {folder}" for folder in ("", "a/", "a/b/")}
    statements, skipped = said(files, exclude=["a"], include=["a/b"])
    assert (statements, list(skipped)) == (["In", "In a/b/"], ["a/AGENTS.md"])


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("@README", "README"),
        ("@docs/style.rst", "docs/style.rst"),
        ("@docs/git#rules", "docs/git"),
        ("@docs/my\\ notes.md", "docs/my notes.md"),
        ("## @docs/a.md", "docs/a.md"),
        ("**@docs/a.md**", "docs/a.md"),
        ("- Testing: @docs/a.md", "docs/a.md"),
        ("Read these first:\n- @docs/a.md", "docs/a.md"),
        ("Follow the [style guide](docs/a.md).", "docs/a.md"),
        ("For tests, see [`docs/a.md`](./docs/a.md#tests).", "docs/a.md"),
    ],
)
def test_includes_and_guides_are_followed_and_their_pointers_are_no_rules(line, path):
    assert said({"CLAUDE.md": f"- Ours\n\n{line}", path: "- Theirs"})[0] == ["Ours", "Theirs"]


def test_a_link_to_a_manual_page_and_an_include_in_code_are_not_followed():
    rules = "- The [agent](docs/agent.md) class is public\n- Write `@docs/a.md` to include"
    statements, skipped = said({"CLAUDE.md": rules, "docs/agent.md": "Hi", "docs/a.md": "Ho"})
    assert len(statements) == 2
    assert "not as a guide" in skipped["docs/agent.md"]
