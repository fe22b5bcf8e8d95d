"""Writes the projection's changes: one statement for any number of like rows."""

import functools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db.models import JSONField, Model
from pydantic_core import to_json

from memory.ledger.projection import Columns, RowChange, defaults
from memory.models import Person
from memory.sql import copy, fetch


def merged(changes: Iterable[RowChange]) -> list[RowChange]:
    """One change per row: the sum of those given."""
    rows: dict[tuple[type[Model], int], RowChange] = {}
    for change in changes:
        if earlier := rows.get((change.model, change.pk)):
            change = earlier._replace(columns=earlier.columns | change.columns)
        rows[change.model, change.pk] = change
    return list(rows.values())


def write(changes: Iterable[RowChange]) -> None:
    updated: dict[tuple[type[Model], tuple[str, ...]], list[Columns]] = defaultdict(list)
    created: dict[type[Model], list[RowChange]] = defaultdict(list)
    for change in changes:
        model, pk, columns, creates, _ = change
        if creates:
            created[model].append(change)
        else:
            updated[model, tuple(columns)].append(columns | {_key(model): pk})
    # Updates go first: one may free a unique value that a new row takes.
    for (model, names), rows in updated.items():
        _update(model, names, rows)
    for model, new in created.items():
        blank, key = defaults(model), _key(model)
        insert(model, ({**blank, **change.columns, key: change.pk} for change in new))


def overwrite(changes: Sequence[RowChange]) -> None:
    """Write whole rows, whether or not they are there."""
    present = {
        model: set(
            model._default_manager.filter(
                pk__in=[change.pk for change in changes if change.model is model]
            ).values_list("pk", flat=True)
        )
        for model in {change.model for change in changes}
    }
    write(change._replace(creates=change.pk not in present[change.model]) for change in changes)


def save_with_history(change: RowChange, person: Person | None) -> None:
    row: Any = change.model._default_manager.filter(pk=change.pk).first()
    if row is None:
        row = change.model(pk=change.pk)
    elif all(getattr(row, name) == value for name, value in change.columns.items()):
        return
    elif not row.history.exists():
        row.save()  # History starts with the values that the first change replaces.
    for name, value in change.columns.items():
        setattr(row, name, value)
    row._history_user = person
    row.save()


def insert(model: type[Model], rows: Iterable[Columns]) -> None:
    """PostgreSQL stores each row while the next is being made, so making one must not query."""
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        return
    values_of, adapters = itemgetter(*first), _adapters(model)
    nested = [(at, adapters[name]) for at, name in enumerate(first) if name in adapters]

    def adapted(row: Columns) -> list[Any]:
        values = list(values_of(row))
        for at, adapt in nested:
            if values[at] is not None:
                values[at] = adapt(values[at])
        return values

    names = ", ".join(f'"{name}"' for name in first)
    copy(f"{model._meta.db_table} ({names})", map(adapted, chain([first], rows)))


@functools.cache
def _adapters(model: type[Model]) -> dict[str, Callable[[Any], object]]:
    """The driver cannot tell JSON from an array, and is slow to spell even an empty list."""
    adapters: dict[str, Callable[[Any], object]] = {}
    for field in model._meta.fields:
        if isinstance(field, JSONField):
            adapters[field.attname] = lambda value: to_json(value).decode()
        elif isinstance(field, ArrayField):
            adapters[field.attname] = lambda items: list(items) if items else "{}"
    return adapters


def _update(model: type[Model], names: Iterable[str], rows: Sequence[Columns]) -> None:
    table, key = model._meta.db_table, _key(model)
    assignments = ", ".join(f'"{name}" = given."{name}"' for name in names)
    given = f"json_populate_recordset(NULL::{table}, %s::json) AS given"
    pks = [row[key] for row in rows]
    # The range is for the planner, which cannot see how few rows the JSON holds.
    fetch(
        f"UPDATE {table} SET {assignments} FROM {given}"
        f" WHERE {table}.{key} = given.{key} AND {table}.{key} BETWEEN %s AND %s",
        [json.dumps(rows, ensure_ascii=False, default=str), min(pks), max(pks)],
    )


def _key(model: type[Model]) -> str:
    return model._meta.pk.attname
