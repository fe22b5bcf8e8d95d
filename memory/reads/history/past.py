"""The record as it stood on a day, and how it differs between two days."""

import datetime
from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple

from memory import search
from memory.models import Entry
from memory.models.numbered import MAX_NUMBER, row_id
from memory.reads.entries import in_force, was_suspended, with_contexts_at
from memory.reads.history.archived import MOST_MATCHES
from memory.reads.history.runs import Run, runs
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read
from memory.sql import fetch
from memory.text.cleaning import clean_query


class AsOf(NamedTuple):
    """Each entry carries its present state."""

    entries: Page[Entry]
    # Those of them that were suspended at the time, and so not served.
    suspended: set[int]
    runs: dict[int, Run]

    @property
    def rows(self) -> list[tuple[Entry, Run]]:
        return [(entry, self.runs[entry.number]) for entry in self.entries]


class Effect(StrEnum):
    CHANGED = "changed"
    CHANGED_BACK = "changed and changed back"
    RESTATED = "restated"
    REMOVED = "removed"
    ADDED = "added"
    BROUGHT_BACK = "brought back"
    WENT_AND_CAME = "removed and brought back"
    CAME_AND_WENT = "added and removed"


class Difference(NamedTuple):
    # What was in force when the period began.
    before: list[Entry]
    # Where that had led when it ended: an entry in force, or else the one that was taken back.
    last: Entry
    lasted: bool
    # Replacements on the way that changed the words.
    rewordings: int
    # Whether, on the way, retired words came back; and whether nothing was said for a time.
    is_reversal: bool = False
    lapsed: bool = False

    @property
    def effect(self) -> Effect:
        if not self.before:
            if not self.lasted:
                return Effect.CAME_AND_WENT
            return Effect.BROUGHT_BACK if self.is_reversal and not self.rewordings else Effect.ADDED
        if not self.lasted:
            return Effect.REMOVED
        if all(old.fingerprint == self.last.fingerprint for old in self.before):
            if self.lapsed:
                return Effect.WENT_AND_CAME
            if not self.rewordings:
                return Effect.RESTATED
            if self.is_reversal or self.rewordings > 1:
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
    entries = read.archived(page)
    with_contexts_at(project, moment, entries)
    held = set(suspended.values_list("number", flat=True))
    return AsOf(page.holding(entries), held, runs(read, entries))


# Names the parameters. PostgreSQL writes them into the query before it plans it.
_PERIOD = """period (base, start, stop) AS NOT MATERIALIZED (
    VALUES (%s::bigint, %s::timestamptz, %s::timestamptz))"""
# Where each line of change stood when the period ended: at an entry that began in it and lasted,
# or at one that ended in it and was neither replaced nor brought back. Additions come last.
_ENDS = f"""
    WITH {_PERIOD}
    SELECT number FROM period, memory_entry AS e
    WHERE project_id = %s AND (
        since BETWEEN start AND stop AND (state = 'current' OR retired_at > stop)
        OR retired_at BETWEEN start AND stop AND decided_by_id IS NOT NULL AND NOT EXISTS (
            SELECT FROM unnest(e.replaced_by) AS successor WHERE (
                SELECT since BETWEEN start AND stop
                    AND (state = 'current' OR retired_at IS NOT NULL)
                FROM memory_entry WHERE id = base + successor))
            AND (replaced_by <> '{{}}' OR number NOT IN (
                SELECT revives FROM period, memory_entry
                WHERE revives IS NOT NULL AND id BETWEEN base AND base + {MAX_NUMBER}
                  AND replaces = '{{}}' AND since BETWEEN start AND stop
                  AND (state = 'current' OR retired_at IS NOT NULL))))
    ORDER BY replaces = '{{}}' AND revives IS NULL AND since >= start,
             CASE WHEN retired_at <= stop THEN retired_at ELSE since END DESC, id DESC
    LIMIT %s OFFSET %s
"""
# From each of those back through its replacements, as far as the start of the period. An entry
# that replaced nothing goes back to the one that it revives, if nothing took that one's place.
_ORIGINS = f"""
    WITH RECURSIVE {_PERIOD}, walk (last, number) AS (
        SELECT number, number FROM unnest(%s::int[]) AS number
      UNION
        SELECT last, unnest((
            SELECT CASE WHEN replaces <> '{{}}' THEN replaces ELSE ARRAY(
                SELECT number FROM memory_entry
                WHERE id = base + e.revives AND replaced_by = '{{}}') END
            FROM memory_entry AS e WHERE id = base + walk.number AND since >= start))
        FROM period, walk
    )
    SELECT last, number, ended AND stood, ended AND reworded, revived, ended AND unreplaced
    FROM period, walk, LATERAL (
        SELECT coalesce(retired_at BETWEEN start AND stop, false) AS ended,
               since < start AS stood,
               state = 'superseded' AND NOT restated AS reworded,
               revives IS NOT NULL AND since >= start AS revived,
               replaced_by = '{{}}' AS unreplaced
        FROM memory_entry WHERE id = base + walk.number OFFSET 0
    ) AS entry
    ORDER BY number
"""


class _Passed(NamedTuple):
    """An entry on the way to where a line of change stood."""

    number: int
    stood: bool
    reworded: bool
    revived: bool
    lapsed: bool


def between(
    read: Read, first: datetime.date, last: datetime.date, portion: Portion = Portion()
) -> Page[Difference]:
    """The net effect of those days, both included. A change of a change is one row."""
    project = read.project
    end = project.end_of(last)
    period = (row_id(project.pk, 0), project.start_of(first), end)
    found = [n for (n,) in fetch(_ENDS, [*period, project.pk, portion.size + 1, portion.start])]
    ends = found[: portion.size]
    ways: dict[int, list[_Passed]] = defaultdict(list)
    for reached, *passed in fetch(_ORIGINS, [*period, ends]):
        ways[reached].append(_Passed(*passed))
    origins = {n: [passed.number for passed in ways[n] if passed.stood] for n in ends}
    entries = {entry.number: entry for entry in read.archived(ends)}
    entries |= read.load(n for numbers in origins.values() for n in numbers if n not in entries)
    rows = [
        Difference(
            before=[entries[n] for n in origins[number]],
            last=entries[number],
            lasted=not (ended := entries[number].retired_at) or ended > end,
            rewordings=sum(passed.reworded for passed in ways[number]),
            is_reversal=any(passed.revived for passed in ways[number]),
            lapsed=any(passed.lapsed for passed in ways[number]),
        )
        for number in ends
        # Without its altered origin, a change would pass for an addition.
        if entries.keys() >= {number, *origins[number]}
    ]
    return portion.cut(found).holding(rows)
