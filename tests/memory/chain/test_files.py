import io
import json
import tracemalloc

import pytest
from django.db import connection

from memory.actions.record_episode import record_episode
from memory.chain import files
from memory.chain.files import verify_file
from memory.errors import Forbidden, Invalid, Tampered
from memory.ledger import stored
from memory.limits import LIMITS, MEGABYTE
from memory.models import Head, Receipt
from memory.reads.exports.ledger import ledger_export
from tests.memory.ledger.tampering import as_file, erase_all, exported, sql
from tests.support.acts import add


def problem(lines):
    with pytest.raises(Tampered) as caught:
        verify_file(as_file(lines))
    return caught.value.message


def test_an_export_verifies_without_a_query_and_leaves_a_receipt(story, django_assert_num_queries):
    lines = exported(story)
    with django_assert_num_queries(0):
        chain = verify_file(as_file(lines))

    assert (chain.seq, chain.hash) == Head.objects.values_list("seq", "hash").get()
    assert Receipt.objects.get(kind="export").asked == {"format": "ledger"}


def test_a_token_is_refused_before_anything_is_sent(assistant):
    with pytest.raises(Forbidden):
        ledger_export(assistant)


def test_an_export_cut_off_anywhere_is_noticed(project):
    whole = "".join(exported(project))
    ends = {place + 1 for place, character in enumerate(whole) if character == "\n"}
    for length in {*range(len(files.HEADER), len(whole) - 1, 97), *ends} - {len(whole)}:
        assert "cut off after event" in problem([whole[:length]])


def test_lines_that_are_changed_dropped_swapped_or_added_are_named(project, member):
    add(member, "The delay is 24 hours.")
    lines = exported(project)
    *events, last, end = lines
    seq = len(events)

    assert problem([*events, last.replace("24 hours", "2 hours"), end]).startswith(
        f"Event {seq} has a text that is not"
    )
    assert problem([*events, end]).startswith(f"Event {seq} is missing")
    assert problem(lines[:3] + lines[4:]).startswith("Event 3 is missing")
    assert problem([*lines[:3], lines[4], lines[3], *lines[5:]]).startswith("Event 3 is missing")
    assert problem([*lines[:3], "[]\n", *lines[3:]]).startswith("Event 3 cannot be read: line 4")
    assert problem([*lines, last]).startswith("The file goes on after its end")
    stripped = json.dumps(json.loads(last) | {"salt": None, "text": None}) + "\n"
    assert problem([*events, stripped, end]).startswith(f"Event {seq} has lost its text")


def test_a_damaged_ledger_exports_as_it_is(project):
    sql("DELETE FROM memory_event WHERE number = 6")

    assert problem(exported(project)).startswith("Event 6 is missing")


def test_windows_line_endings_and_a_byte_order_mark_do_no_harm(project):
    saved = "\ufeff" + "".join(exported(project)).replace("\n", "\r\n") + "\r\n"

    assert verify_file(as_file([saved])).seq == 6


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "does not begin"),
        (b"\xff\xfe\x00", "does not begin"),
        (b'{"format":"corrigenda-ledger","v":2}\n', "version"),
    ],
)
def test_another_kind_of_file_is_refused(content, words):
    with pytest.raises(Invalid, match=words):
        verify_file(io.BytesIO(content))


def test_the_largest_episode_fits_on_a_line(project, member):
    record_episode(member, "Log", "\x01" * LIMITS.episode_bytes)

    assert verify_file(as_file(exported(project))).seq == Head.objects.get().seq


@pytest.mark.parametrize("megabytes", [8, 200])
def test_a_huge_line_is_refused_in_bounded_memory(tmp_path, megabytes):
    path = tmp_path / "huge.jsonl"
    with path.open("wb") as file:
        file.write(files.HEADER.encode() + b"[" + b"{}," * (8 * MEGABYTE // 3) + b"{}]")
        file.truncate(max(megabytes * MEGABYTE, file.tell()))
    tracemalloc.start()
    with path.open("rb") as file, pytest.raises(Tampered):
        verify_file(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 60 * MEGABYTE


def test_an_erasure_during_a_slow_download_leaves_it_valid(transactional_db, lead, monkeypatch):
    monkeypatch.setattr(stored, "PAGE", 1)
    early, late = add(lead, "Ada lives at 12 Mill Lane."), add(lead, "Bo lives at 3 High Street.")
    lines = []
    for piece in ledger_export(lead):
        assert not connection.in_atomic_block
        lines.append(piece)
        if "Mill Lane" in piece:
            erase_all(lead, "entry", early.number)
            erase_all(lead, "entry", late.number)

    assert "High Street" not in "".join(lines)
    assert verify_file(as_file(lines)).seq == Head.objects.get().seq
