"""Long lists, a page at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from django.db.models import QuerySet

# A list of the whole record is counted only this far beyond its page.
MOST_COUNTED = 10_000

Listed = TypeVar("Listed")
Shown = TypeVar("Shown")


class Page(list[Listed]):
    """Pass `previous` or `next` as the `start` of a portion to get those pages."""

    start = 0
    previous: int | None = None
    next: int | None = None
    total: int | None = None

    def holding(self, rows: Iterable[Shown]) -> "Page[Shown]":
        """The same place in the list, with what was loaded for its rows."""
        page = Page(rows)
        vars(page).update(vars(self))
        return page


@dataclass(frozen=True)
class Portion:
    """Which page is wanted. `start` counts the rows before it, or names a row by its number."""

    start: int = 0
    size: int = 50

    def of(self, rows: Sequence[Listed] | QuerySet[Any, Listed]) -> Page[Listed]:
        """With no total, which can cost more than the page itself."""
        return self.cut(rows[self.start : self.start + self.size + 1])

    def of_counted(self, rows: Sequence[Listed] | QuerySet[Any, Listed]) -> Page[Listed]:
        """Past the end it is the last page: rows go as they are dealt with."""
        total = rows.count() if isinstance(rows, QuerySet) else len(rows)
        last = max(total - 1, 0) // self.size * self.size
        page = (self if self.start < total else replace(self, start=last)).of(rows)
        page.total = total
        return page

    def of_numbers(self, numbers: QuerySet[Any, int]) -> Page[int]:
        """`numbers` are those beyond row `start`. Such a page does not know the one before."""
        page = self.cut(numbers[: self.size + 1])
        page.previous, page.next = None, page[-1] if page.next else None
        return page

    def cut(self, found: Iterable[Listed]) -> Page[Listed]:
        """`found` begins at `start`, and has one row too many if another page follows."""
        page = Page(found)
        page.start, page.previous = self.start, max(self.start - self.size, 0)
        page.next = self.start + self.size if len(page) > self.size else None
        del page[self.size :]
        return page
