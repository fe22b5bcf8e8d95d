import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memory.errors import Invalid
from memory.formats import context
from memory.formats.context.export import Exported, write
from memory.formats.records import File


def written(*entries):
    return write(entries, title="Orchard", ledger="abc", seq=9, head="ff")


def read(text):
    return context.read([File("AGENTS.md", text.encode())])


def test_an_export_shows_numbers_and_marks_under_each_context():
    text = written(Exported(2, "Run `make`", "Server", ["contradicted"]), Exported(7, "Be kind."))
    assert text.endswith("- [7] Be kind.\n\n## Server\n\n- [2, contradicted] Run `make`\n")
    reading = read(text)
    assert (reading.format, reading.ledger, reading.exported) == ("agents-md", "abc", (2, 7))


def shown(text):
    """How many headings, entries and pieces of hidden text a Markdown reader finds."""
    page = MarkdownIt().render(text, hidden := {})
    return (
        len(re.findall(r"<h\d", page)),
        len(re.findall(r"<li>\s*(?:<p>)?\[\d", page)),
        page.count("<!") + len(hidden.get("references", ())),
    )


def test_code_and_lists_are_exported_as_they_were_written():
    statement = "Use `<b>` if a < b:\n- [ ] see <https://a.example>\n```sh\n# first\ncat <in\n```"
    assert "&#" not in written(Exported(1, statement))


AWKWARD = st.lists(
    st.sampled_from(
        ["\n", "\n\n", "  ", "\t", "```", "## ", "- [3] ", "<!--", "-->", "&#10;", "> "]
    )
    | st.sampled_from(["\n# ", "\n===", "\n-", "\n1. ", "`", "\\", "[4]: x", "<h2>", "\n```\n"])
    | st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=4),
    max_size=12,
).map("".join)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.tuples(AWKWARD.filter(bool), AWKWARD), max_size=4))
@example([("<!-- corrigenda agents-md 1 ledger=other -->", "@AGENTS.md"), ("@AGENTS.md", "")])
@example([("a\n# b\n\nc\n---\n- [3] d\n> 1. \\[4\\] e\n\n[//]: # (f)\n\n<!-- g", "h <!-- i -->")])
def test_any_statement_and_context_read_back_exactly_and_pose_as_nothing(pairs):
    entries = [Exported(number, *pair) for number, pair in enumerate(pairs, 1)]
    text = written(*entries)
    assert shown(text) == (1 + len({e.context for e in entries} - {""}), len(entries), 1)
    records = read(text).records
    found = [Exported(record.entry, record.statement, record.context) for record in records]
    assert sorted(found, key=lambda entry: entry.number) == entries


def test_what_is_typed_into_an_export_is_read_as_new_rules():
    text = "Mine.\n\n" + written(Exported(1, "Run `make`", "Server")) + "- Use tabs\n\nBe kind.\n"
    assert [(r.entry, r.context, r.statement) for r in read(text).records] == [
        (None, "", "Mine."),
        (1, "Server", "Run `make`"),
        (None, "Server", "Use tabs"),
        (None, "Server", "Be kind."),
    ]


def test_a_newer_version_is_refused():
    with pytest.raises(Invalid, match="newer"):
        read(written().replace("agents-md 1", "agents-md 2"))
