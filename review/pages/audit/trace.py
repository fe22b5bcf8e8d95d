from django.http import HttpRequest

from memory.permissions import kept_since
from memory.reads.history import trace as tracing
from memory.reads.history.receipts import marks_on
from memory.reads.reading import Read
from review.web.access import Context, read_page
from review.web.paging import Pager


@read_page("audit/trace.html")
def trace(request: HttpRequest, read: Read, number: int) -> Context:
    found, pager = tracing.trace(read, number), Pager(request, "offset")
    context = {"trace": found, "entry": found.entry, "kept_since": kept_since()}
    if not found.window:
        return context
    page = pager.portion.of(tracing.reads_in(read, found.entry, found.window))
    return context | pager.showing(page, reads=[(each, marks_on(each, number)) for each in page])
