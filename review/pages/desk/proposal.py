"""The review page: all that a lead needs to decide, on one screen."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from memory.actions.accept import accept
from memory.actions.refuse import refuse
from memory.actions.withdraw import can_withdraw, withdraw
from memory.models import Proposal, Status
from memory.permissions import Caller, Deciders, Right
from memory.reads.dossier import gather
from memory.reads.proposals import own_proposals
from review.pages.queue import QueuePlace
from review.web.access import project_page, project_post
from review.web.context import chrome_of
from review.web.forms import Form, FreeText, Numbers, done, posted, render_form
from review.web.paging import Pager

DECISIONS = {"accept": "Accept", "refuse": "Refuse"}


class DecisionForm(Form):
    decision = forms.ChoiceField(choices=DECISIONS, widget=forms.HiddenInput)
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    note = FreeText()
    acknowledge = forms.BooleanField(required=False)
    entry_is_right = forms.BooleanField(required=False)
    confirm = Numbers()
    suspend = Numbers()


@project_page(to_post=Right.WRITE)
def review(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = DecisionForm(posted(request))
    if form.is_valid():
        place = QueuePlace.of_proposal(request, Proposal.objects.find(caller.project, number))
        with form.showing_refusals():
            return done(request, _decide(caller, number, form), place.onward())
    dossier = gather(caller, number)
    context = {
        "dossier": dossier,
        "altered": dossier.withheld,
        "proposal": dossier.proposal,
        "assessment": dossier.assessment,
        "objection": Deciders(caller.project).objection(caller, dossier.proposal),
        "can_withdraw": can_withdraw(caller, dossier.proposal),
        "is_own": dossier.proposal.author_id == caller.actor.pk,
    }
    page = "desk/withheld.html" if dossier.altered_olds else "desk/proposal.html"
    return render_form(request, page, form, context)


def _decide(caller: Caller, number: int, form: DecisionForm) -> str:
    given = form.cleaned_data
    if given["decision"] == "refuse":
        refuse(caller, [number], given["note"], entry_is_right=given["entry_is_right"])
        return f"Proposal {number} in {caller.project} is refused."
    entry = accept(
        caller,
        number,
        seen=given["seen"],
        note=given["note"],
        acknowledged=given["acknowledge"],
        confirm=given["confirm"],
        suspend=given["suspend"],
    ).entry
    created = f" Entry {entry.number} is now current." if entry else ""
    return f"Proposal {number} in {caller.project} is accepted.{created}"


@project_page()
def neighbour(request: HttpRequest, caller: Caller, number: int, step: int) -> HttpResponse:
    """Its own request, so that reading a proposal does not pay for ordering the whole queue."""
    return redirect(
        QueuePlace.of_proposal(request, Proposal.objects.find(caller.project, number)).onward(step)
    )


@project_post(Right.WRITE)
def withdraw_proposal(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    withdraw(caller, number)
    outcome = f"Proposal {number} is withdrawn."
    return done(request, outcome, "proposal", caller.project.slug, number)


def mine(request: HttpRequest) -> HttpResponse:
    """What became of my proposals, and of my assistants'."""
    pager, status = Pager(request, "page"), request.GET.get("status")
    status = status if status in Status.values else None
    page = own_proposals(chrome_of(request).callers, status, pager.portion)
    context = {"status": status, "statuses": Status.values} | pager.showing(page)
    return render(request, "proposals/mine.html", context)
