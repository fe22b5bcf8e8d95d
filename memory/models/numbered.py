"""Rows that are numbered from 1 within their project.

A row's primary key is `project id * SPAN + number`. The ledger speaks of numbers only, so an
event says which row it means without a look-up, and a project is one range of every index.
Columns that list other rows hold their numbers.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from django.db import DEFAULT_DB_ALIAS, models
from django.db.models import F, Q

from memory.errors import NotFound
from memory.models.reliance import Projected
from memory.sql import array, attnames, columns, fetch

if TYPE_CHECKING:
    from memory.models.people import Project

SPAN = 10**10
MAX_NUMBER = 2**31 - 1

# The record is only ever deleted whole, and not looked up backwards, so links need no cascade.
# One to a table of many rows needs an index all the same: see `backlinks`.
LINK: dict[str, Any] = {"on_delete": models.PROTECT, "related_name": "+", "db_index": False}

Row = TypeVar("Row", bound="Numbered")
AnyRow = TypeVar("AnyRow", bound=models.Model)


def backlinks(noun: str, *links: str) -> list[models.Index]:
    """Without these, PostgreSQL would read this whole table for each linked row that is deleted."""
    return [
        models.Index(
            name=f"{noun}_to_{link}", fields=[link], condition=Q((f"{link}__isnull", False))
        )
        for link in links
    ]


def row_id(project_id: int, number: int) -> int:
    return project_id * SPAN + number


def row_ids(project_id: int, numbers: Iterable[int]) -> list[int]:
    """Without the numbers out of range, which would be another project's rows."""
    return [row_id(project_id, number) for number in numbers if 0 < number <= MAX_NUMBER]


def number_of(pk: int | None) -> int | None:
    return None if pk is None else pk % SPAN


class NumberedQuerySet(models.QuerySet[Row]):
    def of(self, project: "Project", *, after: int = 0) -> Self:
        first = row_id(project.pk, min(max(after, 0), MAX_NUMBER))
        return self.filter(pk__gt=first, pk__lte=row_id(project.pk, MAX_NUMBER))

    def numbered(self, project: "Project", numbers: Iterable[int]) -> Self:
        return self.filter(pk__in=row_ids(project.pk, numbers))

    def by_number(self, project: "Project", numbers: Iterable[int]) -> dict[int, Row]:
        query = self.query
        if query.where or query.select_related or query.annotations or query.deferred_loading[0]:
            return {row.number: row for row in self.numbered(project, numbers)}
        return {row.number: row for row in whole_rows(self.model, row_ids(project.pk, numbers))}

    def find(self, project: "Project", number: int) -> Row:
        if row := self.by_number(project, [number]).get(number):
            return row
        raise NotFound(f"There is no {self.model._meta.verbose_name} {number}.")


def whole_rows(model: type[AnyRow], ids: list[int]) -> list[AnyRow]:
    """The commonest query. The ORM takes longer to build it than PostgreSQL to answer it."""
    table, key = model._meta.db_table, model._meta.pk.column
    sql = f"SELECT {columns(model)} FROM {table} WHERE {key} = ANY(%s::bigint[])"
    rows = fetch(sql, [array(ids)], prepared=True) if ids else []
    return [model.from_db(DEFAULT_DB_ALIAS, attnames(model), values) for values in rows]


class Numbered(Projected):
    id = models.BigIntegerField(primary_key=True)
    project = models.ForeignKey("memory.Project", **LINK)
    number = models.IntegerField()

    objects = NumberedQuerySet.as_manager()

    class Meta:
        abstract = True
        constraints: ClassVar[list[models.BaseConstraint]] = [
            models.CheckConstraint(
                name="%(class)s_id_is_project_and_number",
                condition=Q(id=F("project_id") * SPAN + F("number"), number__gt=0),
            )
        ]
