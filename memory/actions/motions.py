"""A lead's answer to a motion. One on a conflict is seconded by making the same ruling."""

from memory.actions.members import give_role
from memory.actions.projects import apply_settings
from memory.errors import Forbidden, WrongState
from memory.ledger.append import Act
from memory.models import Fate, Motion, MotionKind, Person
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.seconding import close


def second(caller: Caller, number: int) -> None:
    """Agree, which carries it out. For an erasure: say that one has seen it."""
    with acting(caller, Right.DECIDE) as act:
        motion = _open_motion(act, number)
        if motion.author_id == act.caller.actor.pk:
            raise Forbidden("Nobody seconds their own motion. Another lead can.")
        match motion.kind:
            case MotionKind.POLICY:
                apply_settings(act, policy=motion.choice)
            case MotionKind.ROLE:
                give_role(act, Person.objects.get(pk=motion.about), motion.choice)
            case MotionKind.ERASURE:
                close(act, motion, Fate.SECONDED)
            case _:
                raise WrongState(f"Rule on conflict {motion.about}, with its sides before you.")


def drop(caller: Caller, number: int) -> None:
    """Decline another lead's motion, or withdraw one's own."""
    with acting(caller, Right.DECIDE) as act:
        motion = _open_motion(act, number)
        if motion.kind == MotionKind.ERASURE:
            raise WrongState(
                "An erasure cannot be undone. It waits until another lead has seen it."
            )
        is_own = motion.author_id == act.caller.actor.pk
        close(act, motion, Fate.WITHDRAWN if is_own else Fate.DECLINED)


def _open_motion(act: Act, number: int) -> Motion:
    motion = Motion.objects.find(act.project, number)
    if not motion.is_open:
        raise WrongState(f"Motion {number} is already {motion.fate}.", code="decided")
    return motion
