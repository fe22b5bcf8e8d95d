"""Retiring entries, and all that follows from it."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q

from memory.ledger import events
from memory.ledger.append import Act, When
from memory.models import Check, Closure, Proposal, State, Status
from memory.models.numbered import number_of, row_id
from memory.steps.cascading import cascade
from memory.steps.conflicts import leave_conflicts


@dataclass(frozen=True)
class Ruling:
    """The archived line. Whoever is acting is the one who decided."""

    state: State
    reason: str
    replaced_by: Sequence[int] = ()
    proposal: Proposal | None = None
    restated: bool = False
    # For an assistant that may declare work done: the actor who granted that.
    granted_by: int | None = None
    adopted: bool = False


def retire(act: Act, numbers: Sequence[int], ruling: Ruling) -> None:
    for number in numbers:
        mark_retired(act, number, ruling)
    settle_retirements(act, numbers)


def mark_retired(
    act: Act, number: int, ruling: Ruling, *, effective: datetime.datetime | When | None = When.NOW
) -> None:
    """The event alone: follow it with `settle_retirements`. `None` is an unknown date."""
    retired = events.EntryRetired(
        state=ruling.state,
        replaced_by=ruling.replaced_by,
        restated=ruling.restated,
        granted_by=ruling.granted_by,
        adopted=ruling.adopted,
        reason=ruling.reason,
    )
    if proposal := ruling.proposal:
        retired.proposal, retired.proposed_by = proposal.number, number_of(proposal.author_id)
        retired.self_accepted = proposal.author_id == act.caller.actor.pk
    act.emit(number, retired, effective=effective)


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
