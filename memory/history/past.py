"""The record as it stood on a day, and how it differs between two days."""

import datetime
from collections import defaultdict
from enum import StrEnum
from typing import Any, NamedTuple

from django.db import connection

from memory import search
from memory.gate.text import clean_query
from memory.history.archived import MOST_MATCHES
from memory.models import Entry, Event, Project
from memory.models.numbered import row_id
from memory.recall.reads import in_force
from memory.recall.release import Release


class Standing(NamedTuple):
    """Each entry carries its present state."""

    entries: list[Entry]
    # Those of them that were suspended at the time, and so not served.
    suspended: set[int]
    more: bool


class Effect(StrEnum):
    CHANGED = "changed"
    CHANGED_BACK = "changed and changed back"
    RESTATED = "restated"
    REMOVED = "removed"
    ADDED = "added"
    CAME_AND_WENT = "added and removed"


class Difference(NamedTuple):
    # What was in force when the period began.
    before: list[Entry]
    # Where that had led when it ended: an entry in force, or else the one that was taken back.
    last: Entry
    lasted: bool
    # Replacements on the way that changed the words.
    rewordings: int

    @property
    def effect(self) -> Effect:
        if not self.before:
            return Effect.ADDED if self.lasted else Effect.CAME_AND_WENT
        if not self.lasted:
            return Effect.REMOVED
        if all(old.fingerprint == self.last.fingerprint for old in self.before):
            if not self.rewordings:
                return Effect.RESTATED
            if self.last.revives or self.rewordings > 1:
                return Effect.CHANGED_BACK
        return Effect.CHANGED


class Differences(NamedTuple):
    rows: list[Difference]
    more: bool


def as_of(
    release: Release, day: datetime.date, q: str = "", *, limit: int = 50, offset: int = 0
) -> Standing:
    """What was in force when that day ended. With `q`, the best matches first."""
    project = release.project
    moment = project.end_of(day)
    rows = in_force(project, moment).filter(project=project).values_list("number", flat=True)
    if q := clean_query(q):
        ranked = [hit.number for hit in search.find(project.pk, q, limit=MOST_MATCHES).hits]
        stood = set(rows.filter(pk__in=[row_id(project.pk, number) for number in ranked]))
        numbers = [number for number in ranked if number in stood][offset : offset + limit + 1]
    else:
        numbers = list(rows.order_by("pk")[offset : offset + limit + 1])
    shown = numbers[:limit]
    return Standing(
        release.archived(shown), _suspended_at(project, shown, moment), len(numbers) > limit
    )


def _suspended_at(project: Project, numbers: list[int], moment: datetime.datetime) -> set[int]:
    events = Event.objects.filter(
        project=project,
        subject__in=[f"entry:{number}" for number in numbers],
        type__in=["entry.suspended", "entry.released"],
        recorded_at__lte=moment,
    )
    latest = dict(events.order_by("number").values_list("subject", "type"))
    return {n for n in numbers if latest.get(f"entry:{n}") == "entry.suspended"}


# Where each line of change stood when the period ended: at an entry that began in it and lasted,
# or at one that ended in it with nothing in its place. Changes and removals come before additions.
_ENDS = """
    SELECT number FROM memory_entry AS e
    WHERE project_id = %(project)s AND (
        since BETWEEN %(start)s AND %(end)s AND (state = 'current' OR retired_at > %(end)s)
        OR retired_at BETWEEN %(start)s AND %(end)s AND decided_by_id IS NOT NULL AND NOT EXISTS (
            SELECT FROM unnest(e.replaced_by) AS heir WHERE (
                SELECT since BETWEEN %(start)s AND %(end)s
                    AND (state = 'current' OR retired_at IS NOT NULL)
                FROM memory_entry WHERE id = %(base)s + heir)))
    ORDER BY replaces = '{}' AND since >= %(start)s,
             CASE WHEN retired_at <= %(end)s THEN retired_at ELSE since END DESC, id DESC
    LIMIT %(limit)s OFFSET %(offset)s
"""
# From each of those back through its replacements, as far as the start of the period.
_ORIGINS = """
    WITH RECURSIVE walk (last, number) AS (
        SELECT number, number FROM unnest(%(ends)s::int[]) AS number
      UNION
        SELECT last, unnest((SELECT replaces FROM memory_entry
                             WHERE id = %(base)s + walk.number AND since >= %(start)s))
        FROM walk
    )
    SELECT last, number, stood, reworded FROM walk, LATERAL (
        SELECT since < %(start)s AS stood, state = 'superseded' AND NOT restated AS reworded
        FROM memory_entry
        WHERE id = %(base)s + walk.number AND retired_at BETWEEN %(start)s AND %(end)s OFFSET 0
    ) AS retired
    ORDER BY number
"""


def between(
    release: Release, first: datetime.date, last: datetime.date, *, limit: int = 50, offset: int = 0
) -> Differences:
    """The net effect of those days, both included. A change of a change is one row."""
    project = release.project
    end = project.end_of(last)
    period = {
        "base": row_id(project.pk, 0),
        "project": project.pk,
        "start": project.start_of(first),
        "end": end,
    }
    found = [n for (n,) in _rows(_ENDS, period | {"limit": limit + 1, "offset": offset})]
    ends = found[:limit]
    origins: dict[int, list[int]] = defaultdict(list)
    rewordings: dict[int, int] = defaultdict(int)
    for reached, number, stood, reworded in _rows(_ORIGINS, period | {"ends": ends}):
        if stood:
            origins[reached].append(number)
        rewordings[reached] += reworded
    entries = release.load([*ends, *(n for numbers in origins.values() for n in numbers)])
    rows = [
        Difference(
            before=[entries[n] for n in origins[entry.number]],
            last=entry,
            lasted=not entry.retired_at or entry.retired_at > end,
            rewordings=rewordings[entry.number],
        )
        for entry in filter(None, map(entries.get, ends))
        # Without its altered origin, a change would pass for an addition.
        if entries.keys() >= set(origins[entry.number])
    ]
    return Differences(rows, len(found) > limit)


def _rows(sql: str, parameters: dict[str, Any]) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())
