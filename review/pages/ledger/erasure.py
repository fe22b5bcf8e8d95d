"""Erasing an entry, proposal, check or episode, with a preview of all that holds its text."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memory.actions.erase import erase
from memory.limits import LIMITS
from memory.models import Check
from memory.permissions import Caller, Right
from memory.reads.erasure import LOSSES, ErasurePreview, preview
from review.pages.ledger.sentences import Narrator
from review.web.access import project_page
from review.web.forms import Form, FreeText, done, number_in, numbers_in, render_form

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
    phrase = FreeText(widget=forms.HiddenInput)


@project_page(Right.DECIDE)
def page(request: HttpRequest, caller: Caller, noun: str, number: int) -> HttpResponse:
    # The phrase comes by POST: in an address it would reach logs and the browser's history.
    given = request.POST
    phrase = given.get("phrase", "")
    erasure = preview(caller, noun, number, phrase)
    is_erasing = request.method == "POST" and "look" not in given
    form = EraseForm(given if is_erasing else None, initial={"phrase": phrase})
    seen, ticked = number_in(given, "seen"), set(numbers_in(given, "also"))
    for name, rest in _rests(erasure).items():
        ticked.update(seq for seq in rest if name in given and seq <= seen)
    receipts = erasure.takes_receipts("receipts" in given if "seen" in given else None)
    target = erasure.target
    shown_on = ("entry", target.entry.number) if isinstance(target, Check) else (noun, number)
    back = reverse(shown_on[0], args=[caller.project.slug, shown_on[1]])
    if form.is_valid():
        with form.showing_refusals():
            typed = form.cleaned_data
            erase(caller, noun, number, **typed, seen=seen, ticked=ticked, receipts=receipts)
            outcome = (
                f"{noun.title()} {number} is erased. Earlier backups and exports still hold it."
            )
            return done(request, outcome, back)
    context = {
        "noun": noun,
        "phrase": phrase,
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
