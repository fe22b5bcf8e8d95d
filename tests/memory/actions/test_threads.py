import pytest

from memory.actions.assign import assign
from memory.actions.assistants import revoke_assistant
from memory.actions.comment import comment, take_back
from memory.actions.erase import erase
from memory.actions.owners import name_owner, remove_owner
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.refuse import refuse
from memory.errors import Forbidden, Invalid, WrongState
from memory.gate.talking import assignment_of
from memory.limits import LIMITS
from memory.models import Comment, Head, Owner, Text
from memory.reads.erasure import preview
from memory.reads.proposals import get_proposal
from memory.reads.recall import Question, recall
from tests.support.acts import add, assert_verifies, correct, draft, fresh


def proposed(caller, statement, **options):
    return propose(caller, "add", draft(statement), **options).proposal


def asked_of(caller):
    return [question.text for question in recall(caller, Question()).questions]


def test_a_question_waits_until_its_addressee_answers_or_revises(lead, member, assistant, auditor):
    first = proposed(assistant, "Plums are washed.")
    comment(lead, "proposal", 1, "In what?", asks=True)
    comment(lead, "proposal", 1, "And how often?")
    assert (asked_of(assistant), asked_of(lead)) == (["In what?"], [])

    assert comment(assistant, "proposal", 1, "In water.").answered
    assert not comment(assistant, "proposal", 1, "In water.\r\n").is_new
    assert asked_of(assistant) == []

    comment(lead, "proposal", 1, "Then say so.", asks=True)
    second = proposed(assistant, "Plums are washed in water.", revises=first.number)
    assert asked_of(assistant) == []
    thread = get_proposal(auditor, second.number).comments
    assert [c.answer for c in thread] == ["comment", "", "", "proposal"]

    comment(lead, "proposal", 2, "Cold?", asks=True)
    assert comment(member, "proposal", 2, "Cold. It is my assistant.").answered
    comment(lead, "proposal", 2, "Are you sure?", asks=True)
    refuse(lead, [2], "I need not wait for a bot.")
    assert asked_of(assistant) == []
    assert_verifies(lead.project)


def test_a_correction_answers_the_question_on_its_divergence_and_keeps_its_assignee(
    lead, second_lead, member, assistant
):
    entry = add(member, "Use room 4")
    check = record_check(assistant, entry.number, "differs", says="Room 5").check
    assign(lead, "check", check.number, second_lead.actor.number)
    comment(lead, "check", check.number, "Since when?", asks=True)
    assert asked_of(assistant) == ["Since when?"]

    proposal = correct(assistant, entry, "Use room 5", check=check.number)

    assert asked_of(assistant) == []
    assert [c.text for c in get_proposal(lead, proposal.number).comments] == ["Since when?"]
    assert assignment_of(proposal).get().assignee == second_lead.actor


def test_who_may_write_ask_and_take_back(lead, member, assistant, auditor, monkeypatch):
    proposed(assistant, "Plums are washed.")
    proposed(lead, "Pears are dried.")
    with pytest.raises(Forbidden):
        comment(auditor, "proposal", 1, "Hm.")
    with pytest.raises(Forbidden, match="can decide it"):
        comment(member, "proposal", 1, "Why?", asks=True)
    with pytest.raises(Forbidden, match="your own"):
        comment(lead, "proposal", 2, "Why?", asks=True)
    with pytest.raises(Invalid, match="required"):
        comment(lead, "proposal", 1, " \u200b")
    # A member decides what the only lead proposes, and so may ask.
    comment(member, "proposal", 2, "For how long?", asks=True)

    question = comment(lead, "proposal", 1, "Why?", asks=True).comment
    with pytest.raises(Forbidden):
        take_back(member, "proposal", 1)
    take_back(lead, "proposal", 1)
    assert fresh(question).answer == "withdrawn"

    revoke_assistant(lead, assistant.actor.number)
    with pytest.raises(Forbidden, match="cannot answer"):
        comment(lead, "proposal", 1, "Hello?", asks=True)
    refuse(lead, [1], "No.")
    with pytest.raises(WrongState, match="no longer waits"):
        comment(lead, "proposal", 1, "Hello?", asks=True)
    monkeypatch.setattr(LIMITS, "comments", 1)
    with pytest.raises(Invalid, match="limited to 1 comments"):
        comment(lead, "proposal", 1, "One more.")


def test_an_item_goes_only_to_someone_who_can_move_it(lead, second_lead, member, auditor):
    proposal = proposed(second_lead, "Plums are washed.")
    check = record_check(lead, add(lead, "Use room 4").number, "gone").check
    for unable in (second_lead, member, auditor):
        with pytest.raises(Invalid, match="cannot decide"):
            assign(lead, "proposal", proposal.number, unable.actor.number)
    with pytest.raises(Forbidden):
        assign(member, "check", check.number, member.actor.number)

    assign(lead, "check", check.number, second_lead.actor.number)
    assign(lead, "check", check.number, member.actor.number)
    head = Head.objects.get().seq
    assign(lead, "check", check.number, member.actor.number)
    assert (assignment_of(check).get().assignee, Head.objects.get().seq) == (member.actor, head)

    assign(member, "check", check.number, None)
    assert not assignment_of(check).exists()
    assert_verifies(lead.project)


def test_owners_are_named_once(lead, member, auditor):
    mira = member.actor.number
    assert name_owner(lead, mira, path=" `services\\billing` ")
    assert not name_owner(lead, mira, path="Services/billing")
    for faulty in ({}, {"path": "a", "tag": "b"}, {"path": "!a"}):
        with pytest.raises(Invalid):
            name_owner(lead, mira, **faulty)
    with pytest.raises(Invalid, match="a lead or a member"):
        name_owner(lead, auditor.actor.number, tag="mail")
    with pytest.raises(Forbidden):
        name_owner(member, mira, tag="mail")
    remove_owner(lead, 1)
    remove_owner(lead, 1)
    assert list(Owner.objects.values_list("path", "is_active")) == [("services/billing", False)]


def test_erasure_finds_comments_and_an_erased_question_stops_waiting(lead, member, assistant):
    entry = add(member, "Ada lives at 12 Mill Lane.")
    proposed(assistant, "Plums are washed.")
    correct(assistant, entry, "Ada has moved.")
    comment(lead, "proposal", 1, "You said: ada lives at 12 Mill Lane. Did you?", asks=True)
    comment(member, "proposal", 2, "It was the house by the mill.")
    shown = preview(lead, "entry", entry.number)
    assert {c.number: bool(c.doubt) for c in shown.copies if c.noun == "comment"} == {
        1: False,
        2: True,
    }

    erase(lead, "entry", entry.number, "She asked.", seen=shown.head)
    assert asked_of(assistant) == []
    erase(lead, "comment", 2, "She asked.", seen=Head.objects.get().seq)

    assert list(Comment.objects.values_list("text", "erased")) == [("", True)] * 2
    assert not Text.objects.filter(body__icontains="mill").exists()
    assert_verifies(lead.project)
