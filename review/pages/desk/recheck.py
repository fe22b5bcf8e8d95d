"""The entries that one change suspended, beside that change."""

from django import forms
from django.http import HttpRequest, HttpResponse

from memory.actions.recheck import confirm, retract_suspended
from memory.permissions import Caller, Right
from memory.reads.deciding import rechecks, suspended_by
from memory.reads.reading import reading
from memory.text.plurals import counted
from review.pages.queue import QueuePlace
from review.web.access import project_page
from review.web.forms import Form, FreeText, Numbers, done, posted, render_form
from review.web.paging import Pager


class RecheckForm(Form):
    aliases = {"reason": "note"}

    decision = forms.ChoiceField(choices={"confirm": "", "retract": ""}, widget=forms.HiddenInput)
    entries = Numbers()
    note = FreeText()


@project_page(to_post=Right.DECIDE)
def recheck(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    pager = Pager(request, "page", 200)
    with reading(caller) as read:
        cause = read.get(number)
        lines = rechecks(read, cause, pager.portion)
    form = RecheckForm(posted(request))
    if form.is_valid():
        place = QueuePlace(request, ("cause", cause.pk))
        with form.showing_refusals():
            outcome = _decide(request, caller, form)
            remain = suspended_by(caller.project, number).exists()
            return done(request, outcome, request.path if remain else place.onward())
    # After a refusal for what the lead had not seen, the boxes are theirs to tick again.
    is_stale = form.refusal and form.refusal.code == "changed_since_seen"
    only = [line.entry.number for line in lines if len(lines) == 1 and not line.answers]
    ticked = [] if is_stale else form.cleaned_data.get("entries", []) if form.is_bound else only
    context = {"cause": cause, "lines": lines, "ticked": ticked, "altered": read.withheld}
    return render_form(request, "desk/recheck.html", form, context | pager.showing(lines))


def _decide(request: HttpRequest, caller: Caller, form: RecheckForm) -> str:
    numbers, note = form.cleaned_data["entries"], form.cleaned_data["note"]
    entries = counted(len(numbers), "entry", "entries")
    if form.cleaned_data["decision"] == "confirm":
        confirm(caller, {n: request.POST.get(f"seen-{n}", "") for n in numbers}, note)
        return f"{entries} confirmed, and served again."
    if retract_suspended(caller, numbers, note):
        return f"The retraction of {entries} waits for another lead."
    return f"{entries} retracted."
