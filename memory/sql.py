"""Plain SQL, for the queries that every read or act makes and those that the ORM cannot write.

The ORM takes several times longer to write a simple query than PostgreSQL takes to answer it.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import JSONField, Model

Values = Sequence[Any] | Mapping[str, Any] | None


def fetch(sql: str, values: Values = None, *, prepared: bool = False) -> list[Any]:
    """Run a statement, and return its rows if it has any.

    A `prepared` one has its rows sent in binary and, where the connection allows, keeps its plan.
    That plan must suit any values and any size of table, so leave the planner one index to use.
    """
    database = connections[DEFAULT_DB_ALIAS]
    with _preparing_cursor(database) if prepared else database.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if cursor.rownumber is not None else []


def stream(sql: str, values: Values) -> Iterator[Any]:
    """The same for more rows than memory should hold. Call it in a transaction."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, values)
        yield from cursor


def copy(target: str, rows: Iterable[Sequence[object]]) -> None:
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {target} FROM STDIN") as stream,
    ):
        for row in rows:
            stream.write_row(row)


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
        names = attnames(model)
        yield model.from_db(DEFAULT_DB_ALIAS, names, list(islice(values, len(names))))


@functools.cache
def attnames(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


def _preparing_cursor(database: Any) -> Any:
    database.ensure_connection()
    cursor: Any = psycopg.Cursor(database.connection)
    cursor.format = psycopg.pq.Format.BINARY
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    return wrap(cursor)
