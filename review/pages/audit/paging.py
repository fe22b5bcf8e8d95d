from dataclasses import dataclass
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

from review.web.forms import number_in

Row = TypeVar("Row", bound=Model)


@dataclass
class Pager:
    """Paging by offset with no total, which would cost more than the page itself."""

    offset: int
    size: int
    has_next: bool = False

    @classmethod
    def of(cls, request: HttpRequest, size: int = 50) -> "Pager":
        return cls(number_in(request.GET, "offset"), size)

    def take(self, rows: QuerySet[Row]) -> list[Row]:
        found = list(rows[self.offset : self.next + 1])
        self.has_next = len(found) > self.size
        return found[: self.size]

    @property
    def previous(self) -> int:
        return max(self.offset - self.size, 0)

    @property
    def next(self) -> int:
        return self.offset + self.size
