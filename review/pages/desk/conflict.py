"""Reporting a conflict, and ruling on one side by side."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from memory.actions.report_conflict import report_conflict
from memory.actions.resolve_conflict import resolve_conflict
from memory.limits import LIMITS
from memory.permissions import Caller, Right
from memory.reads.deciding import ConflictReview, conflict_review
from memory.reads.reading import reading
from review.pages.desk.frame import Action, Bar, desk_page, placed_as, withheld
from review.web.access import project_page
from review.web.forms import Form, FreeText, Numbers, done, numbers_in, posted, render_form

place = placed_as("conflict")


class ReportForm(Form):
    entries = Numbers(required=True, widget=forms.TextInput, label="Numbers of the entries")
    reason = FreeText(required=True, rows=2, label="Why can they not all be right?")


class RulingForm(Form):
    # The side to keep, or 0 for all of them.
    keep = forms.IntegerField(
        widget=forms.HiddenInput, error_messages={"required": "Choose a ruling."}
    )
    seen = Numbers()
    note = FreeText(required=True, label="Why")


@project_page(Right.WRITE)
def report(request: HttpRequest, caller: Caller) -> HttpResponse:
    numbers = numbers_in(request.GET, "entries")[: LIMITS.links]
    form = ReportForm(posted(request), initial={"entries": numbers})
    if form.is_valid():
        with form.showing_refusals():
            reported = report_conflict(caller, **form.cleaned_data)
            outcome = "The sides are served together until a lead rules."
            return done(request, outcome, "conflict", caller.project.slug, reported.number)
    with reading(caller) as read:
        sides = read.archived(numbers)
    return render_form(request, "queue/report_conflict.html", form, {"sides": sides})


@desk_page(place, to_post=Right.DECIDE)
def conflict(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    with reading(caller) as read:
        found = conflict_review(read, number)
    form = RulingForm(posted(request), initial=_seconding(caller, found))
    if len(found.sides) < len(found.conflict.entries):
        return withheld(request, caller, form, {"altered": read.withheld})
    if form.is_valid():
        here, given = place(request, caller, number), form.cleaned_data
        with form.showing_refusals():
            settled = resolve_conflict(
                caller, number, keep=given["keep"] or None, note=given["note"], seen=given["seen"]
            )
            waits = "Your ruling waits for another lead to second it."
            outcome = f"Conflict {number} is settled." if settled else waits
            return done(request, outcome, here.onward())
    bar = Bar([Action("a", "Settle", needs="id_note")], "Why. Readers will see it")
    context = found._asdict() | {
        "sides": [(side, found.fallout.get(side.number)) for side in found.sides],
        "retired": [] if found.conflict.all_stand else [s for s in found.sides if not s.is_current],
        "subject": found.sides[0].subject,
        "keep": form.cleaned_data.get("keep") if form.is_bound else form.initial.get("keep"),
        "bar": bar if found.conflict.is_open and caller.may(Right.DECIDE) else None,
        "altered": read.withheld,
    }
    return render_form(request, "desk/conflict.html", form, context)


def _seconding(caller: Caller, found: ConflictReview) -> dict[str, Any]:
    """The form begins as another lead's ruling, if there is just one, so that one key agrees."""
    match [ruling for ruling in found.rulings if ruling.author_id != caller.actor.pk]:
        case [ruling]:
            return {"keep": 0 if ruling.kept[1:] else ruling.kept[0], "note": ruling.note}
    return {}
