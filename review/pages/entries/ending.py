"""Retracting an entry, and declaring that what ends it has happened."""

from django.http import HttpRequest, HttpResponse

from memory.actions.declare_ending import declare_ending, ending_with, why_undeclarable
from memory.actions.propose import propose
from memory.errors import WrongState
from memory.models import ProposalKind
from memory.models.content import Content
from memory.permissions import Caller, Right
from memory.reads.entries import get_entry
from memory.reads.reading import reading
from memory.text.plurals import counted
from review.pages.entries.writing import filed
from review.web.access import project_page
from review.web.forms import Form, FreeText, Numbers, done, number_in, posted, render_form

LISTED = 500


class RetractForm(Form):
    reason = FreeText(required=True, rows=2, label="Why should we stop saying it?")


class EndingForm(Form):
    entries = Numbers(required=True, error_messages={"required": "Tick at least one entry."})
    reason = FreeText(required=True, label="What happened?")


@project_page(Right.WRITE)
def retract(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    entry = get_entry(caller, number)
    check = number_in(request.GET, "check") or None
    form = RetractForm(posted(request), initial={"reason": "its source is gone" if check else ""})
    if form.is_valid():
        with form.showing_refusals():
            reason = form.cleaned_data["reason"]
            result = propose(
                caller, ProposalKind.RETRACT, replaces=[number], reason=reason, check=check
            )
            return filed(request, caller, result)
    return render_form(request, "entries/retract.html", form, {"entry": entry})


@project_page(Right.WRITE)
def declare(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    with reading(caller) as read:
        entry = read.get(number)
        ending = Content.of(entry).ends
        if objection := why_undeclarable(ending):
            raise WrongState(objection)
        numbers = ending_with(caller.project, ending).values_list("number", flat=True)
        entries = read.archived(numbers[:LISTED])
        unlisted = numbers[LISTED:].count()
    form = EndingForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            given = form.cleaned_data
            declared = declare_ending(caller, ending, given["reason"], only=given["entries"])
            if declared.proposals:
                outcome = "The ending waits in the queue for a lead to accept."
            else:
                outcome = f"{counted(len(declared.expired), 'entry', 'entries')} expired."
            return done(request, outcome, "entry", caller.project.slug, number)
    ticked = form.cleaned_data.get("entries", []) if form.is_bound else [e.number for e in entries]
    context = {"entry": entry, "entries": entries, "ticked": ticked, "unlisted": unlisted}
    return render_form(request, "entries/declare.html", form, context)
