"""The review page: all that a lead needs to decide a proposal, on one screen."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from memory.actions.accept import accept
from memory.actions.refuse import refuse
from memory.actions.withdraw import can_withdraw, withdraw
from memory.models import Proposal, Status
from memory.models.content import Edit
from memory.permissions import Caller, Deciders, Right
from memory.reads.dossier import Dossier, gather
from memory.reads.proposals import own_proposals
from review.pages.desk.choices import asked_about, choices_in
from review.pages.desk.frame import Action, Bar, Editor, desk_page, typed_edit, withheld
from review.pages.queue import QueuePlace
from review.web.access import project_button, project_page
from review.web.context import chrome_of
from review.web.forms import FreeText, Numbers, ThreadedForm, done, posted, render_form
from review.web.paging import Pager

DECISIONS = {"accept": "Accept", "refuse": "Refuse"}


class DecisionForm(ThreadedForm):
    decision = forms.ChoiceField(choices=DECISIONS, widget=forms.HiddenInput)
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    note = FreeText()
    statement = FreeText(rows=3)
    keeps_old = forms.BooleanField(required=False)
    acknowledge = forms.BooleanField(required=False)
    entry_is_right = forms.BooleanField(required=False)
    # The page posts these as choices. A script may still list them.
    confirm = Numbers()
    suspend = Numbers()

    @property
    def edit(self) -> Edit:
        return Edit(self.data.get("statement"), bool(self["keeps_old"].value()))


def place(request: HttpRequest, caller: Caller, number: int) -> QueuePlace:
    return QueuePlace.of_proposal(request, Proposal.objects.find(caller.project, number))


@desk_page(place, to_post=Right.WRITE)
def review(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = DecisionForm(posted(request))
    if form.is_valid():
        here = place(request, caller, number)
        with form.showing_refusals():
            return done(request, _decide(request, caller, number, form), here.onward())
    dossier = gather(caller, number, form.edit)
    proposal = dossier.proposal
    context = {"dossier": dossier, "altered": dossier.withheld, "proposal": proposal}
    if dossier.altered_olds:
        return withheld(request, caller, form, context)
    objection = Deciders(caller.project).objection(caller, proposal)
    is_deciding = proposal.is_pending and not objection
    leads = is_deciding and caller.may(Right.DECIDE)
    context |= {
        "assessment": dossier.assessment,
        "last_comment": dossier.last_comment,
        "asked": asked_about(dossier.consequences.affected, number, form, may_choose=leads),
        "bar": _bar(caller, dossier, can_edit=leads) if is_deciding else None,
        "objection": objection if proposal.is_pending else None,
        "editor": _editor(request, caller, dossier) if leads and proposal.has_statement else None,
        "typed_edit": typed_edit(request),
        "revise_at": _revise_at(caller, proposal),
        "can_keep_old": leads and dossier.asked and dossier.asked.is_unrelated,
        "can_dismiss": leads and dossier.is_contradicted,
        "can_withdraw": can_withdraw(caller, proposal),
        "is_own": proposal.author_id == caller.actor.pk,
    }
    return render_form(request, "desk/proposal.html", form, context)


def _editor(request: HttpRequest, caller: Caller, dossier: Dossier) -> Editor:
    assert dossier.asked
    proposed = dossier.asked.proposal.statement
    help = "History will show your edit, and the author is told."
    if caller.needs_seconding:
        help = "Another lead decides your edit, and what it affects. The original leaves the queue."
    return Editor(proposed, proposed, request.POST.get("statement"), "Edit the wording", help)


def _revise_at(caller: Caller, proposal: Proposal) -> str | None:
    """The form on which all of it can be changed. An outdated one is refiled from its outcome."""
    is_over = proposal.status in (Status.ACCEPTED, Status.OUTDATED)
    if is_over or not (proposal.statement and caller.may(Right.WRITE)):
        return None
    query = {"entries": proposal.replaces, "revises": proposal.number}
    page = "merge" if proposal.replaces else "entry_new"
    return reverse(page, args=[caller.project.slug], query=query)


def _bar(caller: Caller, dossier: Dossier, *, can_edit: bool) -> Bar:
    assert dossier.assessment
    revives, is_blocked = dossier.assessment.revives, bool(dossier.assessment.obstacle)
    accepting = Action(
        "a",
        "Accept",
        "accept",
        needs="id_note" if revives else "",
        if_edited="Send the edit to another lead" if caller.needs_seconding else "Accept the edit",
        # Other words may be all that it takes.
        is_disabled=is_blocked and not (can_edit and dossier.proposal.has_statement),
    )
    note = "Why it holds again, or why you refuse" if revives else "Needed to refuse"
    return Bar([accepting, Action("r", "Refuse", "refuse", needs="id_note")], note)


def _decide(request: HttpRequest, caller: Caller, number: int, form: DecisionForm) -> str:
    given, it = form.cleaned_data, f"Proposal {number} in {caller.project}"
    if given["decision"] == "refuse":
        refuse(
            caller,
            [number],
            given["note"],
            entry_is_right=given["entry_is_right"],
            last_comment=given["last_comment"],
        )
        return f"{it} is refused."
    choices = choices_in(request.POST, number)
    result = accept(
        caller,
        number,
        seen=given["seen"],
        note=given["note"],
        acknowledged=given["acknowledge"],
        confirm={*choices.confirm, *given["confirm"]},
        suspend={*choices.suspend, *given["suspend"]},
        rewrite=choices.rewrite,
        edit=form.edit,
        last_comment=given["last_comment"],
    )
    if result.is_pending:
        theirs = " Your choices about other entries were not kept: they make those too."
        return (
            f"{it} gave way to your edit, proposal {result.number}. Another lead decides that."
            + theirs * any(choices)
        )
    created = f" Entry {result.entry.number} is now current." if result.entry else ""
    return f"{it} is accepted{' with your edit' * result.edited}.{created}"


@project_page()
def neighbour(request: HttpRequest, caller: Caller, number: int, step: int) -> HttpResponse:
    return redirect(place(request, caller, number).onward(step))


@project_button(Right.WRITE, on="proposal", numbered=True)
def withdraw_proposal(request: HttpRequest, caller: Caller, number: int) -> str:
    withdraw(caller, number)
    return f"Proposal {number} is withdrawn."


def mine(request: HttpRequest) -> HttpResponse:
    """What became of my proposals, and of my assistants'."""
    pager, status = Pager(request, "page"), request.GET.get("status")
    status = status if status in Status.values else None
    page = own_proposals(chrome_of(request).callers, status, pager.portion)
    context = {"status": status, "statuses": Status.values} | pager.showing(page)
    return render(request, "proposals/mine.html", context)
