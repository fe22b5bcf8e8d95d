"""Finds events for the ledger page, at a cost that does not grow with the ledger."""

import datetime
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from memory.models import Event, Project
from memory.models.numbered import row_id

# Filters have no index, which would slow every act. A page looks through this many events at most.
WINDOW = 250_000


@dataclass(frozen=True)
class EventFilters:
    # An event's type, or the part of it before the dot.
    type: str = ""
    actor: int | None = None
    door: str = ""
    subject: str = ""
    # The last day to show, in the project's time zone.
    until: datetime.date | None = None


class Found(NamedTuple):
    events: list[Event]
    # Pass as `top` for the next page.
    older: int | None


def browse(project: Project, filters: EventFilters, top: int, size: int = 50) -> Found:
    """The matching events from number `top` downwards."""
    if filters.until:
        top = _last_by(project, project.end_of(filters.until), top)
    floor = 0 if filters.subject else max(top - WINDOW, 0)
    matching = _matching(project, filters).filter(
        pk__gt=row_id(project.pk, floor), pk__lte=row_id(project.pk, top)
    )
    events = list(matching.order_by("-pk")[: size + 1])
    return Found(events[:size], events[size].number if len(events) > size else floor or None)


def _matching(project: Project, filters: EventFilters) -> QuerySet[Event]:
    events = Event.objects.all()
    if "." in filters.type:
        events = events.filter(type=filters.type)
    elif filters.type:
        events = events.filter(type__startswith=f"{filters.type}.")
    if filters.actor:
        events = events.filter(actor=row_id(project.pk, filters.actor))
    if filters.door:
        events = events.filter(door=filters.door)
    if filters.subject:
        events = events.filter(project=project, subject=filters.subject)
    return events


def _last_by(project: Project, moment: datetime.datetime, top: int) -> int:
    def recorded(seq: int) -> datetime.datetime:
        times = Event.objects.numbered(project, [seq]).values_list("recorded_at", flat=True)
        return times.first() or moment

    return bisect_right(range(1, top + 1), moment, key=recorded)
