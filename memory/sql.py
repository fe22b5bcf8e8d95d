"""Plain SQL, for the queries that every read or act makes and those that the ORM cannot write.

The ORM takes several times longer to write a simple query than PostgreSQL takes to answer it.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import psycopg
from django.db import connection
from django.db.models import JSONField, Model

Values = Sequence[Any] | Mapping[str, Any] | None


def fetch(sql: str, values: Values = None, *, binary: bool = False) -> list[Any]:
    """Run a statement, and return its rows if it has any. `binary` spares bytes being spelt out."""
    with _binary_cursor() if binary else connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if cursor.rownumber is not None else []


def stream(sql: str, values: Values) -> Iterator[Any]:
    """The same for more rows than memory should hold. Call it in a transaction."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, values)
        yield from cursor


def array(numbers: Iterable[int]) -> str:
    """As a value for `%s::int[]`. The driver takes far longer over a long list."""
    return "{" + ",".join(map(str, numbers)) + "}"


@functools.cache
def columns(*models: type[Model]) -> str:
    """The select list for a join of these models' tables."""
    # Django leaves jsonb for its fields to parse, but lets the driver parse json.
    return ", ".join(
        f'{model._meta.db_table}."{field.column}"' + "::json" * isinstance(field, JSONField)
        for model in models
        for field in model._meta.concrete_fields
    )


def instances(models: Sequence[type[Model]], row: Sequence[Any]) -> Iterator[Any]:
    """One of each model, from a row of their `columns`."""
    values = iter(row)
    for model in models:
        own = list(islice(values, len(model._meta.concrete_fields)))
        yield model.from_db(connection.alias, (), own)


def _binary_cursor() -> Any:
    connection.ensure_connection()
    cursor: Any = psycopg.Cursor(connection.connection)
    cursor.format = psycopg.pq.Format.BINARY
    wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
    return wrap(cursor)
