"""Retiring entries, and all that follows from it."""

from collections.abc import Sequence

from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Entry
from memory.steps.carrying import Carrying
from memory.steps.cascading import cascade, move_dependents
from memory.steps.conflicts import leave_conflicts
from memory.steps.handing_over import end_expiry_assignments, end_unfit_rechecks


def retire(act: Act, numbers: Sequence[int], ruling: events.EntryRetired) -> None:
    """Whoever is acting is the one who decided."""
    # Nothing ends before it began, even if the clock has been put back since.
    later = Entry.objects.numbered(act.project, numbers).filter(since__gt=act.now)
    began = dict(later.values_list("number", "since"))
    for number in numbers:
        act.emit(number, ruling, effective=began.get(number, act.now))
    settle_retirements(act, numbers)


def settle_retirements(act: Act, numbers: Sequence[int], *, again: bool = False) -> None:
    """Deal with all that hung on these retired entries.

    Doing so `again` leaves contexts and assignments alone, which may be newer by now.
    """
    if not numbers:
        return
    with act.heeding_the_ledger():
        carrying = Carrying(act, numbers)
        carrying.divergences()
        leave_conflicts(act, carrying.retired, carrying.restatements)
        move_dependents(act, carrying.restated)
        cascade(act, [*numbers, *carrying.restated.values()])
        if not again:
            carrying.contexts()
            end_expiry_assignments(act, numbers)
            end_unfit_rechecks(act, carrying.retired.values())
        carrying.proposals()
