import pytest

from memory.actions.accept import ChangedSinceSeen, accept
from memory.actions.dismiss import dismiss
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.refuse import refuse
from memory.actions.withdraw import withdraw
from memory.errors import Duplicate, Forbidden, Invalid, WrongState
from memory.gate.assessment import assess
from memory.models.content import Draft, Ending, Source
from memory.reads import queue
from memory.reads.entries import get_entry
from memory.reads.history.archived import HistoryFilters, history
from memory.reads.recall import Question, recall
from memory.steps import accepting
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    correct,
    draft,
    fresh,
    pending,
    retraction,
    served,
)

DAY = "The welcome email goes out 24 hours after signup."
SOON = "The welcome email goes out 2 hours after signup."


def marks(caller, entry):
    return [mark.kind for mark in get_entry(caller, entry.number).marks]


def test_a_divergence_leads_to_a_correction_and_an_archived_line(project, lead, member, assistant):
    old = add(member, DAY, sources=[Source("jobs/scheduler.py", "hours=24")], tags=["mail"])
    check = record_check(assistant, old.number, "differs", says="hours=2").check
    proposal = correct(assistant, old, SOON, check=check.number)
    assert marks(member, old) == ["contradicted", "change_pending"]
    assert served(member, "welcome email") == [DAY]

    new = approve(lead, proposal)

    assert new.sources == [{"locator": "jobs/scheduler.py", "excerpt": "hours=2"}]
    assert (new.tags, new.author.name, new.accepted_by.name) == (["mail"], "scheduler-bot", "lena")
    assert not fresh(check).is_open
    answer = recall(assistant, Question("email 24 hours"))
    assert [entry.statement for entry in answer.entries] == [SOON]
    assert [(s.retired.number, s.served) for s in answer.substitutions] == [(1, [2])]
    [line] = history(member, HistoryFilters())
    assert (line.statement, line.decided_by.name, line.successors) == (DAY, "lena", [new])
    assert_verifies(project)


def test_an_acceptance_that_fails_half_way_changes_nothing(project, lead, member, monkeypatch):
    blue = add(member, "Labels are blue")
    proposal = correct(member, blue, "Labels are green")

    def fail_after_writing(act, *arguments):
        act.flush()
        raise RuntimeError("the disk is full")

    monkeypatch.setattr(accepting, "join_subjects", fail_after_writing)
    with pytest.raises(RuntimeError):
        approve(lead, proposal)

    assert served(member, "labels") == ["Labels are blue"]
    assert fresh(proposal).is_pending
    assert_verifies(project)


def test_two_facts_about_one_person_both_stand(member):
    add(member, "Mira maintains billing")
    add(member, "Mira runs the book club")
    entries = recall(member, Question("Mira")).entries
    assert [list(entry.marks) for entry in entries] == [[], []]


def test_adding_a_superseded_statement_waits_as_a_reversal(project, lead, member):
    first = add(member, DAY)
    second = approve(lead, correct(member, first, SOON))

    proposal = add(member, "the welcome email goes out  24 hours after signup").proposal

    assert (proposal.kind, proposal.replaces) == ("replace", [second.number])
    assert served(member, "welcome") == [SOON]
    with pytest.raises(Invalid, match="Tick the box"):
        approve(lead, proposal, note="rolled back")
    with pytest.raises(Invalid, match="note"):
        approve(lead, proposal, acknowledged=True)
    third = approve(lead, proposal, acknowledged=True, note="rolled back")
    assert (third.revives, fresh(first).state) == (first.number, "superseded")
    assert_verifies(project)


def test_an_old_addition_of_a_since_replaced_statement_replaces_the_successor(
    lead, member, assistant
):
    waiting = propose(assistant, "add", draft(DAY)).proposal
    approve(lead, correct(member, add(member, DAY), SOON))
    approve(lead, waiting, acknowledged=True, note="it is back")
    assert served(member, "welcome") == [DAY]


def test_an_invisible_character_does_not_get_a_retired_statement_past_the_gate(lead, member):
    approve(lead, retraction(member, add(member, "Deploys happen on Friday.")))
    assert add(lead, "Deploys hap\u200bpen on ＦＲＩＤＡＹ!").proposal.is_pending
    assert served(member) == []


def test_the_same_words_are_a_duplicate_only_in_the_same_context(member):
    first = add(member, "Run `make`", context="Server")
    add(member, "Run `make`", context="Docs")
    with pytest.raises(Duplicate) as refusal:
        add(member, "run `make`.", context="server")
    assert refusal.value.entry == first.number


def test_of_two_rivals_the_second_is_outdated(lead, member, assistant):
    old = add(member, DAY)
    one, other = correct(member, old, SOON), correct(assistant, old, "It goes out at once.")
    approve(lead, one)
    assert (fresh(other).status, fresh(other).outdated_by) == ("outdated", old.number)
    with pytest.raises(WrongState, match="already outdated"):
        approve(lead, other)


def test_acceptance_is_refused_when_a_dependent_appeared_since_the_page_was_read(
    project, lead, member
):
    old = add(member, DAY)
    proposal = correct(member, old, SOON)
    seen = assess(project, proposal).digest
    add(member, "QA waits until tomorrow", premises=[old.number])
    with pytest.raises(ChangedSinceSeen):
        accept(lead, proposal.number, seen=seen)


def test_a_replacement_must_change_something_but_one_letter_is_enough(lead, member):
    old = add(member, "Use the api", sources=[Source("README", "an excerpt")])
    with pytest.raises(Invalid, match="changes nothing"):
        correct(member, old, "Use the api")
    assert approve(lead, correct(member, old, "Use the API")).revives is None


def test_a_restatement_keeps_dependents_and_stays_out_of_history(project, lead, member):
    old = add(member, DAY)
    dependent = add(member, "QA waits until tomorrow", premises=[old.number])
    new = approve(lead, correct(member, old, DAY, ends=Ending("work", "OPS-1")))
    assert (fresh(dependent).premises, fresh(dependent).is_suspended) == ([new.number], False)
    assert (new.revives, history(member, HistoryFilters())) == (None, [])
    assert_verifies(project)


def test_a_replacement_does_not_inherit_own_decision(member, assistant):
    old = add(member, DAY, sources=[], own_decision=True)
    with pytest.raises(Invalid, match="rests on"):
        correct(assistant, old, SOON)
    with pytest.raises(Forbidden, match="own decision"):
        correct(assistant, old, SOON, own_decision=True)


def test_the_same_proposal_is_filed_once_and_remembers_its_refusal(project, lead, assistant):
    filed = [propose(assistant, "add", draft("Invoices use EUR")) for _ in range(3)]
    assert [each.is_new for each in filed] == [True, False, False]
    refuse(lead, [filed[0].proposal.number], "They use USD")
    again = propose(assistant, "add", draft("Invoices use EUR")).proposal
    assert "They use USD" in dict(assess(project, again).warnings)["refused_before"]


@pytest.mark.parametrize("accepted", [0, 1])
def test_a_revision_withdraws_ones_own_proposal_and_waits_beside_anothers(
    project, lead, member, assistant, accepted
):
    first = propose(member, "add", draft("Invoices use EUR")).proposal
    second = propose(member, "add", draft("Invoices use euros"), revises=first.number).proposal
    third = propose(assistant, "add", draft("We bill in euros"), revises=second.number).proposal
    wordings = pending(project)
    assert wordings == [second, third]
    approve(lead, wordings.pop(accepted))
    assert fresh(wordings[0]).status == "outdated"


def test_only_the_author_or_its_owner_withdraws(lead, member, assistant):
    proposal = propose(assistant, "add", draft("Invoices use EUR")).proposal
    with pytest.raises(Forbidden):
        withdraw(lead, proposal.number)
    assert withdraw(member, proposal.number).status == "withdrawn"


def test_a_divergence_outlives_a_later_match_and_a_refusal(lead, member, assistant):
    entry = add(member, DAY)
    check = record_check(assistant, entry.number, "differs", says="two hours").check
    record_check(member, entry.number, "matches")
    refuse(lead, [correct(assistant, entry, SOON).number], "not like this")
    assert marks(member, entry) == ["contradicted"]

    dismiss(lead, check.number, "that is the staging branch")

    assert record_check(member, entry.number, "differs", says="Two hours.") == (check, False)
    assert marks(member, entry) == []


def test_refusing_because_the_entry_is_right_dismisses_its_divergences(lead, member):
    entry = add(member, DAY)
    record_check(member, entry.number, "gone")
    refuse(lead, [retraction(member, entry).number], "it only moved", entry_is_right=True)
    assert marks(member, entry) == []


def test_the_queue_has_one_row_an_entry_with_the_most_read_contradiction_on_top(
    lead, member, assistant
):
    addition = propose(assistant, "add", draft("Invoices use EUR")).proposal
    changed, quiet, popular = (add(member, f"{word} is fine") for word in ("Tea", "Rice", "Soup"))
    correct(member, changed, "Tea is over")
    for entry in (quiet, popular):
        record_check(member, entry.number, "gone")
        retraction(member, entry)
    recall(assistant, Question("soup"))

    items = queue.waiting([lead])
    queue.describe([lead], items)

    assert [item.id for item in items] == [popular.pk, quiet.pk, changed.pk, addition.pk]
    assert [len(item.proposals) for item in items] == [1, 1, 1, 1]
    assert queue.count([lead]) == 4


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("a\x00b", r"U\+0000.* position 2"),
        ("pay \u202eevil", r"right-to-left override.* position 5"),
        ("hi\U000e0041", r"U\+E0041"),
        ("a\ud800", r"U\+D800"),
        ("\u200b ", "required"),
        ("x" * 4001, "limit is 4,000"),
        ("key: " + "AKIA" + "A1" * 8, "AWS access key"),
        ("-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + "Ab3d" * 16, "private key"),
    ],
    ids=range(8),
)
def test_bad_text_is_refused_with_its_cause(member, statement, cause):
    with pytest.raises(Invalid, match=cause):
        add(member, statement)


def test_an_entry_needs_something_to_rest_on_and_something_to_end_it(member):
    with pytest.raises(Invalid, match="rests on"):
        add(member, DAY, sources=[])
    with pytest.raises(Invalid, match="what ends"):
        propose(member, "add", Draft(DAY, own_decision=True))
