from collections.abc import Sequence

from memory.errors import Invalid
from memory.ledger import events
from memory.models import Conflict
from memory.models.content import limited
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.conflicts import open_conflicts
from memory.text.cleaning import clean


def report_conflict(caller: Caller, entries: Sequence[int], reason: str) -> Conflict:
    """Say that these cannot all be right. If they are already in conflict, returns that one."""
    sides = sorted(set(limited(entries, "entries")))
    if len(sides) < 2:
        raise Invalid("A conflict is between two different entries.", field="entries")
    reason = clean(reason, "reason", required=True)
    with acting(caller, Right.WRITE) as act:
        current_entries(act, sides)
        if known := open_conflicts(act.project, sides).filter(entries__contains=sides).first():
            return known
        number = act.next_number(Conflict)
        act.emit(number, events.ConflictOpened(entries=sides, reason=reason))
        return Conflict.objects.find(act.project, number)
