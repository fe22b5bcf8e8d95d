"""Notes which rows an act has read, so that they can be checked before it signs anything.

Loading an instance is enough. Code that reads bare columns calls `rely_on` itself.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

from django.db import models
from django.db.models.base import ModelState

# A model and a primary key.
RowKey = tuple[type[models.Model], int]

_noted: ContextVar[set[RowKey] | None] = ContextVar("noted", default=None)


@contextmanager
def noting(rows: set[RowKey] | None) -> Iterator[None]:
    """Add to `rows` all that is relied on inside. With None, nothing is noted."""
    token = _noted.set(rows)
    try:
        yield
    finally:
        _noted.reset(token)


def rely_on(model: type[models.Model], pks: Iterable[int]) -> None:
    if (noted := _noted.get()) is not None:
        noted.update((model, pk) for pk in pks)


class Projected(models.Model):
    """A row that events determine."""

    class Meta:
        abstract = True

    @classmethod
    def from_db(
        cls, db: str | None, field_names: Collection[str], values: Collection[Any], **_: Any
    ) -> Self:
        """As Django's, but for `__init__`, which takes ten times as long over so many fields."""
        row = cls.__new__(cls)
        row._state = ModelState()
        row._state.adding, row._state.db = False, db
        vars(row).update(zip(field_names, values, strict=True))
        rely_on(cls, [row.pk])
        return row
