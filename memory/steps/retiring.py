"""Retiring entries, and all that follows from it."""

from collections.abc import Sequence

from django.db.models import Q

from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Check, Closure, Proposal, Status
from memory.models.numbered import row_id
from memory.steps.cascading import cascade
from memory.steps.conflicts import leave_conflicts


def retire(act: Act, numbers: Sequence[int], ruling: events.EntryRetired) -> None:
    """Whoever is acting is the one who decided."""
    for number in numbers:
        act.emit(number, ruling)
    settle_retirements(act, numbers)


def settle_retirements(act: Act, numbers: Sequence[int]) -> None:
    """Close their divergences and conflicts, outdate proposals, and suspend dependents."""
    if not numbers:
        return
    ids = [row_id(act.project.pk, number) for number in numbers]
    divergences = Check.objects.filter(entry__in=ids, is_open=True).order_by("pk")
    for check in divergences.values_list("number", flat=True):
        act.emit(check, events.CheckClosed(closure=Closure.RETIRED))
    _outdate(act, numbers)
    leave_conflicts(act, numbers)
    cascade(act, numbers)


def _outdate(act: Act, numbers: Sequence[int]) -> None:
    retired = set(numbers)
    overtaken = Proposal.objects.filter(
        Q(replaces__overlap=numbers) | Q(premises__overlap=numbers),
        project=act.project,
        status=Status.PENDING,
    )
    for number, replaces, premises in sorted(
        overtaken.values_list("number", "replaces", "premises")
    ):
        cause = next(entry for entry in replaces + premises if entry in retired)
        act.emit(number, events.ProposalOutdated(cause=cause))
