from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from memory.permissions import Caller
from memory.reads.history.reversals import reversed_decisions
from memory.reads.reading import reading
from review.pages.audit.filters import PeriodForm
from review.web.access import project_page
from review.web.forms import render_form
from review.web.paging import Pager


@project_page()
@require_safe
def reversals(request: HttpRequest, caller: Caller) -> HttpResponse:
    form, pager = PeriodForm(request.GET), Pager(request, "offset", 20)
    context: dict[str, Any] = {}
    if form.is_valid():
        with reading(caller) as read:
            found = reversed_decisions(read, *form.period, portion=pager.portion)
        context = {"lineages": found, "altered": read.withheld} | pager.showing(found)
    return render_form(request, "audit/reversals.html", form, context)
