"""Finds events for the ledger page, at a cost that does not grow with the ledger."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from memory.chain.checker import Broken, open_link
from memory.chain.envelope import Envelope, Link
from memory.ledger.comparison import NOUNS
from memory.ledger.events import TYPES, EntryAdmitted, EntryRetired
from memory.ledger.projection import moment_of
from memory.models import Entry, Event, Project, Text
from memory.models.numbered import row_id
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read, name_of

# Filters have no index, which would slow every act. A page looks through this many events at most.
WINDOW = 250_000
_SUBJECT = re.compile(r"([a-z]*)[\s:#]*([0-9]{1,10})")


@dataclass(frozen=True)
class EventFilters:
    # An event's type, or the part of it before the dot.
    type: str = ""
    actor: int | None = None
    door: str = ""
    subject: str = ""
    # The last day to show, in the project's time zone.
    until: datetime.date | None = None


@dataclass
class OpenedEvent:
    event: Event
    # None if there is a problem.
    envelope: Envelope | None = None
    problem: str = ""
    # The entry that it is about, as it stands now.
    entry: Entry | None = None


def types_by_noun() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for type in sorted(TYPES):
        groups.setdefault(type.partition(".")[0], []).append(type)
    return groups


def subject_named(words: str) -> str | None:
    """The subject that someone means by "Entry 12", "12" or "import 3"."""
    found = _SUBJECT.fullmatch(words.lower().replace("import", "batch"))
    if found and (noun := found[1] or "entry") in NOUNS.values():
        return f"{noun}:{int(found[2])}"
    return None


def get_event(read: Read, number: int) -> tuple[OpenedEvent, Text | None]:
    event = Event.objects.find(read.project, number)
    text = Text.objects.filter(event=event).first()
    return _opened(read, [event], text)[0], text


def root_key(read: Read) -> str:
    """As the first event names it. Empty if that is damaged."""
    [first] = _opened(read, [Event.objects.find(read.project, 1)])
    return str(first.envelope.data.get("root", "")) if first.envelope else ""


def browse(read: Read, filters: EventFilters, portion: Portion) -> Page[OpenedEvent]:
    """The matching events from number `portion.start` downwards, or else from the newest."""
    project, top = read.project, min(portion.start or read.head.seq, read.head.seq)
    start, size = top if top < read.head.seq else 0, portion.size
    if filters.until:
        top = _last_by(project, project.end_of(filters.until), top)
    floor = 0 if filters.subject else max(top - WINDOW, 0)
    matching = _matching(project, filters).filter(
        pk__gt=row_id(project.pk, floor), pk__lte=row_id(project.pk, top)
    )
    events = list(matching.order_by("-pk")[: size + 1])
    page = Page(_opened(read, events[:size]))
    page.start, page.next = start, events[size].number if len(events) > size else floor or None
    return page


def intact_events(read: Read, events: Iterable[Event]) -> list[Event]:
    """Those whose columns are what their envelopes say. `Read` checks the envelopes, with rows."""
    intact = []
    for event in events:
        if _is_as_signed(event):
            intact.append(event)
        else:
            read.withheld.append(name_of(event))
    return intact


def _is_as_signed(event: Event) -> bool:
    signed = Envelope.parse(event.envelope)
    return (event.type, event.subject, event.actor_id, event.door, event.recorded_at) == (
        signed.type,
        signed.subject,
        row_id(event.project_id, signed.actor),
        signed.door,
        moment_of(signed.recorded),
    )


def _opened(read: Read, events: list[Event], text: Text | None = None) -> list[OpenedEvent]:
    opened = [OpenedEvent(event) for event in events]
    salted = (text.salt, text.body) if text else (None, None)
    about = []
    for each, event in zip(opened, events, strict=True):
        try:
            each.envelope = open_link(Link(event.envelope, event.signature, *salted), event.number)
        except Broken as error:
            each.problem = error.message
        if each.envelope and not _is_as_signed(event):
            each.problem = f"Event {event.number} is stored with other details than were signed."
        if each.envelope and each.envelope.type in (EntryAdmitted.TYPE, EntryRetired.TYPE):
            about.append((each, each.envelope.number))
    entries = read.load(number for _, number in about)
    for each, number in about:
        each.entry = entries.get(number)
    return opened


def _matching(project: Project, filters: EventFilters) -> QuerySet[Event]:
    events = Event.objects.all()
    if "." in filters.type:
        events = events.filter(type=filters.type)
    elif filters.type:
        events = events.filter(type__startswith=f"{filters.type}.")
    if filters.actor:
        events = events.filter(actor=row_id(project.pk, filters.actor))
    if filters.door:
        events = events.filter(door=filters.door)
    if filters.subject:
        events = events.filter(project=project, subject=filters.subject)
    return events


def _last_by(project: Project, moment: datetime.datetime, top: int) -> int:
    def recorded(seq: int) -> datetime.datetime:
        times = Event.objects.numbered(project, [seq]).values_list("recorded_at", flat=True)
        return times.first() or moment

    return bisect_right(range(1, top + 1), moment, key=recorded)
