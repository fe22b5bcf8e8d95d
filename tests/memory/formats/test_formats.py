import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.errors import Invalid
from memory.formats import files, readers
from memory.formats.records import File
from memory.limits import LIMITS

# Random text seldom gets past a reader's first check, so these are mixed in.
PIECES = [
    "\n", "\n\n", "# ", "## Status\n", "## Decision\n", "Status: ", "Date: ", "---\n", "===\n",
    "```", "<!--", "-->", "|", "- ", "**", "~~", "[", "](", ")", ",", ";", "\t", '"', "\\", " ",
    "accepted", "superseded by ", "supersedes ", "ADR-1", "2", "01-a.md", "03/04/2024", "²", "İ",
    "2024-02-30", "id,statement,status,date,replaces,ends\n", "statement\n",
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join)
KEYS = st.sampled_from(
    [
        "statement", "id", "status", "date", "replaces", "ends", "results", "memory", "metadata",
        "created_at", "type", "name", "observations", "entities", "from", "to", "relationType",
    ]
)  # fmt: skip
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=8,
)
JSON_LINES = st.lists(st.dictionaries(KEYS, VALUES).map(json.dumps), max_size=3).map("\n".join)


@pytest.mark.parametrize("format", [None, *readers.FORMATS])
@given(
    data=st.binary() | (TEXTS | JSON_LINES).map(str.encode),
    name=st.sampled_from(["01-a.md", "01-a.rst", "01-a.adoc", "a.csv", "a.json", "a.zip", "a"]),
)
def test_any_input_is_read_or_refused_without_a_crash(format, data, name):
    try:
        reading = readers.read(files.from_upload(name, data), format=format)
    except Invalid as refusal:
        message = refusal.message
    else:
        message = name
        assert all(0 < len(record.statement) <= LIMITS.text for record in reading.records)
    assert name in message


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        ("AGENTS.md", "Status: accepted\n\n## Decision\n\nUse pnpm", "context"),
        ("notes.md", "# Rules\n\n- Use pnpm", "context"),
        ("upload", "Rules\n\n- Use pnpm", "context"),
        ("dns.md", "# DNS\n\nStatus: accepted\n\n## Decision\n\nOne zone", "adr"),
        ("export.txt", "id;statement\n1;Use pnpm", "csv"),
        ("a.tsv", "id\tstatement\n1\tUse pnpm", "tsv"),
        ("a.txt", '{"statement": "Use pnpm", "type": "entity"}', "jsonl"),
    ],
)
def test_the_format_is_detected_by_name_and_content(name, text, format):
    assert readers.read([File(name, text.encode())]).format == format


def test_a_named_format_overrides_detection():
    file = File("0001-dns.md", b"Status: accepted\n\n- One zone")
    assert readers.read([file], format="agents-md").format == "context"


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["a.csv"], {"format": "yaml"}, "'yaml' is not a format"),
        (["a.csv"], {"date_order": "ymd"}, "dmy or mdy"),
        (["a.py"], {}, "The format of a.py is not known"),
        (["a.csv", "b.csv"], {}, "several tables"),
        (["README.md", "a.py"], {}, "No records were found .* README.md .an index or guide"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(names, options, message):
    with pytest.raises(Invalid, match=message):
        readers.read([File(name, b"Some words") for name in names], **options)
