"""How an item passes from one person to another."""

from collections.abc import Collection, Iterable

from memory.gate import talking
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Actor, Answer, Assignment, Comment, Entry, Policy, Proposal
from memory.models.assignments import ASSIGNABLE, Assignable


def close_questions(act: Act, questions: Iterable[Comment], answer: Answer) -> None:
    for question in questions:
        act.emit(question.number, events.CommentClosed(answer=answer))


def hand_to(act: Act, row: Assignable, assignee: Actor | None) -> None:
    """Giving it to whoever has it changes nothing."""
    held = talking.assignment_of(row).first()
    if held and assignee and held.assignee_id == assignee.pk:
        return
    if held:
        _end(act, held)
    if assignee:
        item = f"{talking.noun_of(row)}:{row.number}"
        made = events.AssignmentMade(item=item, assignee=assignee.number)
        act.emit(act.next_number(Assignment), made)


def end_expiry_assignments(act: Act, retired: Collection[int]) -> None:
    """A retired entry stands for another item, the re-check of what rested on it."""
    held = Assignment.objects.filter(
        project=act.project, noun="entry", about__in=retired, is_open=True
    )
    for assignment in act.signed(Assignment, held.values_list("number", flat=True)).values():
        _end(act, assignment)


def end_unfit_rechecks(act: Act, settled: Iterable[Entry]) -> None:
    """Once these are confirmed or retired, all that is left may be the assignee's own."""
    if act.project.policy == Policy.INDEPENDENT:
        causes = {premise for entry in settled for premise in entry.premises}
        end_unfit_assignments(act, noun="entry", about__in=causes)


def end_unfit_assignments(act: Act, **which: object) -> None:
    """After a change of who may decide what: no item stays with someone who cannot move it."""
    if act.project.is_archived:
        return
    with act.heeding_the_ledger():
        held = Assignment.objects.filter(project=act.project, is_open=True, **which)
        items = {
            noun: model.objects.by_number(act.project, [a.about for a in held if a.noun == noun])
            for noun, model in ASSIGNABLE.items()
        }
        for assignment in sorted(held, key=lambda each: each.pk):
            row = items[assignment.noun].get(assignment.about)
            if not (row and talking.is_waiting(row)):
                continue
            if assignment.assignee not in talking.candidates(act.project, row):
                _end(act, assignment)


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


def _end(act: Act, held: Assignment) -> None:
    act.emit(held.number, events.AssignmentEnded(item=f"{held.noun}:{held.about}"))
