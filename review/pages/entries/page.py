"""The entry page, and the one-step acts on it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from memory.actions.curate import curate
from memory.actions.declare_ending import why_undeclarable
from memory.actions.dismiss import dismiss
from memory.actions.record_check import record_check
from memory.models import Check, Entry, Outcome
from memory.models.content import Content
from memory.models.numbered import SPAN
from memory.permissions import Caller, Right
from memory.reads.entries import get_episode
from memory.reads.history.archived import with_replacements
from memory.reads.reading import reading
from memory.reads.stale import stale_lines
from memory.reads.surroundings import surroundings
from review.pages.entries.drawing import draw
from review.web.access import project_page, project_post
from review.web.forms import EditForm, Form, FreeText, done, render_form
from review.web.markup import is_marked_up


class CheckForm(Form):
    outcome = forms.ChoiceField(choices=Outcome.choices)
    source = FreeText(label="Which source")
    says = FreeText(rows=2, label="If it differs, what does it say?")


class DismissForm(Form):
    reason = FreeText()


class TagsForm(EditForm):
    tags = FreeText(help_text="Separated by commas.")


@project_page()
def entry(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    return _page(request, caller, number, Form())


@project_post(Right.WRITE)
def check(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = CheckForm(request.POST)
    if form.is_valid():
        with form.showing_refusals():
            recorded = record_check(caller, number, **form.cleaned_data)
            if not recorded.is_new:
                messages.warning(
                    request, f"That was reported before, as check {recorded.check.number}."
                )
            elif recorded.check.is_open:
                messages.success(request, "Recorded. The entry is marked, and waits in the queue.")
            else:
                messages.success(request, "Recorded: the source still matches.")
            return redirect("entry", caller.project.slug, number)
    return _page(request, caller, number, form)


@project_post(Right.DECIDE)
def dismiss_check(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    about = Check.objects.find(caller.project, number).entry_id % SPAN
    form = DismissForm(request.POST, auto_id=False)
    if form.is_valid():
        with form.showing_refusals():
            dismiss(caller, number, form.cleaned_data["reason"])
            outcome = f"Check {number} is dismissed. The entry stands."
            return done(request, outcome, "entry", caller.project.slug, about)
    return _page(request, caller, about, form, dismissing=number)


@project_post(Right.DECIDE)
def pin_or_tag(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = TagsForm(request.POST)
    if form.is_valid():
        with form.showing_refusals():
            if "pinned" in request.POST:
                curate(caller, number, pinned=request.POST["pinned"] == "yes")
            else:
                tags = form.cleaned_data["tags"].split(",")
                seen = form.seen["tags"].split(",") if form.seen else None
                curate(caller, number, tags=tags, seen_tags=seen)
            return redirect("entry", caller.project.slug, number)
    return _page(request, caller, number, form)


@project_page()
def episode(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    return render(request, "entries/episode.html", {"episode": get_episode(caller, number)})


def _steps(lineage: list[Entry]) -> list[tuple[Entry | None, Entry]]:
    """Each entry with the one that it replaced, if that is listed too."""
    listed = {entry.number: entry for entry in lineage}
    return [(next(filter(None, map(listed.get, new.replaces)), None), new) for new in lineage]


def _page(
    request: HttpRequest, caller: Caller, number: int, sent: Form, dismissing: int | None = None
) -> HttpResponse:
    with reading(caller) as read:
        found = surroundings(read, number)
        [change] = [None] if found.entry.is_current else with_replacements(read, [found.entry])
    content = Content.of(found.entry)
    check_form = CheckForm(
        initial={"source": content.sources[0].locator if content.sources else ""}
    )
    tags_form = TagsForm(initial={"tags": ", ".join(content.tags)})
    context = found._asdict() | {
        "change": change,
        "steps": _steps(found.lineage),
        "drawing": draw(found.layers) if len(found.layers) > 1 else None,
        "is_marked_up": is_marked_up(content.statement),
        "is_declarable": not why_undeclarable(content.ends),
        "check_form": sent if isinstance(sent, CheckForm) else check_form,
        "tags_form": sent if isinstance(sent, TagsForm) else tags_form,
        "dismissing": dismissing,
        "stale_lines": stale_lines(caller, found.entry),
        "altered": read.withheld,
    }
    return render_form(request, "entries/entry.html", sent, context)
