"""The proposals of an import or of a scan, decided together."""

from typing import NamedTuple

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memory.actions.accept import accept_together
from memory.actions.refuse import refuse
from memory.errors import Unheard
from memory.models import Batch
from memory.permissions import Caller, Right
from memory.reads.batches import BatchReview, Line, batch_review, has_proposals
from memory.reads.reading import reading
from memory.text.plurals import counted
from review.pages.desk.choices import Asked, asked_about, choices_in
from review.pages.desk.frame import Action, Bar, desk_page, placed_as
from review.pages.desk.proposal import DECISIONS
from review.pages.queue import Finding, QueuePlace
from review.web.forms import FreeText, Numbers, ThreadedForm, done, posted, render_form
from review.web.paging import Pager

place = placed_as("batch")


class BatchForm(ThreadedForm):
    decision = forms.ChoiceField(choices=DECISIONS, widget=forms.HiddenInput)
    proposals = Numbers(required=True, error_messages={"required": "Tick at least one proposal."})
    keeping_old = Numbers()
    note = FreeText()


class Row(NamedTuple):
    line: Line
    is_ticked: bool
    asked: list[Asked]
    can_keep_old: bool
    keeps_old: bool


@desk_page(place, to_post=Right.WRITE)
def batch(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = BatchForm(posted(request))
    if form.is_valid():
        decided = Batch.objects.find(caller.project, number)
        here = QueuePlace(request, ("batch", decided.pk), Finding(decided))
        with form.showing_refusals():
            outcome = _decide(request, caller, form)
            remain = has_proposals(decided)
            return done(request, outcome, request.get_full_path() if remain else here.onward())
    pager = Pager(request, "page", 200)
    with reading(caller) as read:
        found = batch_review(read, number, pager.portion)
    objections = [line.objection for line in found.lines]
    context = found._asdict() | {
        "files": [(file, [_row(caller, form, x) for x in lines]) for file, lines in found.files],
        "bar": _bar(caller, found),
        "objection": objections[0] if objections and all(objections) else None,
        "altered": read.withheld,
    }
    return render_form(request, "desk/batch.html", form, context | pager.showing(found.lines))


def _row(caller: Caller, form: BatchForm, line: Line) -> Row:
    number, leads = line.proposal.number, caller.may(Right.DECIDE) and not line.objection
    given = form.cleaned_data if form.is_bound else None
    is_ticked = number in given.get("proposals", []) if given else line.is_routine
    is_outdated = form.is_stale or isinstance(form.refusal, Unheard)
    return Row(
        line,
        is_ticked=is_ticked and not (is_outdated and line.thread),
        asked=asked_about(line.consequences.affected, number, form, may_choose=leads),
        can_keep_old=leads and line.assessment.is_unrelated,
        keeps_old=bool(given and number in given.get("keeping_old", [])),
    )


def _bar(caller: Caller, found: BatchReview) -> Bar | None:
    def opening(label: str, page: str, number: int) -> Action:
        return Action("a", label, href=reverse(page, args=[caller.project.slug, number]))

    if decidable := [line for line in found.lines if not line.objection]:
        accepting = Action("a", "Accept ticked", "accept")
        if not any(line.assessment.is_routine for line in decidable):
            accepting = opening("Review them one by one", "proposal", decidable[0].proposal.number)
        refusing = Action("r", "Refuse ticked", "refuse", needs="id_note")
        return Bar([accepting, refusing], "Needed to refuse")
    if found.unanswered and caller.may(Right.WRITE):
        numbers = [entry.number for entry, _ in found.unanswered]
        first = min(numbers, key=found.questioned.__contains__)
        return Bar([opening("Go through them", "divergence", first)])
    return None


def _decide(request: HttpRequest, caller: Caller, form: BatchForm) -> str:
    numbers, note = form.cleaned_data["proposals"], form.cleaned_data["note"]
    last_comment = form.cleaned_data["last_comment"]
    if form.cleaned_data["decision"] == "refuse":
        refuse(caller, numbers, note, last_comment=last_comment)
        return f"{counted(len(numbers), 'proposal')} refused."
    accepted = accept_together(
        caller,
        {number: request.POST.get(f"seen-{number}", "") for number in numbers},
        note,
        choices={number: choices_in(request.POST, number) for number in numbers},
        keeping_old=form.cleaned_data["keeping_old"],
        last_comment=last_comment,
    )
    return f"{counted(accepted, 'proposal')} accepted."
