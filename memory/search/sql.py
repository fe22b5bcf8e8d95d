"""How the index talks to PostgreSQL."""

from collections.abc import Mapping
from typing import Any

import psycopg
from django.db import connection


def run(statement: str, values: Mapping[str, Any] | None = None) -> list[Any]:
    """Run a statement on Django's connection, in its transaction, and return the rows if any.

    Django's own cursors would carry each bitmap as hexadecimal text, so this wraps a binary one.
    """
    connection.ensure_connection()
    binary: Any = psycopg.Cursor(connection.connection)
    binary.format = psycopg.pq.Format.BINARY
    wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
    with wrap(binary) as cursor:
        cursor.execute(statement, values)
        return list(cursor.fetchall()) if cursor.rownumber is not None else []


def each(wanted: str, lookup: str) -> str:
    """A FROM clause that runs `lookup` once for each row of `wanted`, and calls the rows `found`.

    OFFSET 0 keeps it one index probe a row. As a plain join it can become a scan of the whole
    project, when the planner's statistics date from before an import.
    """
    return f"{wanted} CROSS JOIN LATERAL ({lookup} OFFSET 0) AS found"
