from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from memory.history.reversals import reversed_decisions
from memory.permissions import Caller
from memory.recall.release import reading
from review.pages.access import project_page
from review.pages.audit.filters import PeriodForm
from review.pages.audit.paging import Pager
from review.pages.forms import render_form


@project_page()
@require_safe
def reversals(request: HttpRequest, caller: Caller) -> HttpResponse:
    form, pager = PeriodForm(request.GET), Pager.of(request, 20)
    context: dict[str, Any] = {"pager": pager}
    if form.is_valid():
        with reading(caller) as release:
            found = reversed_decisions(release, *form.period, limit=pager.size, offset=pager.offset)
            context |= {"lineages": found.lineages, "altered": release.altered}
        pager.has_next = found.more
    return render_form(request, "audit/reversals.html", form, context)
