"""Holds docs/ledger-format.md to what the code does."""

import json
import re
from pathlib import Path

import pytest
from cryptography.exceptions import InvalidSignature
from hypothesis import given
from hypothesis import strategies as st

from memory.actions.record_episode import record_episode
from memory.chain import files
from memory.chain.checkpoints import Checkpoint
from memory.chain.envelope import NO_HASH, Envelope, Link, canonical, commit, digest, spell
from memory.ledger.events import TYPES
from memory.ledger.keys import Signer
from memory.models import Event
from memory.reads.exports.ledger import checkpoint
from tests.memory.chain.checker import check
from tests.memory.ledger.tampering import as_file, exported, undone
from tests.support.acts import add

PAGE = Path(__file__).parents[3] / "docs" / "ledger-format.md"


def vector():
    root = Signer.of(bytes(range(32)))
    ledger, at = "00000000-0000-4000-8000-000000000000", "2026-03-03T09:12:00.000000Z"
    salt, text = "ab" * 16, canonical({"slug": "cafe", "name": "Café", "time_zone": "UTC"})
    data = {"root": root.public, "policy": "standard"}
    signed = Envelope(
        *(1, ledger, 1, NO_HASH, at, at, "project.created", 1, "command", root.public),
        *("project:1", data, commit(salt, text)),
    ).spelled()
    end = Checkpoint("cafe", ledger, root.public, 1, digest(signed), at)
    return [
        files.HEADER,
        files.line_of(Link(signed, root.sign(signed), salt, text)),
        end._replace(signature=root.sign(end.signed)).line(),
    ]


def test_the_test_vector_is_what_the_code_writes_and_reads():
    lines = vector()
    event = json.loads(lines[1])

    for part in ("".join(lines), event["envelope"], event["text"], digest(event["envelope"])):
        assert part in PAGE.read_text()
    assert files.verify_file(as_file(lines)).seq == check(lines) == 1


def test_the_page_lists_every_type_of_event_with_its_members(story):
    rows = dict(re.findall(r"^\| `(\w+\.\w+)` \|(.*)", PAGE.read_text(), re.MULTILINE))
    stated = " ".join(re.findall(r"^- \*\*stated .*", PAGE.read_text(), re.MULTILINE))

    assert sorted(rows) == sorted(TYPES)
    for type, envelope, body in Event.objects.values_list("type", "envelope", "text__body"):
        for member in [*json.loads(envelope)["data"], *json.loads(body or "{}")]:
            assert f"`{member}`" in rows[type] + stated * ("stated" in rows[type]), (type, member)


@given(st.dictionaries(st.sampled_from(["note", "tags", "says"]), st.text() | st.lists(st.text())))
def test_any_text_is_spelt_as_rfc_8785_does(text):
    assert spell(text) == canonical(text)


def test_every_envelope_is_rfc_8785(story):
    for envelope in Event.objects.values_list("envelope", flat=True):
        assert canonical(json.loads(envelope)) == envelope


def test_an_independent_checker_verifies_an_export(story, member):
    kept = checkpoint(member)
    record_episode(member, "Ünïcode", 'a "b" \\ \x01\x7f \u2028 😀\r\n')

    assert check(exported(story), kept.line()) == kept.seq + 1


def test_the_independent_checker_can_fail(project, member):
    with undone():
        add(member, "The delay is 3 hours.")
        other_branch = checkpoint(member).line()
    add(member, "The delay is 24 hours.")
    lines = exported(project)

    for bad, kept in (
        ([line.replace("24 hours", "2 hours") for line in lines], None),
        ([line.replace("page", "api") for line in lines], None),
        (lines[:4] + lines[5:], None),
        (lines[:-1], None),
        (lines, other_branch),
    ):
        with pytest.raises((AssertionError, InvalidSignature)):
            check(bad, kept)
