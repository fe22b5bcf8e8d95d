import datetime

import pytest

from memory import clock
from memory.actions.dismiss import dismiss
from memory.actions.record_check import record_check
from memory.models import Receipt
from memory.reads.entries import get_entry
from memory.reads.history.trace import reads_in, trace
from memory.reads.reading import reading
from tests.memory.reads.history.stories import at, change
from tests.support.acts import add, approve, correct, join, served


def traced(caller, entry):
    with reading(caller) as read:
        return trace(read, entry.number)


@pytest.fixture
def entry(member):
    with at("2026-03-03"):
        return add(member, "Use room 4")


def test_the_window_holds_exactly_the_reads_between_divergence_and_acceptance(
    entry, lead, member, assistant, auditor
):
    # The clock stands still, so only the ledger's order can tell these reads apart.
    with clock.stopped_at(clock.now()):
        record_check(member, entry.number, "matches")
        served(assistant, "room before")
        record_check(member, entry.number, "differs", says="room 5")
        served(assistant, "room during")
        record_check(lead, entry.number, "gone")
        change(lead, member, entry, "Use room 5")
        get_entry(assistant, entry.number)
    with reading(auditor) as read:
        found = trace(read, entry.number)
        reads = list(reads_in(read, found.run, found.window))
    assert [receipt.asked["q"] for receipt in reads] == ["room during"]
    [reader] = found.readers
    assert (reader.reads, reader.in_window, reader.as_retired) == (3, 1, 1)
    assert found.window.opened.row.says == "room 5"
    assert found.window.last_match.row.outcome == "matches"


def test_without_a_divergence_the_window_opens_with_the_proposal(entry, lead, member):
    with at("2026-04-01"):
        proposal = correct(member, entry, "Use room 5")
    with at("2026-04-03"):
        approve(lead, proposal)
    window = traced(lead, entry).window
    assert (window.opened.row, window.length) == (proposal, datetime.timedelta(days=2))


def test_a_dismissed_divergence_opens_a_window_only_once_the_entry_is_corrected(
    entry, lead, member
):
    check = record_check(member, entry.number, "differs", says="room 5").check
    assert traced(lead, entry).window.closed is None
    dismiss(lead, check.number, "a misprint")
    assert traced(lead, entry).window is None
    change(lead, member, entry, "Use room 5")
    assert traced(lead, entry).window.opened.row == check


def test_routine_checks_are_counted_and_the_last_before_the_doubt_is_kept(entry, lead, member):
    for outcome in ["matches"] * 3 + ["gone"] + ["matches"] * 12:
        record_check(member, entry.number, outcome)
    found = traced(lead, entry)
    assert [m.row.number for m in found.moments[1:]] == [3, 4, *range(7, 17)]
    assert found.matches_left_out == 4


def test_a_member_is_shown_only_their_own_assistants_reads(entry, project, member, assistant):
    served(assistant, "room")
    assert [reader.actor.name for reader in traced(member, entry).readers] == ["scheduler-bot"]
    found = traced(join(project, "ben", "member"), entry)
    assert (found.readers, found.forgotten_reads) == ([], 0)


def test_reads_whose_receipts_are_gone_are_still_counted(entry, assistant, auditor):
    served(assistant, "room")
    Receipt.objects.all().delete()
    served(assistant, "room")
    assert traced(auditor, entry).forgotten_reads == 1
