"""The record on any day, and what changed between two."""

import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.views.decorators.http import require_safe

from memory.permissions import Caller
from memory.reads.history import past
from memory.reads.reading import reading
from review.pages.audit.filters import Day, PeriodForm
from review.web.access import project_page
from review.web.forms import Form, Text, render_form
from review.web.paging import Pager

USUAL_PERIOD = datetime.timedelta(days=30)


class AsOfForm(Form):
    date = Day("At the end of")
    q = Text(label="Search", placeholder="Words in the statement")


@project_page()
@require_safe
def as_of(request: HttpRequest, caller: Caller) -> HttpResponse:
    today = caller.project.today()
    form, pager = AsOfForm(_with_defaults(request.GET, {"date": today})), Pager(request, "offset")
    context: dict[str, Any] = {"today": today}
    if form.is_valid():
        day, q = form.cleaned_data["date"], form.cleaned_data["q"]
        with form.showing_refusals(), reading(caller) as read:
            standing = past.as_of(read, day, q, pager.portion)
            context |= {"date": day, "standing": standing, "altered": read.withheld}
            context |= pager.showing(standing.entries)
    return render_form(request, "audit/as_of.html", form, context)


@project_page()
@require_safe
def changes(request: HttpRequest, caller: Caller) -> HttpResponse:
    form, pager = _whole_period(request.GET, caller.project.today()), Pager(request, "offset")
    context: dict[str, Any] = {}
    if form.is_valid():
        first, last = form.cleaned_data["from"], form.cleaned_data["to"]
        with reading(caller) as read:
            found = past.between(read, first, last, pager.portion)
            context |= {"differences": found, "altered": read.withheld}
        context |= {"eve": first - datetime.timedelta(days=1), "last": last} | pager.showing(found)
    return render_form(request, "audit/changes.html", form, context)


def _whole_period(given: QueryDict, today: datetime.date) -> PeriodForm:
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
