"""The record as it stood on a day, and how it differs between two days."""

import datetime
from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple

from memory import search
from memory.models import Entry
from memory.models.numbered import row_id
from memory.reads.entries import in_force, was_suspended
from memory.reads.history.archived import MOST_MATCHES
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read
from memory.sql import fetch
from memory.text.cleaning import clean_query


class AsOf(NamedTuple):
    """Each entry carries its present state."""

    entries: Page[Entry]
    # Those of them that were suspended at the time, and so not served.
    suspended: set[int]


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


def as_of(read: Read, day: datetime.date, q: str = "", portion: Portion = Portion()) -> AsOf:
    """What was in force when that day ended. With `q`, the best matches first."""
    project = read.project
    moment = project.end_of(day)
    rows = in_force(project, moment).filter(project=project).values_list("number", flat=True)
    if q := clean_query(q):
        ranked = [hit.number for hit in search.find(project.pk, q, limit=MOST_MATCHES).hits]
        stood = set(rows.filter(pk__in=[row_id(project.pk, number) for number in ranked]))
        page = portion.of([number for number in ranked if number in stood])
    else:
        page = portion.of(rows.order_by("pk"))
    suspended = Entry.objects.numbered(project, page).filter(was_suspended(project, moment))
    return AsOf(page.holding(read.archived(page)), set(suspended.values_list("number", flat=True)))


# Names the parameters. PostgreSQL writes them into the query before it plans it.
_PERIOD = """period (base, start, stop) AS NOT MATERIALIZED (
    VALUES (%s::bigint, %s::timestamptz, %s::timestamptz))"""
# Where each line of change stood when the period ended: at an entry that began in it and lasted,
# or at one that ended in it with nothing in its place. Changes and removals come before additions.
_ENDS = f"""
    WITH {_PERIOD}
    SELECT number FROM period, memory_entry AS e
    WHERE project_id = %s AND (
        since BETWEEN start AND stop AND (state = 'current' OR retired_at > stop)
        OR retired_at BETWEEN start AND stop AND decided_by_id IS NOT NULL AND NOT EXISTS (
            SELECT FROM unnest(e.replaced_by) AS successor WHERE (
                SELECT since BETWEEN start AND stop
                    AND (state = 'current' OR retired_at IS NOT NULL)
                FROM memory_entry WHERE id = base + successor)))
    ORDER BY replaces = '{{}}' AND since >= start,
             CASE WHEN retired_at <= stop THEN retired_at ELSE since END DESC, id DESC
    LIMIT %s OFFSET %s
"""
# From each of those back through its replacements, as far as the start of the period.
_ORIGINS = f"""
    WITH RECURSIVE {_PERIOD}, walk (last, number) AS (
        SELECT number, number FROM unnest(%s::int[]) AS number
      UNION
        SELECT last, unnest((SELECT replaces FROM memory_entry
                             WHERE id = base + walk.number AND since >= start))
        FROM period, walk
    )
    SELECT last, number, stood, reworded FROM period, walk, LATERAL (
        SELECT since < start AS stood, state = 'superseded' AND NOT restated AS reworded
        FROM memory_entry
        WHERE id = base + walk.number AND retired_at BETWEEN start AND stop OFFSET 0
    ) AS retired
    ORDER BY number
"""


def between(
    read: Read, first: datetime.date, last: datetime.date, portion: Portion = Portion()
) -> Page[Difference]:
    """The net effect of those days, both included. A change of a change is one row."""
    project = read.project
    end = project.end_of(last)
    period = (row_id(project.pk, 0), project.start_of(first), end)
    found = [n for (n,) in fetch(_ENDS, [*period, project.pk, portion.size + 1, portion.start])]
    ends = found[: portion.size]
    origins: dict[int, list[int]] = defaultdict(list)
    rewordings: dict[int, int] = defaultdict(int)
    for reached, number, stood, reworded in fetch(_ORIGINS, [*period, ends]):
        if stood:
            origins[reached].append(number)
        rewordings[reached] += reworded
    entries = read.load([*ends, *(n for numbers in origins.values() for n in numbers)])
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
    return portion.cut(found).holding(rows)
