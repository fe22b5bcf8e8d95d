"""The entry page, and the one-step acts on it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from memory.actions.curate import curate
from memory.actions.declare_ending import why_undeclarable
from memory.actions.dismiss import dismiss
from memory.actions.record_check import record_check
from memory.ledger.replay import require_intact
from memory.models import Check, Entry, Episode, Outcome, Proposal, graph
from memory.models.content import Content
from memory.models.numbered import SPAN
from memory.permissions import Caller, Right
from memory.reads.history.lineage import lineages
from memory.reads.queue import NOTICE
from memory.reads.reading import reading
from review.pages.entries.drawing import draw, layers_round
from review.web.access import project_page
from review.web.forms import Form, Text, render_form

LISTED = 30


class CheckForm(Form):
    outcome = forms.ChoiceField(choices=Outcome.choices)
    source = Text(label="Which source")
    says = Text(rows=2, label="If it differs, what does it say?")


class DismissForm(Form):
    reason = Text()


class TagsForm(Form):
    tags = Text(help_text="Separated by commas.")


@project_page()
def entry(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    return _page(request, caller, number, Form())


@require_POST
@project_page(Right.WRITE)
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


@require_POST
@project_page(Right.DECIDE)
def dismiss_check(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    about = Check.objects.find(caller.project, number).entry_id % SPAN
    form = DismissForm(request.POST, auto_id=False)
    if form.is_valid():
        with form.showing_refusals():
            dismiss(caller, number, form.cleaned_data["reason"])
            messages.success(request, f"Check {number} is dismissed. The entry stands.")
            return redirect("entry", caller.project.slug, about)
    return _page(request, caller, about, form, dismissing=number)


@require_POST
@project_page(Right.DECIDE)
def pin_or_tag(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = TagsForm(request.POST)
    if form.is_valid():
        with form.showing_refusals():
            if "pinned" in request.POST:
                curate(caller, number, pinned=request.POST["pinned"] == "yes")
            else:
                curate(caller, number, tags=form.cleaned_data["tags"].split(","))
            return redirect("entry", caller.project.slug, number)
    return _page(request, caller, number, form)


@project_page()
def episode(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    found = Episode.objects.select_related("author").find(caller.project, number)
    require_intact(caller.project, [found])
    return render(request, "entries/episode.html", {"episode": found})


def _page(
    request: HttpRequest, caller: Caller, number: int, sent: Form, dismissing: int | None = None
) -> HttpResponse:
    project = caller.project
    with reading(caller) as read:
        shown = read.get(number)
        dependents = graph.dependents(project, [number])
        layers = layers_round(shown, dependents)
        direct = [n for n, dependent in dependents.items() if number in dependent.premises]
        lineage = [member.number for member in lineages(project, [number])[0]]
        nearby = lineage[max(lineage.index(number) - 4, 0) :][:9]
        drawn = [n for layer in layers for n in layer]
        related = read.load([*shown.premises, *direct[:LISTED], *drawn, *nearby])

    def among(numbers: list[int]) -> list[Entry]:
        return [related[n] for n in numbers if n in related]

    content = Content.of(shown)
    checks = shown.checks.select_related("author", "closed_by").order_by("-is_open", "-pk")
    proposals = Proposal.objects.filter(project=project, replaces__contains=[number])
    first_source = content.sources[0].locator if content.sources else ""
    context = {
        "entry": shown,
        "premises": among(shown.premises),
        "episodes": Episode.objects.numbered(project, shown.episodes).defer("text"),
        "dependents": among(direct[:LISTED]),
        "dependent_count": len(dependents),
        "drawing": draw(layers, related) if len(layers) > 1 else None,
        "lineage": among(nearby) if len(lineage) > 1 else [],
        "checks": checks[:LISTED],
        "proposals": proposals.select_related("author").order_by("-pk")[:LISTED],
        "is_declarable": not why_undeclarable(content.ends),
        "ends_soon": shown.ends_on and shown.ends_on <= project.today() + NOTICE,
        "check_form": sent
        if isinstance(sent, CheckForm)
        else CheckForm(initial={"source": first_source}),
        "tags_form": sent
        if isinstance(sent, TagsForm)
        else TagsForm(initial={"tags": ", ".join(shown.tags)}),
        "dismissing": dismissing,
    }
    return render_form(request, "entries/entry.html", sent, context)
