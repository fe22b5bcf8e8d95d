"""The entries that one change suspended, beside that change."""

from collections.abc import Sequence

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memory.actions.recheck import confirm, retract_suspended, take_rewrites
from memory.permissions import Caller, Right
from memory.reads.deciding import Recheck, left_to_recheck, rechecks
from memory.reads.reading import reading
from memory.text.plurals import counted
from review.pages.desk.frame import Action, Bar, desk_page, placed_as
from review.web.forms import Form, FreeText, Numbers, done, posted, render_form
from review.web.paging import Pager

place = placed_as("cause")


class RecheckForm(Form):
    aliases = {"reason": "note"}

    decision = forms.ChoiceField(
        required=False,
        choices=dict.fromkeys(["confirm", "retract", "rewrite"], ""),
        widget=forms.HiddenInput,
    )
    entries = Numbers()
    # Those whose rewrites were shown, and the one whose own button was pressed.
    rewrites = Numbers()
    take = Numbers()
    note = FreeText()

    def clean(self) -> None:
        if not (self.cleaned_data.get("decision") or self.cleaned_data.get("take") or self.errors):
            self.add_error(None, "Choose what to do with them.")


@desk_page(place, to_post=Right.DECIDE)
def recheck(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = RecheckForm(posted(request))
    if form.is_valid():
        here = place(request, caller, number)
        with form.showing_refusals():
            outcome = _decide(request, caller, form)
            remain = left_to_recheck(caller, number)
            return done(request, outcome, request.get_full_path() if remain else here.onward())
    pager = Pager(request, "page", 200)
    with reading(caller) as read:
        cause = read.get(number)
        lines = rechecks(read, cause, pager.portion)
    routine = [line.entry.number for line in lines if line.is_routine]
    ticked = form.cleaned_data.get("entries", []) if form.is_bound else routine
    context = {
        "cause": cause,
        "lines": lines,
        "ticked": [] if form.is_stale else ticked,
        "bar": _bar(caller, lines) if lines and caller.may(Right.DECIDE) else None,
        "altered": read.withheld,
    }
    return render_form(request, "desk/recheck.html", form, context | pager.showing(lines))


def _bar(caller: Caller, lines: Sequence[Recheck]) -> Bar:
    actions = [Action("a", "Confirm ticked", "confirm")]
    if suggested := sum(line.can_take_rewrite for line in lines):
        verb = "Take" if caller.acts_directly else "Propose"
        actions.append(Action("w", f"{verb} {counted(suggested, 'rewrite')}", "rewrite"))
    for proposal in [p for line in lines for p in line.fallout.corrections][:1]:
        address = reverse("proposal", args=[caller.project.slug, proposal.number])
        actions.append(Action("o", f"Open proposal {proposal.number}", href=address))
    retracting = Action("r", "Retract ticked", "retract", needs="id_note")
    return Bar([*actions, retracting], "Needed to retract")


def _decide(request: HttpRequest, caller: Caller, form: RecheckForm) -> str:
    given, note = form.cleaned_data, form.cleaned_data["note"]
    decision = "rewrite" if given["take"] else given["decision"]
    numbers = given["take"] or given["rewrites" if decision == "rewrite" else "entries"]
    seen = {number: request.POST.get(f"seen-{number}", "") for number in numbers}
    entries = counted(len(numbers), "entry", "entries")
    if decision == "confirm":
        confirm(caller, seen, note)
        return f"{entries} confirmed, and served again."
    if decision == "rewrite":
        if waiting := take_rewrites(caller, seen, note):
            return f"{counted(len(waiting), 'rewrite')} proposed, and left in the queue."
        return f"{entries} rewritten, and served again."
    if retract_suspended(caller, numbers, note):
        return f"The retraction of {entries} waits for another lead."
    return f"{entries} retracted."
