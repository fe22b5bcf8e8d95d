"""Who stopped saying what, and when."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from memory.models import State
from memory.permissions import Caller
from memory.reads.history import archived
from memory.reads.reading import reading
from review.pages.audit.filters import OneOf, PeriodForm
from review.web.access import project_page
from review.web.forms import Text, render_form
from review.web.paging import Pager


class HistoryForm(PeriodForm):
    q = Text(label="Search", placeholder="Old words, new words or the reason")
    person = Text(label="Person", placeholder="Anyone")
    how = OneOf("How it ended", [pair for pair in State.choices if pair[0] != State.CURRENT])
    person.widget.attrs["list"] = "names"

    @property
    def filters(self) -> archived.HistoryFilters:
        given = self.cleaned_data
        return archived.HistoryFilters(
            given["q"], given["person"].strip(), *self.period, given["how"]
        )


@project_page()
@require_safe
def history(request: HttpRequest, caller: Caller) -> HttpResponse:
    form, pager = HistoryForm(request.GET), Pager(request, "offset", 25)
    context: dict[str, Any] = {"names": archived.names(caller.project)}
    if form.is_valid():
        with form.showing_refusals(), reading(caller) as read:
            page = archived.lines_in(read, form.filters, pager.portion)
            context["changes"] = archived.with_replacements(read, page)
            context |= pager.showing(page) | {"altered": read.withheld}
    return render_form(request, "audit/history.html", form, context)
