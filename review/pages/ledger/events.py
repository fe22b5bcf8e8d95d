"""The ledger page, and the page of one event."""

import json
import re
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.chain.checker import Broken, open_link
from memory.chain.envelope import Envelope, Link
from memory.ledger.comparison import NOUNS
from memory.ledger.verify import is_running
from memory.models import Actor, Door, Entry, Event, Project, Text, Verification
from memory.permissions import Caller, Right
from memory.reads.alerts import standing_alerts
from memory.reads.events import EventFilters, Found, browse
from memory.reads.reading import Read, reading
from memory.reads.sentences import event_types
from review.pages.audit.filters import Day
from review.pages.ledger.sentences import Narrator
from review.web.access import project_page
from review.web.forms import Form, number_in

_SUBJECT = re.compile(r"([a-z]*)[\s:#]*([0-9]{1,10})")


def _type_choices() -> list[Any]:
    groups: dict[str, list[tuple[str, str]]] = {}
    for type in event_types():
        noun = type.partition(".")[0]
        groups.setdefault(noun, [(noun, f"any {noun} event")]).append((type, type))
    return [("", "Any"), *groups.items()]


class FilterForm(Form):
    type = forms.ChoiceField(choices=_type_choices, required=False)
    actor = forms.TypedChoiceField(label="Signed for", coerce=int, empty_value=None, required=False)
    door = forms.ChoiceField(
        label="Through", choices=[("", "Any door"), *Door.choices], required=False
    )
    about = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "entry 12"}))
    until = Day("Up to")

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        actors = Actor.objects.of(project).order_by("name").values_list("number", "name")
        self.fields["actor"].choices = [("", "Anyone"), *actors]  # type: ignore[attr-defined]

    def clean_about(self) -> str:
        if not (about := self.cleaned_data["about"].lower().replace("import", "batch")):
            return ""
        found = _SUBJECT.fullmatch(about)
        if not found or (found[1] or "entry") not in NOUNS.values():
            raise forms.ValidationError("Name one thing, such as “entry 12” or “proposal 3”.")
        return f"{found[1] or 'entry'}:{int(found[2])}"

    def filters(self) -> EventFilters:
        given = dict(self.cleaned_data)
        return EventFilters(subject=given.pop("about"), **given)


@dataclass
class Line:
    event: Event
    envelope: Envelope | None = None
    sentence: str = ""
    problem: str = ""
    # The entry that it is about, as it stands now.
    entry: Entry | None = None


@require_safe
@project_page()
def ledger(request: HttpRequest, caller: Caller) -> HttpResponse:
    project = caller.project
    form = FilterForm(project, request.GET)
    with reading(caller) as read:
        head = read.head
        top = min(number_in(request.GET, "from") or head.seq, head.seq)
        found = browse(project, form.filters(), top) if form.is_valid() else Found([], None)
        lines = _lines(read, found.events)
    verification = Verification.objects.filter(project=project).first()
    context = {
        "form": form,
        "head": head,
        "lines": lines,
        "older": found.older,
        "is_newest": top == head.seq,
        "verification": verification,
        "unverified": max(head.seq - verification.events, 0) if verification else 0,
        "is_running": is_running(project),
        "alerts": standing_alerts(project) if caller.may(Right.AUDIT) else [],
    }
    return render(request, "ledger/ledger.html", context, status=422 if form.errors else 200)


@require_safe
@project_page()
def event(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    with reading(caller) as read:
        found = Event.objects.find(caller.project, number)
        text = Text.objects.filter(event=found).first()
        [line] = _lines(read, [found], text)
    context = {
        "line": line,
        "text": text,
        "fields": _fields(line.envelope) if line.envelope else [],
        "is_last": number >= read.head.seq,
    }
    return render(request, "ledger/event.html", context)


def _fields(envelope: Envelope) -> list[tuple[str, str]]:
    return [
        (name, value if isinstance(value, str) else json.dumps(value))
        for name, value in envelope._asdict().items()
    ]


def _lines(read: Read, events: list[Event], text: Text | None = None) -> list[Line]:
    narrator = Narrator(read.project)
    lines = [_line(narrator, event, text) for event in events]
    about = [
        (line, line.envelope.number)
        for line in lines
        if line.envelope and line.envelope.type in ("entry.admitted", "entry.retired")
    ]
    entries = read.load(number for _, number in about)
    for line, number in about:
        line.entry = entries.get(number)
    return lines


def _line(narrator: Narrator, event: Event, text: Text | None) -> Line:
    link = Link(
        event.envelope, event.signature, *((text.salt, text.body) if text else (None, None))
    )
    try:
        envelope = open_link(link, event.number)
        return Line(event, envelope, narrator.sentence(envelope))
    except Broken as error:
        return Line(event, problem=error.message)
    except (AttributeError, KeyError, TypeError, ValueError):
        # This page is where a damaged ledger is looked at, so it must not fail with it.
        return Line(
            event, problem=f"Event {event.number} is not of a kind that this release knows."
        )
