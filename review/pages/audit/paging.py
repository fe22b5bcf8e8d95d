from dataclasses import dataclass

from django.http import HttpRequest

from review.pages.forms import number_in


@dataclass
class Pager:
    """Paging by offset with no total, which would cost more than the page itself."""

    offset: int
    size: int
    has_next: bool = False

    @classmethod
    def of(cls, request: HttpRequest, size: int = 50) -> "Pager":
        return cls(number_in(request.GET, "offset"), size)

    @property
    def previous(self) -> int | None:
        """None for the first page, which needs no parameter."""
        return max(self.offset - self.size, 0) or None

    @property
    def next(self) -> int:
        return self.offset + self.size
