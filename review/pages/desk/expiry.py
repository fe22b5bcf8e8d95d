"""An entry whose ending date is near: extend it, or let it lapse."""

from django import forms
from django.http import HttpRequest, HttpResponse

from memory.actions.expiry import extend, extends_at_once, let_lapse
from memory.actions.propose import Filed
from memory.models import Entry
from memory.permissions import Caller, Right
from memory.reads.doubts import expiry_review, usual_extension
from memory.reads.reading import reading
from review.pages.desk.frame import Action, Bar, desk_page, placed_as
from review.web.forms import Form, FreeText, done, posted, render_form

place = placed_as("entry")


class ExpiryForm(Form):
    decision = forms.ChoiceField(choices={"extend": "", "lapse": ""}, widget=forms.HiddenInput)
    until = forms.DateField(
        required=False,
        label="Extend it until",
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date", "data-key": "e"}, "%Y-%m-%d"),
        error_messages={"invalid": "Write the date as YYYY-MM-DD."},
    )
    note = FreeText()
    # Nobody had let it lapse when the page was shown.
    was_undecided = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        is_dated = self.cleaned_data.get("until") or "until" in self.errors
        if self.cleaned_data.get("decision") == "extend" and not is_dated:
            self.add_error("until", "Choose the new date.")


@desk_page(place, to_post=Right.WRITE)
def expiry(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = ExpiryForm(posted(request))
    if form.is_valid():
        here = place(request, caller, number)
        with form.showing_refusals():
            return done(request, _decide(caller, number, form), here.onward())
    with reading(caller) as read:
        found = expiry_review(read, number)
    assert found.entry.ends_on
    form.initial["until"] = usual_extension(found.entry.ends_on)
    context = found._asdict() | {
        "days_left": (found.entry.ends_on - caller.project.today()).days,
        "bar": _bar(caller, found.entry),
        "altered": read.withheld,
    }
    return render_form(request, "desk/expiry.html", form, context)


def _bar(caller: Caller, entry: Entry) -> Bar | None:
    if not (entry.is_current and caller.may(Right.WRITE)):
        return None
    label = "Extend" if extends_at_once(caller) else "Propose to extend"
    actions = [Action("a", label, "extend", is_disabled=entry.is_suspended)]
    if caller.may(Right.DECIDE) and not entry.let_lapse_by_id:
        actions.append(Action("r", "Let it lapse", "lapse"))
    return Bar(actions, "Why it still holds")


def _decide(caller: Caller, number: int, form: ExpiryForm) -> str:
    given, it = form.cleaned_data, f"Entry {number} in {caller.project}"
    if given["decision"] == "lapse":
        return f"{it} is served until {let_lapse(caller, number).ends_on}, and then lapses."
    saw_lapsing = not given["was_undecided"]
    extended = extend(caller, number, given["until"], given["note"], saw_lapsing=saw_lapsing)
    if isinstance(extended, Filed):
        return f"{it} is extended once proposal {extended.proposal.number} is accepted."
    return f"{it} now runs until {extended.ends_on}, as entry {extended.number}."
