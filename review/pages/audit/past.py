"""The record on any day, and what changed between two."""

import datetime

from django.http import HttpRequest, QueryDict

from memory.reads.history import past
from memory.reads.history.archived import approximate
from memory.reads.reading import Read
from review.pages.audit.filters import Day, PeriodForm
from review.web.access import Context, read_page
from review.web.forms import Form, FreeText
from review.web.paging import Pager

USUAL_PERIOD = datetime.timedelta(days=30)


class AsOfForm(Form):
    date = Day("At the end of")
    q = FreeText(label="Search", placeholder="Words in the statement")


@read_page("audit/as_of.html")
def as_of(request: HttpRequest, read: Read) -> Context:
    today = read.project.today()
    form, pager = AsOfForm(_with_defaults(request.GET, {"date": today})), Pager(request, "offset")
    if form.is_valid():
        with form.showing_refusals():
            day = form.cleaned_data["date"]
            stood = past.as_of(read, day, form.cleaned_data["q"], pager.portion)
            context = pager.showing(stood.entries, form=form, today=today, date=day, standing=stood)
            return context | {"approximate": approximate(read.project, form.cleaned_data["q"])}
    return {"form": form, "today": today}


@read_page("audit/changes.html")
def changes(request: HttpRequest, read: Read) -> Context:
    form, pager = whole_period(request.GET, read.project.today()), Pager(request, "offset")
    if not form.is_valid():
        return {"form": form}
    first, last = form.cleaned_data["from"], form.cleaned_data["to"]
    found, eve = past.between(read, first, last, pager.portion), first - datetime.timedelta(days=1)
    return pager.showing(found, form=form, differences=found, eve=eve, first=first, last=last)


def whole_period(given: QueryDict, today: datetime.date) -> PeriodForm:
    """With no end it ends today, and with no start it is the usual length."""
    form = PeriodForm(given)
    if not form.is_valid():
        return form
    last = form.period[1] or today
    return PeriodForm(_with_defaults(given, {"from": last - USUAL_PERIOD, "to": last}))


def _with_defaults(given: QueryDict, days: dict[str, datetime.date]) -> QueryDict:
    filled = given.copy()
    for name, day in days.items():
        if not str(given.get(name, "")).strip():
            filled[name] = day.isoformat()
    return filled
