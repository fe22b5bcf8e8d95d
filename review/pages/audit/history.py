"""Who stopped saying what, and when."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from memory.models import State
from memory.permissions import Caller
from memory.reads.history import archived
from memory.reads.reading import reading
from review.pages.audit.filters import OneOf, PeriodForm
from review.pages.audit.paging import Pager
from review.web.access import project_page
from review.web.forms import Text, render_form

PAGE_SIZE = 25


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
    form, pager = HistoryForm(request.GET), Pager.of(request, PAGE_SIZE)
    context: dict[str, Any] = {"pager": pager, "names": archived.names(caller.project)}
    if form.is_valid():
        with form.showing_refusals(), reading(caller) as read:
            lines = archived.lines_in(read, form.filters, limit=pager.size, offset=pager.offset)
            context["changes"] = archived.with_replacements(read, lines.entries)
            context["altered"] = read.altered
            pager.has_next = lines.next is not None
    return render_form(request, "audit/history.html", form, context)
