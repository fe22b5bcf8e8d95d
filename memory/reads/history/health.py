"""Is the record being looked after? What waits, how long deciding takes, and what nobody checks."""

import datetime
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Aggregate, Count, DurationField, F, Min, Q, QuerySet, Sum

from memory import clock
from memory.models import (
    Actor,
    ActorType,
    Batch,
    Check,
    Entry,
    Project,
    Proposal,
    Readership,
    State,
    Status,
)
from memory.models.numbered import MAX_NUMBER, number_of, row_id
from memory.models.scans import ScannedEntry
from memory.permissions import Caller, Right
from memory.reads import queue, sources
from memory.reads.reading import Read

LOOKING_BACK = datetime.timedelta(days=90)
LOOKING_AHEAD = datetime.timedelta(days=30)
LISTED = 10
# Each band's name, and the days of waiting with which it begins and ends.
_AGES = (("Under a day", 0, 1), ("Up to a week", 1, 7), ("Up to a month", 7, 30), ("Longer", 30, 0))


class Percentile(Aggregate):
    template = "percentile_disc(%(share)s) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = DurationField()


class Waiting(NamedTuple):
    # Rows in the queue, of every kind.
    items: int
    proposals: int
    oldest: datetime.datetime | None
    by_age: dict[str, int]


class Decided(NamedTuple):
    accepted: int
    refused: int
    median: datetime.timedelta | None
    ninth_decile: datetime.timedelta | None


class Listed(NamedTuple):
    total: int
    # The first few entries, each with the figure that put it there.
    rows: list[tuple[Entry, Any]]


@dataclass
class Health:
    waiting: Waiting
    decided: Decided
    diverging: Listed
    ending: Listed
    unchecked: list[tuple[Entry, int]]
    # Lines that sources' files still say wrongly, or lack.
    uncorrected: int


def health(read: Read) -> Health:
    read.caller.require(Right.AUDIT)
    project = read.project
    current = Entry.objects.filter(project=project, state=State.CURRENT)
    ending = current.filter(ends_on__lte=project.today() + LOOKING_AHEAD).order_by("ends_on", "pk")
    diverging = (
        Check.objects.filter(project=project, is_open=True)
        .values_list("entry")
        .annotate(first=Min("recorded_at"))
        .order_by("first", "entry")
    )
    return Health(
        _waiting(project),
        _decided(project),
        Listed(diverging.count(), _first(read, diverging)),
        Listed(ending.count(), _first(read, ending.values_list("pk", "ends_on"))),
        _first(read, _unchecked(project)),
        sum(len(standing.corrections) for standing in sources.standings(read)),
    )


def _first(read: Read, figures: QuerySet[Any, Any]) -> list[tuple[Entry, Any]]:
    figure_of = dict(figures[:LISTED])
    entries = read.load(filter(None, map(number_of, figure_of)))
    return [(entry, figure_of[entry.pk]) for entry in entries.values()]


def _waiting(project: Project) -> Waiting:
    def band(least: int, most: int) -> Count:
        waited = Q(filed_at__lte=now - datetime.timedelta(days=least)) if least else Q()
        if most:
            waited &= Q(filed_at__gt=now - datetime.timedelta(days=most))
        return Count("pk", filter=waited)

    now = clock.now()
    pending = Proposal.objects.of(project).filter(status=Status.PENDING)
    found = pending.aggregate(
        oldest=Min("filed_at"), **{f"from_{least}": band(least, most) for _, least, most in _AGES}
    )
    by_age = {name: found[f"from_{least}"] for name, least, _ in _AGES}
    return Waiting(
        queue.count([Caller.system(project)]), sum(by_age.values()), found["oldest"], by_age
    )


def _decided(project: Project) -> Decided:
    """What an adopted source had rejected, or a review in git accepted, was decided elsewhere."""
    adoptions = Batch.objects.of(project).filter(adopted=True)
    decided = (
        Proposal.objects.of(project)
        .filter(status__in=[Status.ACCEPTED, Status.REFUSED])
        .filter(decided_at__gte=clock.now() - LOOKING_BACK, granted_by=None)
        .exclude(status=Status.REFUSED, undecided=False, batch__in=adoptions)
    )
    took = F("decided_at") - F("filed_at")
    return Decided(
        **decided.aggregate(
            accepted=Count("pk", filter=Q(status=Status.ACCEPTED)),
            refused=Count("pk", filter=Q(status=Status.REFUSED)),
            median=Percentile(took, share=0.5),
            ninth_decile=Percentile(took, share=0.9),
        )
    )


def _unchecked(project: Project) -> QuerySet[Any, Any]:
    """Counts assistants' reads only: a person's export serves every entry alike."""
    assistants = Actor.objects.of(project).filter(type=ActorType.ASSISTANT)
    return (
        Readership.objects.filter(
            entry__gt=row_id(project.pk, 0),
            entry__lte=row_id(project.pk, MAX_NUMBER),
            actor__in=assistants,
            entry__state=State.CURRENT,
            entry__checks=None,
        )
        .exclude(entry__in=ScannedEntry.objects.filter(unfound=[]).values("entry"))
        .values_list("entry")
        .annotate(total=Sum("reads"))
        .order_by("-total", "entry")
    )
