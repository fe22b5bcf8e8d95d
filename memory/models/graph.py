"""Walks over entries: dependents, premises and successors. One query each, at any depth."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from memory.models import Project
from memory.models.numbered import row_id
from memory.sql import fetch


class Dependent(NamedTuple):
    number: int
    premises: list[int]
    suspended_by: int | None


def dependents(project: Project, numbers: Iterable[int]) -> dict[int, Dependent]:
    """The current entries that derive from any of these, directly or not."""
    rows = _walk(
        """
        WITH RECURSIVE walk (number, premises, suspended_by) AS (
            SELECT unnest(%(start)s::int[]), NULL::int[], NULL::int
          UNION
            SELECT next.* FROM walk, LATERAL (
                SELECT number, premises, suspended_by FROM memory_entry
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


def foundations(project: Project, numbers: Iterable[int]) -> set[int]:
    """These entries and all that they derive from, directly or not."""
    rows = _walk(
        """
        WITH RECURSIVE walk (number) AS (
            SELECT unnest(%(start)s::int[])
          UNION
            SELECT unnest((SELECT premises FROM memory_entry WHERE id = %(base)s + walk.number))
            FROM walk
        )
        SELECT number FROM walk
        """,
        project,
        numbers,
    )
    return {number for (number,) in rows}


def successors(project: Project, numbers: Iterable[int]) -> dict[int, list[int]]:
    """For each entry, the current ones that its replacements lead to. Itself, if it is current."""
    rows = _walk(
        """
        WITH RECURSIVE walk (start, number) AS (
            SELECT number, number FROM unnest(%(start)s::int[]) AS number
          UNION
            SELECT start, unnest(
                (SELECT replaced_by FROM memory_entry WHERE id = %(base)s + walk.number)
            ) FROM walk
        )
        SELECT start, array_agg(number ORDER BY number) FROM walk
        WHERE (SELECT state FROM memory_entry WHERE id = %(base)s + walk.number) = 'current'
        GROUP BY start
        """,
        project,
        numbers,
    )
    return dict(rows)


def _walk(sql: str, project: Project, numbers: Iterable[int]) -> list[Any]:
    # Each step is a subquery that only one index can serve (hence `+ 0` and `OFFSET 0`), so that
    # a long walk never scans the project once per step.
    values = {"start": list(numbers), "project": project.pk, "base": row_id(project.pk, 0)}
    return fetch(sql, values) if values["start"] else []
