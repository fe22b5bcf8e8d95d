"""The ledger page, and the page of one event."""

import json
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.models import Actor, Door, Project
from memory.permissions import Caller
from memory.reads import events
from memory.reads.alerts import integrity
from memory.reads.events import EventFilters, OpenedEvent
from memory.reads.paging import Page
from memory.reads.reading import Read, reading
from review.pages.audit.filters import Day
from review.pages.ledger.sentences import Narrator
from review.web.access import Context, project_page, read_page
from review.web.forms import Form
from review.web.paging import Pager


def _type_choices() -> list[Any]:
    groups = [
        (noun, [(noun, f"any {noun} event"), *zip(types, types, strict=True)])
        for noun, types in events.types_by_noun().items()
    ]
    return [("", "Any"), *groups]


class LedgerFilterForm(Form):
    type = forms.ChoiceField(choices=_type_choices, required=False)
    actor = forms.TypedChoiceField(label="Signed for", coerce=int, empty_value=None, required=False)
    door = forms.ChoiceField(
        label="Through", choices=[("", "Any door"), *Door.choices], required=False
    )
    about = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "entry 12"}))
    until = Day("Up to")

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        actors = [
            (actor.number, str(actor)) for actor in sorted(Actor.objects.of(project), key=str)
        ]
        self.fields["actor"].choices = [("", "Anyone"), *actors]  # type: ignore[attr-defined]

    def clean_about(self) -> str:
        about = self.cleaned_data["about"]
        if (subject := about and events.subject_named(about)) is None:
            raise forms.ValidationError("Name one thing, such as “entry 12” or “proposal 3”.")
        return str(subject)

    def filters(self) -> EventFilters:
        given = dict(self.cleaned_data)
        return EventFilters(subject=given.pop("about"), **given)


@require_safe
@project_page()
def ledger(request: HttpRequest, caller: Caller) -> HttpResponse:
    form, pager = LedgerFilterForm(caller.project, request.GET), Pager(request, "from")
    with reading(caller) as read:
        page = events.browse(read, form.filters(), pager.portion) if form.is_valid() else Page()
    context = {"form": form, "head": read.head, "lines": _narrated(caller.project, page)}
    context |= integrity(caller, read.head.seq)._asdict() | pager.showing(page)
    return render(request, "ledger/ledger.html", context, status=422 if form.errors else 200)


@read_page("ledger/event.html")
def event(request: HttpRequest, read: Read, number: int) -> Context:
    found, text = events.get_event(read, number)
    [(line, sentence)] = _narrated(read.project, [found])
    fields = [
        (name, value if isinstance(value, str) else json.dumps(value))
        for name, value in (line.envelope._asdict() if line.envelope else {}).items()
    ]
    is_last = number >= read.head.seq
    return {"line": line, "sentence": sentence, "text": text, "fields": fields, "is_last": is_last}


def _narrated(project: Project, lines: list[OpenedEvent]) -> list[tuple[OpenedEvent, str]]:
    narrator = Narrator(project)

    def sentence(line: OpenedEvent) -> str:
        try:
            return narrator.sentence(line.envelope) if line.envelope else ""
        except (AttributeError, KeyError, TypeError, ValueError):
            # This page is where a damaged ledger is looked at, so it must not fail with it.
            line.problem = f"Event {line.event.number} is not of a kind that this release knows."
            return ""

    return [(line, sentence(line)) for line in lines]
