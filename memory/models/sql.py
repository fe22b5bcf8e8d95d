"""Plain SQL for the queries that every read or act makes.

The ORM takes several times longer to write each of them than PostgreSQL takes to answer it.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import Model


def fetch(sql: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def columns(models: Sequence[type[Model]]) -> str:
    """The select list for a join of these models' tables."""
    return ", ".join(
        f'{model._meta.db_table}."{field.column}"'
        for model in models
        for field in model._meta.concrete_fields
    )


def instances(models: Sequence[type[Model]], row: Sequence[Any]) -> Iterator[Any]:
    """One of each model, from a row of their `columns`."""
    values = iter(row)
    for model in models:
        own = list(islice(values, len(model._meta.concrete_fields)))
        yield model.from_db(connection.alias, (), own)
