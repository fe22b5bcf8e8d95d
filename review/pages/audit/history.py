"""Who stopped saying what, and when."""

from django.http import HttpRequest

from memory.models import State
from memory.reads.history import archived
from memory.reads.reading import Read
from review.pages.audit.filters import OneOf, PeriodForm
from review.web.access import Context, read_page
from review.web.forms import FreeText
from review.web.paging import Pager


class HistoryForm(PeriodForm):
    q = FreeText(label="Search", placeholder="Old words, new words or the reason")
    person = FreeText(label="Person", placeholder="Anyone")
    how = OneOf("How it ended", [pair for pair in State.choices if pair[0] != State.CURRENT])
    person.widget.attrs["list"] = "names"

    @property
    def filters(self) -> archived.HistoryFilters:
        given = self.cleaned_data
        return archived.HistoryFilters(
            given["q"], given["person"].strip(), *self.period, given["how"]
        )


@read_page("audit/history.html")
def history(request: HttpRequest, read: Read) -> Context:
    form, pager = HistoryForm(request.GET), Pager(request, "offset", 25)
    context: Context = {"form": form, "names": archived.names(read.project)}
    if form.is_valid():
        with form.showing_refusals():
            page = archived.lines_in(read, form.filters, pager.portion)
            context["approximate"] = archived.approximate(read.project, form.filters.q)
            return context | pager.showing(page, changes=archived.with_replacements(read, page))
    return context
