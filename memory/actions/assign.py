from memory.errors import Forbidden, Invalid, Stale, WrongState
from memory.gate import talking
from memory.gate.edits import Values
from memory.models import Actor
from memory.models.assignments import ASSIGNABLE
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.handing_over import hand_to


def assign(
    caller: Caller, noun: str, number: int, to: int | None, *, seen: Values | None = None
) -> Actor | None:
    """Give an item of the queue to the actor with that number, or to nobody.

    It takes a lead, except that whoever has an item may hand it back.
    """
    with acting(caller, Right.WRITE) as act:
        row = talking.item_of(ASSIGNABLE[noun].objects.find(act.project, number))
        held = talking.assignment_of(row).first()
        now = held.assignee if held else None
        if seen and (now and now.number) not in (seen["assignee"], to):
            raise Stale(
                f"It was assigned to {now or 'nobody'} after you opened the page. "
                "Nothing was changed."
            )
        hands_back = to is None and held and held.assignee_id == act.caller.actor.pk
        if not (hands_back or act.caller.may(Right.DECIDE)):
            raise Forbidden("A lead assigns items. Whoever has one may hand it back.")
        if not talking.is_waiting(row):
            raise WrongState("It no longer waits, so it cannot be assigned.", code="decided")
        assignee = Actor.objects.find(act.project, to) if to else None
        if assignee and assignee not in talking.candidates(act.project, row):
            raise Invalid(f"{assignee} cannot decide this.", field="assignee")
        hand_to(act, row, assignee)
        return assignee
