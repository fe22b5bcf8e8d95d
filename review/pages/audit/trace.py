from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.history import trace as tracing
from memory.history.receipts import marks_on
from memory.permissions import Caller
from memory.recall.receipts import kept_since
from memory.recall.release import reading
from review.pages.access import project_page
from review.pages.audit.paging import Pager


@project_page()
@require_safe
def trace(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    pager = Pager.of(request)
    context: dict[str, Any] = {"pager": pager, "kept_since": kept_since()}
    with reading(caller) as release:
        found = tracing.trace(release, number)
        if found.window:
            reads = pager.take(tracing.reads_in(release, found.entry, found.window))
            context["reads"] = [(receipt, marks_on(receipt, number)) for receipt in reads]
    context |= {"trace": found, "entry": found.entry, "altered": release.altered}
    return render(request, "audit/trace.html", context)
