"""Rows into and out of tables, with no more rights than their owner has."""

from collections.abc import Iterable, Iterator

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from psycopg.sql import SQL, Composed, Identifier

from memory.limits import MEGABYTE


def made_by(migrations: Iterable[tuple[str, str]]) -> list[str]:
    """Other tables in the same database are not ours to copy or to drop."""
    loader = MigrationLoader(connection)
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    models = state.apps.get_models(include_auto_created=True)
    return sorted({model._meta.db_table for model in models if model._meta.managed})


def execute(statement: str, *tables: str) -> None:
    """Runs `statement`, with the tables' names in place of its `{}`."""
    if tables:
        connection.connection.execute(SQL(statement).format(_names(tables)))


def columns(table: str) -> list[str]:
    rows = connection.connection.execute(
        "SELECT attname FROM pg_attribute WHERE attrelid = quote_ident(%s)::regclass "
        "AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum",
        [table],
    )
    return [name for (name,) in rows]


def last_ids(table: str, names: list[str]) -> dict[str, int]:
    rows = connection.connection.execute(
        "SELECT name, pg_sequence_last_value(pg_get_serial_sequence(quote_ident(%s), name)) "
        "FROM unnest(%s::text[]) AS name",
        [table, names],
    )
    return {name: last for name, last in rows if last is not None}


def set_last_ids(table: str, ids: dict[str, int]) -> None:
    for name, last in ids.items():
        connection.connection.execute(
            "SELECT setval(pg_get_serial_sequence(quote_ident(%s), %s), %s)", [table, name, last]
        )


def copy_out(table: str, names: list[str]) -> Iterator[bytes]:
    statement = SQL("COPY {} ({}) TO STDOUT").format(Identifier(table), _names(names))
    chunk = bytearray()
    with connection.connection.cursor().copy(statement) as copy:
        for row in copy:
            chunk += row
            if len(chunk) >= MEGABYTE:
                yield bytes(chunk)
                chunk.clear()
    yield bytes(chunk)


def copy_in(table: str, names: list[str], chunks: Iterable[bytes]) -> None:
    statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(table), _names(names))
    with connection.connection.cursor().copy(statement) as copy:
        for chunk in chunks:
            copy.write(chunk)


def _names(names: Iterable[str]) -> Composed:
    return SQL(", ").join(map(Identifier, names))
