"""An entry beside what its source says now, where nobody has proposed a correction yet."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memory.actions.answer import correct_divergence, retract_divergence
from memory.actions.dismiss import dismiss_together
from memory.models.numbered import row_id
from memory.permissions import Caller, Right
from memory.reads.doubts import DivergenceReview, divergence_review
from memory.reads.reading import reading
from review.pages.desk.frame import Action, Bar, Editor, desk_page, typed_edit, withheld
from review.pages.queue import QueuePlace
from review.web.forms import FreeText, Numbers, ThreadedForm, done, posted, render_form


class DivergenceForm(ThreadedForm):
    aliases = {"reason": "note"}

    decision = forms.ChoiceField(
        choices=dict.fromkeys(["correct", "gone", "retract", "dismiss"], ""),
        widget=forms.HiddenInput,
    )
    checks = Numbers(required=True)
    statement = FreeText(rows=3)
    note = FreeText()


def place(request: HttpRequest, caller: Caller, number: int) -> QueuePlace:
    return QueuePlace.of_divergence(request, row_id(caller.project.pk, number))


@desk_page(place, to_post=Right.WRITE)
def divergence(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    with reading(caller) as read:
        found = divergence_review(read, number)
    form = DivergenceForm(posted(request))
    editor = Editor(
        found.standing.entry.statement,
        found.wording,
        request.POST.get("statement"),
        "Write a correction",
        "It becomes your proposal.",
    )
    if read.withheld and not found.open:
        return withheld(request, caller, form, {"altered": read.withheld})
    if form.is_valid():
        here = place(request, caller, number)
        with form.showing_refusals():
            return done(request, _decide(caller, found, form, editor), here.onward())
    can_answer = bool(found.open) and caller.may(Right.WRITE)
    context = found.standing._asdict() | {
        "review": found,
        "last_comment": found.last_comment,
        "bar": _bar(caller, found) if can_answer else None,
        "editor": editor if can_answer and not found.standing.fallout.corrections else None,
        "typed_edit": typed_edit(request),
        "altered": read.withheld,
    }
    return render_form(request, "desk/divergence.html", form, context)


def _bar(caller: Caller, found: DivergenceReview) -> Bar:
    correcting = "Propose the correction"
    if corrections := found.standing.fallout.corrections:
        address = reverse("proposal", args=[caller.project.slug, corrections[0].number])
        actions = [Action("a", f"Review proposal {corrections[0].number}", href=address)]
    elif found.is_gone:
        actions = [Action("a", "Propose to retract", "gone", if_edited=correcting)]
    else:
        actions = [
            Action("a", correcting, "correct", needs="id_statement"),
            Action("d", "Propose to retract", "retract"),
        ]
    if not caller.may(Right.DECIDE):
        return Bar(actions, "Why, if the source does not say it all")
    return Bar([*actions, Action("r", "Dismiss", "dismiss", needs="id_note")], "Needed to dismiss")


def _decide(caller: Caller, found: DivergenceReview, form: DivergenceForm, editor: Editor) -> str:
    given, entry = form.cleaned_data, found.standing.entry
    decision, checks, note = given["decision"], given["checks"], given["note"]
    if decision == "dismiss":
        dismiss_together(caller, checks, note, last_comment=given["last_comment"])
        return f"Entry {entry.number} in {caller.project} stands. The divergence is dismissed."
    if decision == "correct" or (decision == "gone" and editor.is_edited):
        filed = correct_divergence(caller, entry.number, checks, editor.statement, note)
    else:
        filed = retract_divergence(caller, entry.number, checks, note)
    return (
        f"Proposal {filed.proposal.number} in {caller.project} is filed. "
        "Nothing changes until it is accepted."
    )
