from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.permissions import Caller, kept_since
from memory.reads.history import trace as tracing
from memory.reads.history.receipts import marks_on
from memory.reads.reading import reading
from review.web.access import project_page
from review.web.paging import Pager


@project_page()
@require_safe
def trace(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    pager = Pager(request, "offset")
    context: dict[str, Any] = {"kept_since": kept_since()}
    with reading(caller) as read:
        found = tracing.trace(read, number)
        if found.window:
            reads = pager.portion.of(tracing.reads_in(read, found.entry, found.window))
            context["reads"] = [(receipt, marks_on(receipt, number)) for receipt in reads]
            context |= pager.showing(reads)
    context |= {"trace": found, "entry": found.entry, "altered": read.withheld}
    return render(request, "audit/trace.html", context)
