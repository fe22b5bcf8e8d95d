"""The other reads that an assistant makes: one entry, a list, a release, and its own choice."""

import datetime
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import CharField, Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Concat

from memory.errors import Invalid
from memory.ledger.events import EntryAdmitted, EntryMoved, EntrySuspended, SuspensionLifted
from memory.ledger.replay import events_of
from memory.models import Entry, Episode, Event, Project, ReceiptKind, State
from memory.models.content import distinct
from memory.permissions import Caller
from memory.reads.paging import Page, Portion
from memory.reads.reading import Position, Read, reading
from memory.reads.recall import Withheld
from memory.reads.repeats import ShownRepeat, findings_in

ALL = "all"
STREAM_PAGE = 500


class Clearance(NamedTuple):
    head: Position
    receipt: str
    problems: list[Withheld]
    findings: list[ShownRepeat]

    @property
    def is_ok(self) -> bool:
        return not self.problems and not any(each.repeat.is_sure for each in self.findings)


def with_quoted(entries: Sequence[Entry]) -> list[Entry]:
    """What a receipt lists: the entries, and the successors whose words are given with them."""
    quoted = [
        successor
        for entry in entries
        for successor in entry.successors
        if not successor.is_suspended
    ]
    return list({entry.number: entry for entry in (*entries, *quoted)}.values())


def get_entry(caller: Caller, number: int) -> Entry:
    with reading(caller) as read:
        entry = read.get(number)
        read.note(ReceiptKind.ENTRY, {"id": number}, with_quoted([entry]))
        return entry


def get_episode(caller: Caller, number: int) -> Episode:
    with reading(caller) as read:
        return read.find(Episode.objects.select_related("author"), number)


def get_head(caller: Caller) -> Position:
    with reading(caller) as read:
        return read.head


def in_force(project: Project, moment: datetime.datetime) -> QuerySet[Entry]:
    """The entries that were current at a moment. One that ended on an unknown date never is."""
    lasted = Q(state=State.CURRENT) | Q(retired_at__gt=moment)
    return Entry.objects.of(project).filter(lasted, since__lte=moment)


def was_suspended(project: Project, moment: datetime.datetime) -> Exists:
    """A condition on entries. It asks the events: a row forgets a suspension that is over."""
    events = Event.objects.filter(project=project, recorded_at__lte=moment)
    lifted = events.filter(
        type=SuspensionLifted.TYPE, subject=OuterRef("subject"), number__gt=OuterRef("number")
    )
    subject = Concat(Value("entry:"), OuterRef("number"), output_field=CharField())
    return Exists(events.filter(~Exists(lifted), type=EntrySuspended.TYPE, subject=subject))


def with_contexts_at(project: Project, moment: datetime.datetime, entries: list[Entry]) -> None:
    """Put each nested rule under what its parent said at that moment, unless that was erased."""
    by_subject = {f"entry:{entry.number}": entry for entry in entries if not entry.erased}
    moves = Event.objects.filter(project=project, subject__in=by_subject, type=EntryMoved.TYPE)
    for event in events_of(project, set(moves.values_list("subject", flat=True))):
        entry, payload = by_subject[event.envelope.subject], event.payload
        if isinstance(payload, EntryMoved) and event.at and event.at > moment:
            if Entry.objects.numbered(project, payload.quoted).filter(erased=True).exists():
                entry.context = payload.context
        elif isinstance(payload, EntryAdmitted | EntryMoved):
            entry.context = payload.context


def list_entries(
    caller: Caller,
    portion: Portion = Portion(),
    *,
    state: str = State.CURRENT,
    as_of: datetime.datetime | None = None,
) -> Page[Entry]:
    """With `as_of`, `state` is the state at that time, and each entry carries its present one."""
    if state not in (*State.values, ALL):
        raise Invalid(f"The state must be one of {', '.join(State.values)}, {ALL}.", field="state")
    with reading(caller) as read:
        rows = _selected(read.project, state, as_of) & Entry.objects.of(
            read.project, after=portion.start
        )
        page = portion.of_numbers(rows.order_by("pk").values_list("number", flat=True))
        as_current = state == State.CURRENT and as_of is None
        entries = (read.current if as_current else read.archived)(page)
        if as_of:
            with_contexts_at(read.project, as_of, entries)
        receipt = read.note(
            ReceiptKind.LIST, {"state": state, "as_of": as_of}, with_quoted(entries)
        )
        receipt.account["withheld"] = dict.fromkeys(read.altered, "integrity")
        return page.holding(entries)


def pages_of(read: Read, rows: QuerySet[Entry]) -> Iterator[list[int]]:
    """The numbers of any amount of entries, a page at a time, for `current` or `archived`."""
    after = 0
    while numbers := list(
        (rows & Entry.objects.of(read.project, after=after))
        .order_by("pk")
        .values_list("number", flat=True)[:STREAM_PAGE]
    ):
        yield numbers
        after = numbers[-1]


def confirm_release(
    caller: Caller, numbers: Sequence[int] | None, text: str | None = None
) -> Clearance:
    """Are these entries all still good at the newest head, and is the text free of retired claims?

    A pending change alone is no problem.
    """
    if numbers is None and text is None:
        raise Invalid("Give `entries`, `text` or both.", field="entries", code="required")
    numbers = distinct(numbers or ())
    with reading(caller) as read:
        findings = findings_in(read, text) if text else []
        loaded = read.load(numbers)
        whys = {n: read.why_withheld(n, loaded.get(n), strict=True) for n in numbers}
        problems = [Withheld(number, why) for number, why in whys.items() if why]
        good = [entry for number, entry in loaded.items() if not whys[number]]
        receipt = read.note(ReceiptKind.RELEASE, {"entries": list(numbers)}, good)
        receipt.account["withheld"] = dict(problems) | {
            retired.number: retired.state
            for repeat, retired, _ in findings
            if retired and repeat.is_sure
        }
        return Clearance(read.head, str(receipt.id), problems, findings)


def _selected(project: Project, state: str, as_of: datetime.datetime | None) -> QuerySet[Entry]:
    entries = Entry.objects.all()
    if as_of is None:
        if state == State.CURRENT:
            return entries.filter(state=state, suspended_by=None)
        return entries if state == ALL else entries.filter(state=state)
    if state == State.CURRENT:
        return in_force(project, as_of).exclude(was_suspended(project, as_of))
    if state == ALL:
        return entries.filter(
            Q(state=State.CURRENT) | Q(retired_at__isnull=False), since__lte=as_of
        )
    return entries.filter(state=state, retired_at__lte=as_of)
