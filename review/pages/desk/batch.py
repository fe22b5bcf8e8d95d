"""The proposals of an import or of a scan, decided together."""

from django import forms
from django.http import HttpRequest, HttpResponse

from memory.actions.accept import accept_together
from memory.actions.refuse import refuse
from memory.models import Batch
from memory.permissions import Caller, Deciders, Right
from memory.reads.claims import findings_of, has_waiting
from memory.reads.deciding import batch_review
from memory.reads.reading import reading
from memory.text.plurals import counted
from review.pages.desk.proposal import DECISIONS
from review.pages.queue import QueuePlace
from review.web.access import project_page
from review.web.forms import Form, FreeText, Numbers, done, posted, render_form
from review.web.paging import Pager


class BatchForm(Form):
    decision = forms.ChoiceField(choices=DECISIONS, widget=forms.HiddenInput)
    proposals = Numbers(required=True, error_messages={"required": "Tick at least one proposal."})
    note = FreeText()


@project_page(to_post=Right.WRITE)
def batch(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = BatchForm(posted(request))
    if form.is_valid():
        found = Batch.objects.find(caller.project, number)
        place = QueuePlace(request, ("batch", found.pk))
        with form.showing_refusals():
            outcome = _decide(request, caller, form)
            return done(request, outcome, request.path if has_waiting(found) else place.onward())
    ticked = form.cleaned_data.get("proposals", []) if form.is_bound else None
    pager = Pager(request, "page", 200)
    with reading(caller) as read:
        found, page, tally, echoes = batch_review(read, number, pager.portion)
        findings = findings_of(read, found)
    context = {
        "batch": found,
        "lines": [
            (
                now.proposal,
                now,
                now.is_routine if ticked is None else now.proposal.number in ticked,
                echoes.get(now.proposal.number),
                findings.about(now.proposal),
            )
            for now in page
        ],
        "findings": findings,
        "tally": tally,
        "objection": page and Deciders(caller.project).objection(caller, page[0].proposal),
        "altered": read.withheld,
    }
    return render_form(request, "desk/batch.html", form, context | pager.showing(page))


def _decide(request: HttpRequest, caller: Caller, form: BatchForm) -> str:
    numbers, note = form.cleaned_data["proposals"], form.cleaned_data["note"]
    if form.cleaned_data["decision"] == "refuse":
        refuse(caller, numbers, note)
        return f"{counted(len(numbers), 'proposal')} refused."
    seen = {number: request.POST.get(f"seen-{number}", "") for number in numbers}
    return f"{counted(accept_together(caller, seen, note), 'proposal')} accepted."
