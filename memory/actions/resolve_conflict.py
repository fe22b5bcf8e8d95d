from collections.abc import Collection

from memory.actions.recheck import rule_out
from memory.errors import Invalid, WrongState
from memory.ledger import events
from memory.models import Conflict, Proposal, State
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.text.cleaning import clean


def resolve_conflict(
    caller: Caller, number: int, *, keep: int | None, note: str, seen: Collection[int]
) -> list[Proposal]:
    """Keep one side and retire the rest, or with `keep=None` rule that all stand.

    `seen` is the sides that the lead read. Returns proposals where the policy asks for those.
    """
    with acting(caller, Right.DECIDE) as act:
        conflict = Conflict.objects.find(act.project, number)
        if not conflict.is_open:
            raise WrongState(f"Conflict {number} is already settled.")
        if set(seen) != set(conflict.entries):
            raise WrongState("The sides changed while you were reading. Look again.")
        note = clean(note, "note", required=True)
        if keep is None:
            act.emit(number, events.ConflictClosed(all_stand=True, note=note))
            return []
        if keep not in conflict.entries:
            raise Invalid(f"Entry {keep} is not a side of this conflict.", field="keep")
        losers = [side for side in conflict.entries if side != keep]
        kept, *_ = current_entries(act, [keep, *losers])
        if act.caller.acts_directly:
            act.emit(keep, events.EntryLinked(replaces=kept.replaces + losers))
        return rule_out(
            act,
            losers,
            events.EntryRetired(state=State.SUPERSEDED, reason=note, replaced_by=[keep]),
        )
