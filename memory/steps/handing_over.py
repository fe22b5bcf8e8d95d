"""How an item passes from one person to another."""

from collections.abc import Iterable

from memory.gate import talking
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Actor, Answer, Assignment, Comment, Proposal
from memory.models.assignments import Assignable


def close_questions(act: Act, questions: Iterable[Comment], answer: Answer) -> None:
    for question in questions:
        act.emit(question.number, events.CommentClosed(answer=answer))


def hand_to(act: Act, row: Assignable, assignee: Actor | None) -> None:
    """Giving it to whoever has it changes nothing."""
    held = talking.assignment_of(row).first()
    if held and assignee and held.assignee_id == assignee.pk:
        return
    item = f"{talking.noun_of(row)}:{row.number}"
    if held:
        act.emit(held.number, events.AssignmentEnded(item=item))
    if assignee:
        made = events.AssignmentMade(item=item, assignee=assignee.number)
        act.emit(act.next_number(Assignment), made)


def take_up_thread(act: Act, proposal: Proposal) -> None:
    """A revision, or the correction of a divergence, answers what its author was asked there.

    It goes to whoever had the earlier item, if they can decide it.
    """
    revised = Proposal.objects.numbered(act.project, [proposal.revises or 0]).first()
    for earlier in filter(None, [revised, proposal.answers]):
        questions = talking.comments_on(earlier).filter(is_open=True).select_related("asks")
        asked = [q for q in questions if q.asks and act.caller.answers_for(q.asks)]
        close_questions(act, asked, Answer.PROPOSAL)
        held = talking.assignment_of(talking.item_of(earlier)).first()
        if held is None or talking.assignment_of(proposal).exists():
            continue
        if held.assignee in talking.candidates(act.project, proposal):
            with act.as_system():
                hand_to(act, proposal, held.assignee)
