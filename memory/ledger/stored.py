"""Reads a project's events with their texts, in pages of bounded size."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from memory.chain.envelope import Link
from memory.limits import MEGABYTE
from memory.models import Project
from memory.models.numbered import SPAN, row_id
from memory.sql import fetch

PAGE = 2_000
PAGE_BYTES = 4 * MEGABYTE
# An event's own row, in the order of `SignedEvent.columns`.
COLUMNS = (
    "id, project_id, number, envelope, signature, hash, type, subject, actor_id, door, recorded_at"
)
# A closed range costs the same whatever the planner believes, and PostgreSQL knows a long text's
# size without reading it.
_PAGE = f"""
    WITH next AS (SELECT min(id) AS id FROM memory_event WHERE id > %(after)s)
    SELECT {COLUMNS}, salt, body FROM (
        SELECT *, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS before
        FROM memory_event
        LEFT JOIN LATERAL (
            SELECT salt, body FROM memory_text WHERE event_id = memory_event.id LIMIT 1
        ) AS text ON true,
        LATERAL (SELECT octet_length(envelope) + coalesce(octet_length(body), 0) AS size) s
        WHERE id >= (TABLE next) AND id < least((TABLE next) + %(rows)s, %(end)s)
    ) AS sized
    WHERE before < %(bytes)s ORDER BY id
"""


class Stored(NamedTuple):
    row: tuple[Any, ...]
    link: Link

    @property
    def seq(self) -> int:
        return int(self.row[0] % SPAN)


def page(project: Project, after: int) -> list[Stored]:
    """The next events. Empty at the end."""
    span = {"after": row_id(project.pk, after), "end": row_id(project.pk + 1, 0)}
    rows = fetch(_PAGE, span | {"rows": PAGE, "bytes": PAGE_BYTES})
    return [Stored(row[:-2], Link(row[3], row[4], *row[-2:])) for row in rows]


def pages(project: Project) -> Iterator[list[Stored]]:
    after = 0
    while events := page(project, after):
        yield events
        after = events[-1].seq
