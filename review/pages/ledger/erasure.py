"""Erasing an entry, proposal, check or episode, with a preview of all that holds its text."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse

from memory.actions.erase import erase
from memory.gate.copies import Copy
from memory.gate.erasure import Erasure, Target, words_of
from memory.limits import LIMITS
from memory.models import Check, Entry, State, graph
from memory.permissions import Caller, Right
from memory.reads.erasure import preview
from review.pages.ledger.sentences import Narrator
from review.web.access import project_page
from review.web.forms import Form, Text, number_in, numbers_in, render_form

# A form can carry only so many boxes. Two more stand for the rest: the sure and the doubtful.
MOST_BOXES = 300

PLACES = {
    "statement": "statement",
    "sources": "sources",
    "says": "report of what the source says",
    "contradicted": "account of what is contradicted",
    "ends_value": "ending",
    "claimed_author": "author",
}
LOSSES = {
    "entry.admitted": "All its text goes.",
    "proposal.filed": "All its text goes. If it is pending, it is closed.",
    "check.recorded": "All its text goes. If it is open, it is closed.",
    "episode.recorded": "The whole episode goes.",
    "entry.curated": "Only that set of tags goes.",
}


class EraseForm(Form):
    note = Text(
        label="Note",
        rows=2,
        help_text="Why it is erased. The note stays in the ledger, so it must not repeat the text.",
    )
    phrase = Text(widget=forms.HiddenInput)


class Box(NamedTuple):
    copy: Copy
    row: str
    place: str
    loss: str
    retracts: bool
    is_ticked: bool


class Rest(NamedTuple):
    """One box for many texts."""

    name: str
    size: int
    retracts: int
    is_ticked: bool


@project_page(Right.DECIDE)
def page(request: HttpRequest, caller: Caller, noun: str, number: int) -> HttpResponse:
    # The phrase comes by POST: in an address it would reach logs and the browser's history.
    given = request.POST
    phrase = given.get("phrase", "")
    erasure = preview(caller, noun, number, phrase)
    is_erasing = request.method == "POST" and "look" not in given
    form = EraseForm(given if is_erasing else None, initial={"phrase": phrase})
    spare = _unticked(erasure, given)
    spare_receipts = "receipts" not in given if "seen" in given else erasure.receipts_in_doubt
    if form.is_valid():
        with form.showing_refusals():
            erase(
                caller,
                noun,
                number,
                form.cleaned_data["note"],
                seen=number_in(given, "seen"),
                phrase=phrase,
                spare=spare,
                spare_receipts=spare_receipts,
            )
            messages.success(
                request,
                f"{noun.title()} {number} is erased. Earlier backups and exports still hold it.",
            )
            return redirect(_address(caller, noun, erasure.target))
    context = {
        "noun": noun,
        "phrase": phrase,
        "longest_phrase": LIMITS.query,
        "back": _address(caller, noun, erasure.target),
        "spare_receipts": spare_receipts,
    }
    return render_form(request, "ledger/erase.html", form, context | _shown(caller, erasure, spare))


def _unticked(erasure: Erasure, given: QueryDict) -> set[int]:
    """The events whose texts are to stay: as the lead chose, or if unseen, those in doubt."""
    seen, ticked = number_in(given, "seen"), set(numbers_in(given, "also"))
    for name, rest in _rests(erasure).items():
        if name in given:
            ticked.update(copy.seq for copy in rest if copy.seq <= seen)
    return {copy.seq for copy in erasure.copies if copy.seq <= seen or copy.doubt} - ticked


def _rests(erasure: Erasure) -> dict[str, list[Copy]]:
    rest = erasure.copies[MOST_BOXES:]
    return {
        "rest": [copy for copy in rest if not copy.doubt],
        "doubtful": [copy for copy in rest if copy.doubt],
    }


def _shown(caller: Caller, erasure: Erasure, spare: set[int]) -> dict[str, Any]:
    project, target = caller.project, erasure.target
    admitted = [
        text.number for text in erasure.own + erasure.copies if text.type == "entry.admitted"
    ]
    entries = Entry.objects.numbered(project, admitted).filter(state=State.CURRENT)
    current = set(entries.values_list("number", flat=True))
    narrator = Narrator(project)

    def retracts(copy: Copy) -> bool:
        return copy.type == "entry.admitted" and copy.number in current

    boxes = [
        Box(
            copy,
            narrator.row(copy.noun, copy.number),
            PLACES.get(copy.field, copy.field),
            LOSSES.get(copy.type, f"Only that {copy.field} goes."),
            retracts(copy),
            copy.seq not in spare,
        )
        for copy in erasure.copies[:MOST_BOXES]
    ]
    rests = [
        Rest(name, len(rest), sum(map(retracts, rest)), spare.isdisjoint(c.seq for c in rest))
        for name, rest in _rests(erasure).items()
        if rest
    ]
    return {
        "erasure": erasure,
        "target": target,
        "words": words_of(target),
        "boxes": boxes,
        "rests": rests,
        "dependents": len(graph.dependents(project, current).keys() - current),
    }


def _address(caller: Caller, noun: str, target: Target) -> str:
    if isinstance(target, Check):
        return reverse("entry", args=[caller.project.slug, target.entry.number])
    return reverse(noun, args=[caller.project.slug, target.number])
