"""The entry form, and the form that proposes a replacement or a merge."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.actions.add_entry import add_entry
from memory.actions.propose import Filed, propose
from memory.errors import Invalid
from memory.models import Entry, ProposalKind
from memory.models.content import Content, limited
from memory.permissions import Caller, Right
from memory.reads import drafting
from memory.reads.doubts import usual_extension
from memory.reads.reading import reading
from memory.reads.repeats import asked_about
from memory.reads.sources import writable_files
from memory.text import diff
from review.pages.entries.forms import EntryForm, NewEntryForm, ReplacementForm
from review.pages.entries.hints import picked
from review.web.access import project_page
from review.web.forms import done, number_in, numbers_in, posted, render_form
from review.web.submissions.middleware import only_looks


@project_page(Right.WRITE)
def new_entry(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = NewEntryForm(
        writable_files(caller.project),
        posted(request),
        initial={"derived_from": []} | _revision(request, caller) | _premises(request),
    )
    if form.is_valid():
        with form.showing_refusals(), transaction.atomic():
            draft, unlike = form.draft(caller), form.cleaned_data["unlike"]
            if revises := form.cleaned_data["revises"]:
                revision = propose(caller, "add", draft, revises=revises, unlike=unlike)
                return filed(request, caller, revision)
            added = add_entry(caller, draft, unlike=unlike)
            if isinstance(added, Filed):
                return filed(request, caller, added)
            outcome = f"Entry {added.number} is on the record."
            return done(request, outcome, "entry", caller.project.slug, added.number)
    return render_form(request, "entries/new.html", form, _helping(caller, form))


@project_page(Right.WRITE)
def correct(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    return _replace(request, caller, [number])


@project_page(Right.WRITE)
def merge(request: HttpRequest, caller: Caller) -> HttpResponse:
    if not (numbers := numbers_in(request.GET, "entries")):
        raise Invalid("Select the entries to merge first.")
    return _replace(request, caller, limited(numbers, "replaces"))


def filed(request: HttpRequest, caller: Caller, result: Filed) -> HttpResponse:
    number = result.proposal.number
    what = "is filed" if result.is_new else "already asks for this"
    outcome = f"Proposal {number} {what}. Nothing changes until it is accepted."
    return done(request, outcome, "proposal", caller.project.slug, number)


def _replace(request: HttpRequest, caller: Caller, numbers: Sequence[int]) -> HttpResponse:
    with reading(caller) as read:
        loaded = read.load(numbers)
        olds = [loaded.get(number) or read.get(number) for number in numbers]
    # Another form can post its text here to start from. An address would put it in logs.
    form = ReplacementForm(None if "carry" in request.POST else posted(request))
    if not form.is_bound and (retired := [old for old in olds if not old.is_current]):
        messages.warning(request, f"Entry {retired[0].number} is no longer current.")
        if "carry" not in request.POST:
            return redirect("entry", caller.project.slug, retired[0].number)
    if not form.is_bound:
        form.initial = _prefilled(request, caller, olds) | _revision(request, caller)
        form.initial |= _premises(request) | _carried(request)
    if form.is_valid():
        given = form.cleaned_data
        before = "\n".join(old.statement for old in olds)
        with form.showing_refusals(), transaction.atomic():
            draft = form.draft(caller)
            statement = Content.drafted(draft).statement
            result = propose(
                caller,
                ProposalKind.REPLACE,
                draft,
                replaces=numbers,
                contradicted=given["contradicted"].strip() or diff.contradicted(before, statement),
                reason=given["reason"],
                check=given["check"],
                revises=given["revises"],
                unlike=given["unlike"],
                seen_tags=form.seen_tags,
            )
            return filed(request, caller, result)
    only_looks(request)
    context = {"olds": olds} | _helping(caller, form)
    return render_form(request, "entries/replace.html", form, context)


def _helping(caller: Caller, form: EntryForm) -> dict[str, Any]:
    return {"picked": picked(caller, form), "findings": asked_about(caller, form.refusal)}


def _prefilled(request: HttpRequest, caller: Caller, olds: Sequence[Entry]) -> dict[str, Any]:
    with reading(caller) as read:
        content, check = drafting.replacement(read, olds, number_in(request.GET, "check"))
    values = EntryForm.values_of(content)
    values["old_tags"] = values["tags"]
    is_theirs = any(old.own_decision and old.author_id == caller.actor.pk for old in olds)
    values["own_decision"] = (is_theirs and not check) or (
        "extend" in request.GET and not content.has_evidence
    )
    if check:
        values["check"] = check.number
        values["reason"] = f"{check.source or 'its source'} says otherwise"
    elif "extend" in request.GET:
        until = usual_extension(olds[0].ends_on or caller.project.today())
        values |= {"ends_kind": "date", "ends_value": until.isoformat(), "reason": "it still holds"}
    elif cause := olds[0].suspended_by:
        values["reason"] = f"it rested on entry {cause}, which was retired"
    return values


def _premises(request: HttpRequest) -> dict[str, Any]:
    """Those that the address names, if it says which."""
    name = "derived_from"
    return {name: numbers_in(request.GET, name)} if name in request.GET else {}


def _carried(request: HttpRequest) -> dict[str, Any]:
    if "carry" not in request.POST:
        return {}
    suggested = request.POST["carry"]
    return EntryForm(request.POST).typed() | ({"statement": suggested} if suggested else {})


def _revision(request: HttpRequest, caller: Caller) -> dict[str, Any]:
    """An earlier proposal's words, to amend or to file again."""
    with reading(caller) as read:
        found = drafting.revision(read, number_in(request.GET, "revises"))
    if found is None:
        return {}
    content, earlier = found
    return EntryForm.values_of(content) | {
        "episodes": earlier.episodes,
        "own_decision": earlier.own_decision and earlier.author_id == caller.actor.pk,
        "reason": earlier.reason,
        "contradicted": "" if earlier.outdated_by else earlier.contradicted,
        "check": earlier.answers.number if earlier.answers and earlier.answers.is_open else None,
        "revises": earlier.number,
    }
