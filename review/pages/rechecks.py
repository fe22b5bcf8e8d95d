"""The entries that one change suspended, beside that change."""

from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.actions.recheck import confirm, retract_suspended
from memory.gate.undeclared import suggested_rewrite
from memory.models import Entry
from memory.permissions import Caller, Right
from memory.reads.reading import reading
from memory.text.loss import removed_values
from review.pages.queue import Place
from review.web.access import project_page
from review.web.forms import Form, Numbers, Text, counted, posted, render_form

PAGE = 200


class RecheckForm(Form):
    aliases = {"reason": "note"}

    decision = forms.ChoiceField(choices={"confirm": "", "retract": ""}, widget=forms.HiddenInput)
    entries = Numbers()
    note = Text()


class Line(NamedTuple):
    entry: Entry
    suggestion: str | None
    is_direct: bool


@project_page()
def recheck(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    suspended = Entry.objects.filter(project=caller.project, suspended_by=number).order_by("number")
    with reading(caller) as read:
        cause = read.get(number)
        page = Paginator(suspended.values_list("number", flat=True), PAGE).get_page(
            request.GET.get("page")
        )
        entries = read.load(page).values()
    form = RecheckForm(posted(request))
    if form.is_bound:
        caller.require(Right.DECIDE)
    if form.is_valid():
        place = Place(request, ("cause", cause.pk))
        with form.showing_refusals():
            messages.success(request, _decide(caller, form))
            return redirect(request.path if suspended.exists() else place.onward())
    values = [
        v
        for successor in cause.successors
        for v in removed_values(cause.statement, successor.statement)
    ]
    lines = [Line(e, suggested_rewrite(e.statement, values), number in e.premises) for e in entries]
    return render_form(
        request, "queue/recheck.html", form, {"cause": cause, "page": page, "lines": lines}
    )


def _decide(caller: Caller, form: RecheckForm) -> str:
    numbers, note = form.cleaned_data["entries"], form.cleaned_data["note"]
    entries = counted(len(numbers), "entry", "entries")
    if form.cleaned_data["decision"] == "confirm":
        confirm(caller, numbers, note)
        return f"{entries} confirmed, and served again."
    if retract_suspended(caller, numbers, note):
        return f"The retraction of {entries} waits for another lead."
    return f"{entries} retracted."
