"""Erasing a row of the record, with a preview of all that holds its text."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memory.actions.erase import AlreadyErased, erase
from memory.limits import LIMITS
from memory.models import Check
from memory.permissions import Caller, Right
from memory.reads.erasure import LOSSES, ErasurePreview, preview
from memory.text.plurals import counted
from review.pages.ledger.sentences import Narrator
from review.web.access import project_page
from review.web.forms import Form, FreeText, done, number_in, numbers_in, render_form
from review.web.submissions.middleware import only_looks

# A form can carry only so many boxes. Two more stand for the rest: the sure and the doubtful.
MOST_BOXES = 300

PLACES = {
    "says": "report of what the source says",
    "contradicted": "account of what is contradicted",
    "ends_value": "ending",
    "claimed_author": "author",
}


class EraseForm(Form):
    note = FreeText(
        label="Note",
        rows=2,
        help_text="Why it is erased. The note stays in the ledger, so it must not repeat the text.",
    )


@project_page(Right.DECIDE)
def page(request: HttpRequest, caller: Caller, noun: str, number: int) -> HttpResponse:
    # The phrase comes by POST: in an address it would reach logs and the browser's history.
    given = request.POST
    phrase = given.get("phrase", "")
    erasure = preview(caller, noun, number, phrase)
    seen, ticked = number_in(given, "seen"), set(numbers_in(given, "also"))
    searched = given.get("searched", phrase)
    # A phrase that was typed but not looked for is looked for now, and nothing is erased yet.
    is_new_phrase = phrase.strip() != searched.strip()
    shown = preview(caller, noun, number, searched) if is_new_phrase else erasure
    for name, rest in _rests(shown).items():
        ticked.update(seq for seq in rest if name in given and seq <= seen)
    ticked |= {copy.seq for copy in erasure.going()} - {copy.seq for copy in shown.going()}
    has_chosen = "seen" in given and {*erasure.receipts, *erasure.choices} <= {
        *shown.receipts,
        *shown.choices,
    }
    receipts = erasure.takes_receipts("receipts" in given if has_chosen else None)
    wants_to_erase = request.method == "POST" and "look" not in given
    form = EraseForm(
        given if wants_to_erase and not is_new_phrase else None,
        initial={"note": given.get("note", "")},
    )
    target = erasure.target
    shown_on = ("entry", target.entry.number) if isinstance(target, Check) else (noun, number)
    back = reverse(shown_on[0], args=[caller.project.slug, shown_on[1]])
    if form.is_valid():
        with form.showing_refusals():
            note = form.cleaned_data["note"]
            left = erase(
                caller,
                noun,
                number,
                note,
                seen=seen,
                phrase=phrase,
                ticked=ticked,
                receipts=receipts,
            )
            still = f" {counted(left, 'text')} that you left may still hold it." if left else ""
            outcome = (
                f"{noun.title()} {number} is erased. Earlier backups and exports still hold it."
            )
            return done(request, outcome + still, back)
        if isinstance(form.refusal, AlreadyErased):
            return done(request, form.refusal.message, back)
    only_looks(request)
    context = {
        "noun": noun,
        "phrase": phrase,
        "looked_first": wants_to_erase and is_new_phrase,
        "longest_phrase": LIMITS.query,
        "back": back,
        "takes_receipts": receipts,
        "erasure": erasure,
        "target": target,
        **_boxes(caller, erasure, {copy.seq for copy in erasure.going(seen, ticked)}),
    }
    return render_form(request, "ledger/erase.html", form, context)


def _rests(erasure: ErasurePreview) -> dict[str, set[int]]:
    rest = erasure.copies[MOST_BOXES:]
    return {
        "rest": {copy.seq for copy in rest if not copy.doubt},
        "doubtful": {copy.seq for copy in rest if copy.doubt},
    }


def _boxes(caller: Caller, erasure: ErasurePreview, going: set[int]) -> dict[str, Any]:
    narrator = Narrator(caller.project)
    boxes = [
        {
            "copy": copy,
            "row": narrator.row(copy.noun, copy.number),
            "place": PLACES.get(copy.field, copy.field),
            "loss": LOSSES.get(copy.type, f"Only that {copy.field} goes."),
            "retracts": copy.seq in erasure.retracting,
            "is_ticked": copy.seq in going,
        }
        for copy in erasure.copies[:MOST_BOXES]
    ]
    rests = [
        (name, len(rest), len(rest & erasure.retracting), rest <= going)
        for name, rest in _rests(erasure).items()
        if rest
    ]
    return {"boxes": boxes, "rests": rests}
