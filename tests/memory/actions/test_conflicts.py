import pytest

from memory.actions.report_conflict import report_conflict
from memory.actions.resolve_conflict import resolve_conflict
from memory.errors import Forbidden, Invalid, WrongState
from memory.models.content import Ending
from memory.reads.recall import Question, recall
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    confirm,
    correct,
    fresh,
    retraction,
    served,
)

WIKI = "Follow the steps in the wiki"
SCRIPT = "Run the shipping script"


def conflicted(caller, q=""):
    entries = recall(caller, Question(q)).entries
    return {e.statement for e in entries if any(m.kind == "conflicted" for m in e.marks)}


@pytest.fixture
def sides(member):
    return [
        add(member, WIKI, subject="release checklist"),
        add(member, SCRIPT, subject="Release  checklist"),
    ]


def resolve(caller, sides, keep):
    seen = [side.number for side in sides]
    return resolve_conflict(caller, 1, keep=keep and keep.number, note="we talked", seen=seen)


def test_two_entries_with_one_subject_are_served_together_and_marked(member, sides):
    assert conflicted(member, "wiki") == {WIKI, SCRIPT}


def test_similar_wording_alone_marks_nothing(member):
    add(member, "Deploys happen on Monday")
    add(member, "Deploys happen on Tuesday")
    assert conflicted(member) == set()


def test_a_replacement_is_not_in_conflict_with_what_it_replaces(lead, member):
    approve(lead, correct(member, add(member, WIKI, subject="release checklist"), SCRIPT))
    assert conflicted(member) == set()


def test_an_assistant_reports_a_conflict_once(member, assistant):
    wiki, script = add(member, WIKI).number, add(member, SCRIPT).number
    conflict = report_conflict(assistant, [wiki, script], "only one can be the way")
    assert report_conflict(member, [script, wiki], "I agree") == conflict
    assert conflicted(member, "wiki") == {WIKI, SCRIPT}
    with pytest.raises(Invalid, match="two different"):
        report_conflict(assistant, [wiki, wiki], "it is at odds with itself")


def test_keeping_a_side_supersedes_the_other(project, lead, member, sides):
    with pytest.raises(Forbidden):
        resolve(member, sides, keep=sides[1])
    resolve(lead, sides, keep=sides[1])
    assert (served(member, "wiki"), conflicted(member)) == ([SCRIPT], set())
    assert_verifies(project)


def test_a_ruling_that_both_stand_outlives_a_restatement_but_not_a_third_side(lead, member, sides):
    resolve(lead, sides, keep=None)
    approve(lead, correct(member, sides[0], WIKI, ends=Ending("work", "OPS-1")))
    assert (len(served(member)), conflicted(member)) == (2, set())
    add(member, "Ask Mira", subject="release checklist")
    assert conflicted(member) == {WIKI, SCRIPT, "Ask Mira"}


def test_a_restatement_stays_in_conflict_unless_it_changes_the_subject(lead, member, sides):
    restated = approve(lead, correct(member, sides[0], WIKI, ends=Ending("work", "OPS-1")))
    assert conflicted(member) == {WIKI, SCRIPT}
    approve(lead, correct(member, restated, WIKI, subject="hotfix checklist"))
    assert conflicted(member) == set()


def test_a_conflict_of_three_goes_on_until_one_side_is_left(lead, member, sides):
    third = add(member, "Ask Mira", subject="release checklist")
    with pytest.raises(WrongState, match="Look again"):
        resolve(lead, sides, keep=sides[0])
    approve(lead, retraction(member, sides[0]))
    assert conflicted(member) == {SCRIPT, "Ask Mira"}
    approve(lead, retraction(member, third))
    assert conflicted(member) == set()


def test_a_kept_side_that_rested_on_the_other_does_not_come_to_rest_on_itself(lead, member):
    wiki = add(member, WIKI, subject="release checklist")
    script = add(member, SCRIPT, subject="release checklist", premises=[wiki.number])
    resolve(lead, [wiki, script], keep=script)
    assert served(member) == []
    confirm(lead, [script.number])
    assert (served(member), fresh(script).premises) == ([SCRIPT], [])
