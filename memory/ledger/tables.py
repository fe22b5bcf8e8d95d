"""Writes the projection's changes: one statement for any number of like rows."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Model

from memory.ledger.projection import Columns, RowChange, defaults
from memory.models import Person
from memory.sql import fetch


def merged(changes: Iterable[RowChange]) -> list[RowChange]:
    """One change per row: the sum of those given."""
    rows: dict[tuple[type[Model], int], RowChange] = {}
    for change in changes:
        if earlier := rows.get((change.model, change.pk)):
            change = earlier._replace(columns=earlier.columns | change.columns)
        rows[change.model, change.pk] = change
    return list(rows.values())


def write(changes: Iterable[RowChange]) -> None:
    groups: dict[tuple[bool, type[Model], tuple[str, ...]], list[Columns]] = defaultdict(list)
    for model, pk, columns, creates, _ in changes:
        row = (defaults(model) | columns if creates else columns) | {_key(model): pk}
        groups[creates, model, tuple(columns)].append(row)
    # Updates go first: one may free a unique value that a new row takes.
    for (creates, model, names), rows in sorted(groups.items(), key=lambda group: group[0][0]):
        if creates:
            insert(model, rows)
        else:
            _update(model, names, rows)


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


def insert(model: type[Model], rows: Sequence[Columns]) -> None:
    if rows:
        table = model._meta.db_table
        names = ", ".join(f'"{name}"' for name in rows[0])
        fetch(f"INSERT INTO {table} ({names}) SELECT {names} FROM {_given(table)}", [_json(rows)])


def _update(model: type[Model], names: Iterable[str], rows: Sequence[Columns]) -> None:
    table, key = model._meta.db_table, _key(model)
    assignments = ", ".join(f'"{name}" = given."{name}"' for name in names)
    # The range is for the planner, which cannot see how few rows the JSON holds.
    fetch(
        f"UPDATE {table} SET {assignments} FROM {_given(table)}"
        f" WHERE {table}.{key} = given.{key} AND {table}.{key} BETWEEN %s AND %s",
        [_json(rows), min(row[key] for row in rows), max(row[key] for row in rows)],
    )


def _key(model: type[Model]) -> str:
    return model._meta.pk.attname


def _given(table: str) -> str:
    return f"json_populate_recordset(NULL::{table}, %s::json) AS given"


def _json(rows: Sequence[Columns]) -> str:
    return json.dumps(rows, ensure_ascii=False, default=str)
