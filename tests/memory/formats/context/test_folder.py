import pytest

from memory.errors import Invalid
from memory.formats import readers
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
    assert [skip.file for skip in reading.skipped] == ["../secret.md"]


def test_an_empty_file_does_not_stop_a_folder():
    reading = read({"AGENTS.md": "- Use pnpm", "a/AGENTS.md": "\n"})
    assert [(skip.file, skip.why) for skip in reading.skipped] == [
        ("a/AGENTS.md", "holds no rules")
    ]
