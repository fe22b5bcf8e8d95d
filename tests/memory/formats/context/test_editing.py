import pytest

from memory.formats.context.editing import Editor
from memory.formats.records import File


def edited(text, old, *new, encoding="utf-8"):
    editor = Editor(File("AGENTS.md", text.encode(encoding)))
    [record] = [record for record in editor.records if old in record.statement]
    return editor.data.decode(encoding) if editor.replace(record, new) else None


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("* Wait 24\r\n  hours.\n* B.", "24", ["Wait 2 hours."], "* Wait 2\r\n  hours.\n* B."),
        ("- Wait 24 h. <!-- x -->\n", "24", ["Wait 2 h."], "- Wait 2 h. <!-- x -->\n"),
        ("- A.\r\n- B.", "B.", [], "- A."),
        ("- A.\n- B.\n", "A.", ["C.", "D."], "- C.\n- D.\n- B.\n"),
        ("- A.\n", "A.", ["Run:\n```\nx\n\ny\n```"], "- Run:\n  ```\n  x\n\n  y\n  ```\n"),
        ("# T\n\nOne.\n\nTwo.\n\nThree.\n", "Two", [], "# T\n\nOne.\n\nThree.\n"),
        ("- A.\n- Parent.\n  - Child.\n", "Parent", [], "- A.\n- Child.\n"),
        ("- A.\n\n## How we do things\n\n- B.\n", "B.", [], "- A.\n\n"),
        ("|K|V|\n|-|-|\n|a|1|\n|b|2|\n", "a;", ["K: a; V: 3"], "|K|V|\n|-|-|\n|a|3|\n|b|2|\n"),
        ("|K|V|\n|-|-|\n|a|1|\n|b|2|\n", "a;", ["No a."], "|K|V|\n|-|-|\n|b|2|\n\n- No a.\n"),
        ("- A.\n- B.\n", "A.", ["<!-- only a comment -->"], None),
    ],
)
def test_an_edit_reads_back_as_meant_and_touches_little(before, old, new, after):
    assert edited(before, old, *new) == after


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_is_kept(encoding):
    text = "# Règles\n\n- Le café est fermé à 18 heures, même en été.\n- Déjà vu.\n"
    new = Editor(File("AGENTS.md", text.encode(encoding))).records[0].statement.replace("18", "20")
    assert edited(text, "18", new, encoding=encoding) == text.replace("18", "20")
