"""How the index talks to PostgreSQL."""

import functools
from collections.abc import Iterable

from memory.sql import fetch

# Django's own cursors would carry each bitmap as hexadecimal text.
run = functools.partial(fetch, prepared=True)


def lines(values: Iterable[object]) -> str:
    """A list for `column` to take apart. psycopg takes ten times as long to send an array."""
    return "\n".join(map(str, values))


def column(name: str, kind: str = "text") -> str:
    return f"string_to_array(%({name})s, chr(10))::{kind}[]"


def each(wanted: str, lookup: str) -> str:
    """A FROM clause that runs `lookup` once for each row of `wanted`, and calls the rows `found`.

    OFFSET 0 keeps it one index probe a row. As a plain join it can become a scan of the whole
    project, when the planner's statistics date from before an import.
    """
    return f"{wanted} CROSS JOIN LATERAL ({lookup} OFFSET 0) AS found"


def by_slot(table: str) -> str:
    """A FROM clause for a table's rows of `project` at `slots`."""
    return each(
        f"unnest({column('slots', 'bigint')}) AS wanted (place)",
        f"SELECT ctid, * FROM {table} WHERE project_id = %(project)s AND slot = place",
    )


def at_slots(table: str) -> str:
    """The same rows, as a condition for UPDATE or DELETE."""
    return f"ctid = ANY(ARRAY(SELECT found.ctid FROM {by_slot(table)}))"
