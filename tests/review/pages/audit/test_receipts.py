import pytest

from memory.actions.curate import curate
from memory.actions.record_check import record_check
from memory.actions.record_choice import record_choice
from memory.actions.refuse import refuse
from memory.reads.entries import confirm_release
from memory.reads.recall import Question, recall
from tests.memory.reads.history.stories import change, rows_of, section, text_of
from tests.support.acts import add, correct, join

P = "/p/orchard"


@pytest.fixture
def receipt(lead, member, assistant):
    curate(lead, add(member, "Be kind").number, pinned=True)
    old = add(member, "Stand-up is at 09:00")
    add(member, "Coffee follows stand-up at 09:00", premises=[old.number])
    new = change(lead, member, old, "We meet at ten")
    answer = recall(assistant, Question("stand-up 09:00 <u>"))
    record_choice(assistant, answer.receipt, new.number, "it is the newest")
    return f"{P}/receipts/{answer.receipt}/"


def test_a_receipt_says_why_each_entry_was_served_substituted_or_withheld(
    receipt, auditor, signed_in
):
    response = signed_in(auditor).get(receipt)
    assert "Be kind It was pinned." in section(response, "served")
    assert "We meet at ten It stood in for a retired entry" in section(response, "served")
    assert "the reader got entry 4 in its place" in section(response, "substituted")
    assert "at 09:00 It was suspended" in section(response, "withheld")
    assert "Entry 4, because: it is the newest" in text_of(response)
    assert "<u>" not in response.text


def test_a_member_sees_their_assistants_receipts_and_nobody_elses(
    receipt, project, member, signed_in
):
    assert signed_in(member).get(receipt).status_code == 200
    client = signed_in(join(project, "ben", "member"))
    assert client.get(receipt).status_code == 404
    assert rows_of(client.get(f"{P}/receipts/?reader=scheduler-bot")) == []
    assert "only your own and your assistants’" in text_of(client.get(f"{P}/receipts/"))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("reader=Scheduler-Bot", 1),
        ("reader=mira", 1),
        ("reader=lena", 0),
        ("entry=4", 1),
        ("entry=3", 0),
        ("kind=export", 0),
        ("to=2020-01-01", 0),
        ("from=2020-01-01", 1),
    ],
)
def test_filters_narrow_the_receipts(receipt, auditor, signed_in, query, found):
    assert len(rows_of(signed_in(auditor).get(f"{P}/receipts/?{query}"))) == found


def test_a_release_of_an_entry_that_never_existed_is_explained(assistant, auditor, signed_in):
    receipt = confirm_release(assistant, [7]).receipt
    response = signed_in(auditor).get(f"{P}/receipts/{receipt}/")
    assert "7 There was no such entry." in section(response, "withheld")


def test_a_trace_runs_from_the_evidence_to_those_who_acted_on_it(
    lead, member, assistant, auditor, signed_in
):
    entry = add(member, "Use room 4")
    record_check(assistant, entry.number, "differs", says="room = 5")
    answer = recall(assistant, Question("which room"))
    record_choice(assistant, answer.receipt, entry.number, "booked it")
    refuse(lead, [correct(assistant, entry, "Use room 6").number], "it says 5")
    change(lead, member, entry, "Use room 5")
    response = signed_in(auditor).get(f"{P}/entries/1/trace/")
    assert "docs/notes.md" in section(response, "evidence")
    happened = section(response, "happened")
    assert "scheduler-bot checked docs/notes.md differs room = 5" in happened
    assert "lena refused proposal 1. it says 5" in happened
    assert "lena accepted proposal 2." in happened
    window = section(response, "window")
    assert "served 1 time to 1 reader: scheduler-bot." in window
    assert "recalled “which room” chose to act on it booked it" in window
    assert "it was marked contradicted" in window
    assert "through the API or MCP, and every export, since" in section(response, "readers")
