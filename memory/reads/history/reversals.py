"""Decisions that did not hold: changed more than once, or back to an earlier statement."""

import datetime
import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import QuerySet

from memory.models import Actor, Entry, Project, State
from memory.reads.history.archived import HistoryFilters, retirements
from memory.reads.history.lineage import (
    Member,
    Step,
    count_changes,
    count_reversals,
    lineages,
    steps,
)
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read

WALKED_AT_ONCE = 100
STEPS_SHOWN = 5
UNDATED = datetime.datetime.min.replace(tzinfo=datetime.UTC)


class Reversed(NamedTuple):
    changes: int
    reversals: int
    # Who decided, with how many entries each of them took back.
    deciders: list[tuple[Actor, int]]
    # The latest steps, and how many came before those.
    steps: list[Step]
    earlier: int


def reversed_decisions(
    read: Read,
    start: datetime.date | None = None,
    end: datetime.date | None = None,
    portion: Portion = Portion(),
) -> Page[Reversed]:
    """Those that were changed again, or brought back, in the period. The latest first."""
    found = _unsettled(read.project, start, end)
    page = portion.cut(islice(found, portion.start, portion.start + portion.size + 1))
    latest = [member for lineage in page for member in lineage[-STEPS_SHOWN:]]
    step_of = {step.entry.number: step for step in steps(read, latest)}
    actors = Actor.objects.of(read.project).in_bulk()
    return page.holding(
        Reversed(
            count_changes(lineage),
            count_reversals(lineage),
            _deciders(lineage, actors),
            [step_of[m.number] for m in lineage[-STEPS_SHOWN:] if m.number in step_of],
            max(len(lineage) - STEPS_SHOWN, 0),
        )
        for lineage in page
    )


def _deciders(lineage: list[Member], actors: dict[int, Actor]) -> list[tuple[Actor, int]]:
    counts = Counter(member.decided_by for member in lineage if member.was_changed)
    return [(actors[pk], count) for pk, count in counts.most_common() if pk in actors]


def _unsettled(
    project: Project, start: datetime.date | None, end: datetime.date | None
) -> Iterator[list[Member]]:
    suspects = _suspects(project, start, end)
    seen: set[int] = set()
    while numbers := list(islice((n for n in suspects if n not in seen), WALKED_AT_ONCE)):
        for lineage in lineages(project, numbers):
            seen.update(member.number for member in lineage)
            if count_changes(lineage) > 1 or count_reversals(lineage):
                yield lineage


def _suspects(
    project: Project, start: datetime.date | None, end: datetime.date | None
) -> Iterator[int]:
    """Every reversed lineage has a replacement that was itself changed, or a revival."""
    changed_again = (
        retirements(project, HistoryFilters(start=start, end=end))
        .exclude(state=State.EXPIRED)
        .exclude(replaces=[])
    )
    revivals = Entry.objects.of(project).filter(revives__isnull=False).order_by("-since", "-pk")
    if start:
        revivals = revivals.filter(since__gte=project.start_of(start))
    if end:
        revivals = revivals.filter(since__lte=project.end_of(end))
    dated = heapq.merge(
        _as_needed(changed_again.values_list("retired_at", "number")),
        _as_needed(revivals.values_list("since", "number")),
        key=lambda row: row[0] or UNDATED,
        reverse=True,
    )
    return (number for _, number in dated)


def _as_needed(rows: QuerySet[Entry, Any]) -> Iterator[Any]:
    """In ever larger slices, so that the first page does not pay for all the others."""
    done, size = 0, 2 * WALKED_AT_ONCE
    while len(found := list(rows[done : done + size])) == size:
        yield from found
        done, size = done + size, size * 4
    yield from found
