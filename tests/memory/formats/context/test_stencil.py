import subprocess

import pytest

from memory.formats import context
from memory.formats.context import stencil
from memory.formats.records import File

TEXT = """\
# Mail
- Welcome mail - goes out
  24 hours after signup.
  * Retry twice

| Task | Run    |
| ---- | ------ |
| Lint | flake8 |
"""


def records(text):
    return context.read([File("AGENTS.md", text.encode())]).records


def test_a_stencil_gives_back_the_lines_and_holds_none_of_their_words():
    for record in records(TEXT):
        cut = stencil.cut(record.raw, record.statement)
        assert stencil.fill(cut, record.statement) == record.raw
        assert not any(character.isalpha() for character in str(cut).replace("\\n", ""))


@pytest.mark.parametrize(
    ("position", "new"),
    [
        (0, "Welcome mail - goes out 2 hours after signup."),
        (0, "Nothing is sent."),
        (1, "Retry with:\n```\nretry --once\n```"),
        (1, ""),
        (2, "Task: Lint; Run: ruff check"),
    ],
)
def test_the_patch_applies_and_the_file_then_agrees(tmp_path, position, new):
    old = records(TEXT)[position]
    cut = stencil.cut(old.raw, old.statement)
    patch = stencil.patch(cut, file="AGENTS.md", line=old.line, old=old.statement, new=new)
    (tmp_path / "AGENTS.md").write_text(TEXT)
    subprocess.run(
        ["git", "apply", "--unidiff-zero"], input=patch.encode(), cwd=tmp_path, check=True
    )

    expected = [record.statement for record in records(TEXT)]
    expected[position : position + 1] = [new] if new else []
    assert [r.statement for r in records((tmp_path / "AGENTS.md").read_text())] == expected
