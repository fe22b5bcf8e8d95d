from typing import Any

from django.http import HttpRequest

from memory.reads.paging import Page, Portion
from review.web.forms import number_in


class Pager:
    """Keeps a page's start in a query parameter. One named `page` counts whole pages, from 1."""

    def __init__(self, request: HttpRequest, parameter: str, size: int = 50) -> None:
        self.query, self.parameter = request.GET, parameter
        self.step, self.first = (size, 1) if parameter == "page" else (1, 0)
        start = max(number_in(self.query, parameter) - self.first, 0) * self.step
        self.portion = Portion(start, size)

    def showing(self, page: Page[Any], **more: Any) -> dict[str, Any]:
        """What parts/pager.html needs, and any more context."""
        return more | {
            "page": page,
            "previous_page": page.start and self._address(page.previous or 0),
            "next_page": page.next and self._address(page.next),
        }

    def address_of(self, row: int) -> str:
        """Of the page that has the row with so many before it."""
        return self._address(row // self.portion.size * self.portion.size)

    def _address(self, start: int) -> str:
        query = self.query.copy()
        query[self.parameter] = str(start // self.step + self.first)
        return f"?{query.urlencode()}"
