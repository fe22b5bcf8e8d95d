"""One entry from write to read: what happened to it, and who was served it."""

import datetime
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, Prefetch, Q, QuerySet, Sum, Value

from memory.ledger.events import (
    CheckRecorded,
    EntryRetired,
    ProposalFiled,
)
from memory.ledger.replay import require_intact
from memory.models import (
    Actor,
    Check,
    Choice,
    Closure,
    Entry,
    Episode,
    Event,
    Outcome,
    Proposal,
    Readership,
    Receipt,
    State,
)
from memory.permissions import Right, visible_receipts
from memory.reads.reading import Read

MATCHES_SHOWN = 10


class Moment(NamedTuple):
    """A signed event, with the check or proposal that it is about."""

    event: Event
    row: Entry | Check | Proposal


class Window(NamedTuple):
    """From the first recorded doubt until the entry was corrected, or until now."""

    opened: Moment
    closed: Moment | None
    # The last check before it that found the source as the entry says.
    last_match: Moment | None

    @property
    def length(self) -> datetime.timedelta | None:
        return self.closed and self.closed.event.recorded_at - self.opened.event.recorded_at

    @property
    def reads(self) -> Q:
        """By the head that was read, not by the clock: a receipt is stamped after its read."""
        opened = Q(head__gte=self.opened.event.number)
        return opened & Q(head__lt=self.closed.event.number) if self.closed else opened


class ServedReader(NamedTuple):
    actor: Actor
    reads: int
    in_window: int
    # After it was retired, and so with its archived line.
    as_retired: int
    first: datetime.datetime
    last: datetime.datetime


@dataclass
class Trace:
    entry: Entry
    premises: list[Entry]
    episodes: list[Episode]
    # In the ledger's order.
    moments: list[Moment]
    matches_left_out: int
    window: Window | None
    readers: list[ServedReader]
    # Reads whose receipts are no longer kept. Counted for those who may see everyone's.
    forgotten_reads: int

    @property
    def exposed(self) -> list[ServedReader]:
        """Those who were served it in the window."""
        return [reader for reader in self.readers if reader.in_window]

    @property
    def reads_in_window(self) -> int:
        return sum(reader.in_window for reader in self.readers)


def trace(read: Read, number: int) -> Trace:
    project, entry = read.project, read.get(number)
    episodes = list(Episode.objects.numbered(project, entry.episodes).order_by("pk"))
    require_intact(project, episodes)
    everything = _moments(read, entry)
    window = _window(entry, everything)
    moments = _without_routine_checks(everything, window)
    for model in (Check, Proposal):
        require_intact(project, list({m.row for m in moments if isinstance(m.row, model)}))
    readers = _readers(read, entry, window)
    forgotten = 0
    if read.caller.may(Right.AUDIT):
        ever = Readership.objects.filter(entry=entry).aggregate(reads=Sum("reads", default=0))
        forgotten = max(ever["reads"] - sum(reader.reads for reader in readers), 0)
    premises = list(read.load(entry.premises).values())
    left_out = len(everything) - len(moments)
    return Trace(entry, premises, episodes, moments, left_out, window, readers, forgotten)


def reads_in(read: Read, entry: Entry, window: Window) -> QuerySet[Receipt]:
    """Oldest first. `chosen` holds the reader's logged choices of this entry."""
    chosen = Prefetch("choices", Choice.objects.filter(entry=entry), to_attr="chosen")
    return (
        _receipts_serving(read, entry)
        .filter(window.reads)
        .defer("served")
        .prefetch_related("actor__person", chosen)
        .order_by("at", "pk")
    )


def _receipts_serving(read: Read, entry: Entry) -> QuerySet[Receipt]:
    return visible_receipts(read.caller).filter(served__contains=[entry.number])


def _moments(read: Read, entry: Entry) -> list[Moment]:
    project = read.project
    concerning = Q(pk=entry.proposal_id) | Q(replaces__contains=[entry.number])
    proposals = Proposal.objects.filter(concerning, project=project)
    rows: list[Entry | Check | Proposal] = [entry, *entry.checks.all(), *proposals]
    about = {f"{row._meta.model_name}:{row.number}": row for row in rows}
    events = Event.objects.filter(project=project, subject__in=about).select_related("actor")
    return [Moment(event, about[event.subject]) for event in events.order_by("number")]


def _without_routine_checks(moments: list[Moment], window: Window | None) -> list[Moment]:
    """An assistant may confirm an entry every day, which would bury all else."""
    matches = [moment for moment, check in _checks(moments) if check.outcome == Outcome.MATCHES]
    routine = set(matches[:-MATCHES_SHOWN]) - {window.last_match if window else None}
    return [moment for moment in moments if moment not in routine]


def _window(entry: Entry, moments: list[Moment]) -> Window | None:
    opened = _first_doubt(entry, moments)
    if opened is None:
        return None
    earlier = _checks(moments[: moments.index(opened)])
    matches = [moment for moment, check in earlier if check.outcome == Outcome.MATCHES]
    closed = next((m for m in moments if m.event.type == EntryRetired.TYPE), None)
    return Window(opened, closed, matches[-1] if matches else None)


def _first_doubt(entry: Entry, moments: list[Moment]) -> Moment | None:
    checks = _checks(moments)
    if entry.state in (State.SUPERSEDED, State.RETRACTED) and not entry.restated:
        # A dismissed report counts too: the correction may have proved it right.
        doubts = [moment for moment, check in checks if check.outcome != Outcome.MATCHES]
        filed = [m for m in moments if m.event.type == ProposalFiled.TYPE]
        doubts += [m for m in filed if m.row.pk == entry.retired_proposal_id]
    else:
        doubts = [m for m, check in checks if check.is_open or check.closure == Closure.RETIRED]
    return min(doubts, key=lambda moment: moment.event.number, default=None)


def _checks(moments: list[Moment]) -> list[tuple[Moment, Check]]:
    recorded = (moment for moment in moments if moment.event.type == CheckRecorded.TYPE)
    return [(moment, moment.row) for moment in recorded if isinstance(moment.row, Check)]


def _readers(read: Read, entry: Entry, window: Window | None) -> list[ServedReader]:
    none = Value(0)
    counts: list[Any] = list(
        _receipts_serving(read, entry)
        .values("actor")
        .annotate(
            reads=Count("*"),
            in_window=Count("at", filter=window.reads) if window else none,
            as_retired=(
                none if entry.is_current else Count("at", filter=Q(head__gte=entry.stopped_seq))
            ),
            first=Min("at"),
            last=Max("at"),
        )
        .order_by("-in_window", "-reads", "actor")
    )
    actors = Actor.objects.select_related("person").in_bulk([row["actor"] for row in counts])
    return [ServedReader(**{**row, "actor": actors[row["actor"]]}) for row in counts]
