"""Walks over entries: dependents, premises and successors. One query each, at any depth."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from memory.models import Entry, Project
from memory.models.numbered import MAX_NUMBER, row_id, row_ids
from memory.models.reliance import rely_on
from memory.sql import fetch


class Dependent(NamedTuple):
    number: int
    premises: list[int]
    suspended_by: int | None
    context: str


def dependents(project: Project, numbers: Iterable[int]) -> dict[int, Dependent]:
    """The current entries that derive from any of these, directly or not."""
    rows = _walk(
        """
        WITH RECURSIVE walk (number, premises, suspended_by, context) AS (
            SELECT unnest(%(start)s::int[]), NULL::int[], NULL::int, NULL::text
          UNION
            SELECT next.* FROM walk, LATERAL (
                SELECT number, premises, suspended_by, context FROM memory_entry
                WHERE premises @> ARRAY[walk.number] AND project_id + 0 = %(project)s
                  AND state = 'current'
                OFFSET 0
            ) AS next
        )
        SELECT * FROM walk WHERE premises IS NOT NULL ORDER BY number
        """,
        project,
        numbers,
    )
    return {row[0]: Dependent(*row) for row in rows}


class Dependents:
    """One walk from many entries, which then answers for any of them or of their dependents."""

    def __init__(self, project: Project, numbers: Iterable[int]) -> None:
        self.all = dependents(project, numbers)
        self._direct: dict[int, list[int]] = defaultdict(list)
        for dependent in self.all.values():
            for premise in dependent.premises:
                self._direct[premise].append(dependent.number)

    def of(self, numbers: Iterable[int]) -> dict[int, Dependent]:
        reached, frontier = set[int](), set(numbers)
        while frontier := {n for above in frontier for n in self.directly_of(above)} - reached:
            reached |= frontier
        return {number: self.all[number] for number in sorted(reached)}

    def directly_of(self, number: int) -> list[int]:
        return self._direct.get(number, [])


def foundations(project: Project, numbers: Iterable[int]) -> set[int]:
    """These entries and all that they derive from, directly or not."""
    return _reached_through("premises", project, numbers)


def successors(project: Project, numbers: Iterable[int]) -> dict[int, list[int]]:
    """For each entry, the current ones that its replacements lead to. Itself, if it is current."""
    numbers = set(numbers)
    # Each entry is visited once, however many of these lead to it.
    rows = _walk(
        """
        WITH RECURSIVE walk (number) AS (
            SELECT unnest(%(start)s::int[])
          UNION
            SELECT unnest((SELECT replaced_by FROM memory_entry WHERE id = %(base)s + walk.number))
            FROM walk
        )
        SELECT walk.number, state, replaced_by FROM walk LEFT JOIN LATERAL (
            SELECT state, replaced_by FROM memory_entry WHERE id = %(base)s + walk.number LIMIT 1
        ) AS entry ON true ORDER BY walk.number
        """,
        project,
        numbers,
    )
    _relied_on(project, {number for number, _, _ in rows})
    replaced = defaultdict(list)
    for number, _, replaced_by in rows:
        for later in replaced_by or ():
            replaced[later].append(number)
    found: dict[int, list[int]] = {}
    for current in (number for number, state, _ in rows if state == "current"):
        lineage, frontier = {current}, {current}
        while frontier := {old for new in frontier for old in replaced[new]} - lineage:
            lineage |= frontier
        for start in lineage & numbers:
            found.setdefault(start, []).append(current)
    return found


def predecessors(project: Project, numbers: Iterable[int]) -> set[int]:
    """These entries and all that they replaced, directly or not."""
    return _reached_through("replaces", project, numbers)


def restated_from(project: Project, numbers: Iterable[int]) -> dict[int, list[int]]:
    """For each entry, its statement's earlier numbers and its own: those that it restates."""
    rows = _walk(
        """
        WITH RECURSIVE walk (start, number) AS (
            SELECT number, number FROM unnest(%(start)s::int[]) AS number
          UNION
            SELECT start, old FROM walk, unnest(
                (SELECT replaces FROM memory_entry WHERE id = %(base)s + walk.number)
            ) AS old
            WHERE (SELECT restated FROM memory_entry WHERE id = %(base)s + old)
        )
        SELECT start, array_agg(number ORDER BY number) FROM walk GROUP BY start
        """,
        project,
        numbers,
    )
    _relied_on(project, {number for _, run in rows for number in run})
    return dict(rows)


def unfounded(project: Project) -> list[int]:
    """The entries that are served although a premise is retired or suspended: a fault."""
    sql = """
        SELECT number FROM memory_entry AS served
        WHERE id BETWEEN %(base)s AND %(last)s AND state = 'current' AND suspended_by IS NULL
          AND premises <> '{}' AND EXISTS (
            SELECT FROM unnest(served.premises) AS premise WHERE (
                SELECT state <> 'current' OR suspended_by IS NOT NULL
                FROM memory_entry WHERE id = %(base)s + premise))
        ORDER BY id
    """
    span = {"base": row_id(project.pk, 0), "last": row_id(project.pk, MAX_NUMBER)}
    return [number for (number,) in fetch(sql, span)]


def _reached_through(
    column: Literal["premises", "replaces"], project: Project, numbers: Iterable[int]
) -> set[int]:
    rows = _walk(
        f"""
        WITH RECURSIVE walk (number) AS (
            SELECT unnest(%(start)s::int[])
          UNION
            SELECT unnest((SELECT {column} FROM memory_entry WHERE id = %(base)s + walk.number))
            FROM walk
        )
        SELECT number FROM walk
        """,
        project,
        numbers,
    )
    return _relied_on(project, {number for (number,) in rows})


def _relied_on(project: Project, numbers: set[int]) -> set[int]:
    rely_on(Entry, row_ids(project.pk, numbers))
    return numbers


def _walk(sql: str, project: Project, numbers: Iterable[int]) -> list[Any]:
    # Each step is a subquery that only one index can serve (hence `+ 0` and `OFFSET 0`), so that
    # a long walk never scans the project once per step.
    values = {"start": list(numbers), "project": project.pk, "base": row_id(project.pk, 0)}
    return fetch(sql, values, prepared=True) if values["start"] else []
