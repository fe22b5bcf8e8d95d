import datetime

from memory import clock
from memory.actions.record_check import record_check
from memory.actions.refuse import refuse
from memory.models.content import Ending
from memory.reads.entries import get_entry
from memory.reads.exports.spreadsheets import record_csv
from memory.reads.history.health import health
from memory.reads.reading import reading
from tests.support.acts import add, approve, correct, retraction
from tests.support.importing import bring


def days_ago(days):
    return clock.stopped_at(clock.now() - datetime.timedelta(days=days))


def measured(caller):
    with reading(caller) as read:
        return health(read)


def test_waiting_proposals_are_counted_by_age(assistant, auditor):
    for days in (40, 8, 9, 0):
        with days_ago(days):
            add(assistant, f"Filed {days} days ago")
    waiting = measured(auditor).waiting
    assert list(waiting.by_age.values()) == [1, 0, 2, 1]
    assert (clock.now() - waiting.oldest).days == 40


def test_time_to_decide_leaves_out_old_decisions_and_adopted_refusals(lead, member):
    for filed, decided in ((200, 100), (11, 10), (12, 10), (19, 10)):
        with days_ago(filed):
            proposal = correct(member, add(member, f"Rule {filed}"), f"Rule {filed}, mended")
        with days_ago(decided):
            refuse(lead, [proposal.number], "no") if filed == 19 else approve(lead, proposal)
    bring(lead, "statement,status\nUse fax,rejected\n", "log.csv", adopt=True)
    decided = measured(lead).decided
    assert (decided.accepted, decided.refused) == (2, 1)
    assert (decided.median.days, decided.ninth_decile.days) == (2, 9)


def test_divergences_are_counted_by_entry_and_endings_within_a_month(lead, member):
    for days in (30, 3, 31):
        ends = Ending("date", str(lead.project.today() + datetime.timedelta(days=days)))
        add(member, f"Ends in {days} days", ends=ends)
    record_check(member, 3, "gone")
    record_check(member, 3, "differs", says="something else")
    record_check(member, 1, "matches")
    found = measured(lead)
    assert (found.diverging.total, [e.number for e, _ in found.diverging.rows]) == (1, [3])
    assert [entry.number for entry, _ in found.ending.rows] == [2, 1]


def test_the_most_read_unchecked_entries_are_current_ones_that_assistants_read(
    lead, member, assistant
):
    entries = [add(member, word) for word in ("Once", "Twice", "Checked", "Gone", "Unread")]
    for number in (1, 2, 2, 3, 4):
        get_entry(assistant, number)
    record_check(member, 3, "matches")
    approve(lead, retraction(member, entries[3]))
    list(record_csv(member))
    assert [(e.statement, reads) for e, reads in measured(lead).unchecked] == [
        ("Twice", 2),
        ("Once", 1),
    ]
