from collections.abc import Collection

from memory.errors import Invalid, WrongState
from memory.ledger import events
from memory.models import Conflict, MotionKind, State
from memory.models.numbered import number_of
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.conflicts import close_conflict
from memory.steps.retiring import retire
from memory.steps.seconding import move
from memory.text.cleaning import clean


def resolve_conflict(
    caller: Caller, number: int, *, keep: int | None, note: str, seen: Collection[int]
) -> bool:
    """Keep one side and retire the rest, or with `keep=None` rule that all stand.

    `seen` is the sides that the lead read. False if the ruling waits for another lead to make it.
    """
    with acting(caller, Right.DECIDE) as act:
        conflict = Conflict.objects.find(act.project, number)
        act.require_sound()
        if not conflict.is_open:
            raise WrongState(f"Conflict {number} is already settled.")
        if set(seen) != set(conflict.entries):
            raise WrongState("The sides changed while you were reading. Look again.")
        note = clean(note, "note", required=True)
        if keep is not None and keep not in conflict.entries:
            raise Invalid(f"Entry {keep} is not a side of this conflict.", field="keep")
        first = None
        if act.caller.needs_seconding:
            kept = [keep] if keep else conflict.entries
            if not (first := move(act, MotionKind.RULING, about=number, kept=kept, note=note)):
                return False
        if keep is None:
            close_conflict(act, number, events.ConflictClosed(all_stand=True, note=note))
            return True
        losers = [side for side in conflict.entries if side != keep]
        winner, *_ = current_entries(act, [keep, *losers])
        act.emit(keep, events.EntryLinked(replaces=winner.replaces + losers))
        mover = number_of(first.author_id) if first else None
        ruling = events.EntryRetired(
            state=State.SUPERSEDED, reason=note, replaced_by=[keep], proposed_by=mover
        )
        retire(act, losers, ruling)
        return True
