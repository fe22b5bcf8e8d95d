"""An import's proposals, decided together."""

from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.actions.accept import accept_together
from memory.actions.refuse import refuse
from memory.gate.assessment import Assessment, assess_rules
from memory.ledger.replay import require_intact
from memory.ledger.snapshot import snapshot
from memory.models import Batch, Proposal, Status
from memory.permissions import Caller, Deciders, Right
from review.pages.proposals.review import DECISIONS
from review.pages.queue import Place
from review.web.access import project_page
from review.web.forms import Form, Numbers, Text, counted, posted, render_form

PAGE = 200


class BatchForm(Form):
    decision = forms.ChoiceField(choices=DECISIONS, widget=forms.HiddenInput)
    proposals = Numbers(required=True, error_messages={"required": "Tick at least one proposal."})
    note = Text()


class Line(NamedTuple):
    proposal: Proposal
    assessment: Assessment
    is_ticked: bool


@project_page()
def batch(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    found = Batch.objects.select_related("author__person").find(caller.project, number)
    proposals = Proposal.objects.filter(batch=found)
    waiting = proposals.filter(status=Status.PENDING).select_related("author")
    form = BatchForm(posted(request))
    if form.is_bound:
        caller.require(Right.WRITE)
    if form.is_valid():
        place = Place(request, ("batch", found.pk))
        with form.showing_refusals():
            messages.success(request, _decide(request, caller, form))
            return redirect(request.path if waiting.exists() else place.onward())
    ticked = form.cleaned_data.get("proposals", []) if form.is_bound else None
    with snapshot():
        page = Paginator(waiting.order_by("pk"), PAGE).get_page(request.GET.get("page"))
        require_intact(caller.project, list(page))
        lines = [
            Line(each, now, now.is_routine if ticked is None else each.number in ticked)
            for each in page
            for now in [assess_rules(caller.project, each)]
        ]
    context = {
        "batch": found,
        "page": page,
        "lines": lines,
        "tally": proposals.values_list("status").annotate(Count("pk")).order_by("status"),
        "objection": Deciders(caller.project).objection(caller, page[0]) if lines else None,
    }
    return render_form(request, "proposals/batch.html", form, context)


def _decide(request: HttpRequest, caller: Caller, form: BatchForm) -> str:
    numbers, note = form.cleaned_data["proposals"], form.cleaned_data["note"]
    if form.cleaned_data["decision"] == "refuse":
        refuse(caller, numbers, note)
        return f"{counted(len(numbers), 'proposal')} refused."
    seen = {number: request.POST.get(f"seen-{number}", "") for number in numbers}
    return f"{counted(accept_together(caller, seen, note), 'proposal')} accepted."
