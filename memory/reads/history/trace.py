"""One statement from write to read: what happened to it, and who was served it."""

import datetime
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, Prefetch, Q, QuerySet, Sum, Value

from memory.ledger.events import (
    CheckRecorded,
    EntryRetired,
    ProposalFiled,
)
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
from memory.reads.events import intact_events
from memory.reads.history.runs import Run, revised_by, runs, with_revised
from memory.reads.reading import Read

MATCHES_SHOWN = 10


class Moment(NamedTuple):
    """A signed event, with the check or proposal that it is about."""

    event: Event
    row: Entry | Check | Proposal
    # For a proposal: what it would do to the statement.
    aim: str = ""


class DoubtPeriod(NamedTuple):
    """From the first recorded doubt until it was corrected or settled, or until now."""

    opened: Moment
    closed: Moment | None
    # The last check before it that found the source as the entry says.
    last_match: Moment | None

    @property
    def length(self) -> datetime.timedelta | None:
        return self.closed and self.closed.event.recorded_at - self.opened.event.recorded_at

    @property
    def was_settled(self) -> bool:
        """It closed with the statement still standing."""
        row = self.closed and self.closed.row
        return isinstance(row, Check) or (isinstance(row, Entry) and row.restated)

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
    run: Run
    premises: list[Entry]
    episodes: list[Episode]
    # In the ledger's order.
    moments: list[Moment]
    matches_left_out: int
    window: DoubtPeriod | None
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
    """The evidence is this entry's. All else is of its whole run."""
    entry = read.get(number)
    run = runs(read, [entry])[number]
    episodes = read.intact(Episode.objects.numbered(read.project, entry.episodes).order_by("pk"))
    proposals = _proposals(read, run)
    everything = _moments(read, run, list(proposals.values()))
    window = _window(run, everything, proposals)
    moments = _without_routine_checks(everything, window)
    readers = _readers(read, run, window)
    forgotten = _forgotten_reads(read, run) if read.caller.may(Right.AUDIT) else 0
    premises = list(read.load(entry.premises).values())
    left_out = len(everything) - len(moments)
    return Trace(entry, run, premises, episodes, moments, left_out, window, readers, forgotten)


def reads_in(read: Read, run: Run, window: DoubtPeriod) -> QuerySet[Receipt]:
    """Oldest first. `chosen` holds the reader's logged choices of this statement."""
    chosen = Prefetch("choices", Choice.objects.filter(entry__in=run.entries), to_attr="chosen")
    return (
        _receipts_serving(read, run.numbers)
        .filter(window.reads)
        .defer("served")
        .prefetch_related("actor__person", chosen)
        .order_by("at", "pk")
    )


def _receipts_serving(read: Read, numbers: list[int]) -> QuerySet[Receipt]:
    return visible_receipts(read.caller).filter(served__overlap=numbers)


def _forgotten_reads(read: Read, run: Run) -> int:
    ever = Readership.objects.filter(entry__in=run.entries).aggregate(n=Sum("reads", default=0))
    kept = sum(_receipts_serving(read, [number]).count() for number in run.numbers)
    return max(int(ever["n"]) - kept, 0)


def _proposals(read: Read, run: Run) -> dict[int, Proposal]:
    naming = Proposal.objects.filter(project=read.project, replaces__overlap=run.numbers)
    linked = [id for e in run.entries for id in (e.proposal_id, e.retired_proposal_id)]
    return with_revised(read, [*naming.values_list("pk", flat=True), *linked])


def _moments(read: Read, run: Run, proposals: list[Proposal]) -> list[Moment]:
    checks = read.intact(Check.objects.filter(entry__in=run.entries))
    rows: list[Entry | Check | Proposal] = [*run.entries, *checks, *proposals]
    about = {f"{row._meta.model_name}:{row.number}": row for row in rows}
    events = Event.objects.filter(project=read.project, subject__in=about).order_by("number")
    signed = intact_events(read, events.prefetch_related("actor"))
    return [Moment(e, about[e.subject], _aim(about[e.subject], run)) for e in signed]


def _aim(row: Entry | Check | Proposal, run: Run) -> str:
    if not isinstance(row, Proposal):
        return ""
    if set(row.replaces).isdisjoint(run.numbers):
        return "say"
    return "restate" if row.statement and row.statement == run.last.statement else row.kind


def _without_routine_checks(moments: list[Moment], window: DoubtPeriod | None) -> list[Moment]:
    """An assistant may confirm an entry every day, which would bury all else."""
    matches = [moment for moment, check in _checks(moments) if check.outcome == Outcome.MATCHES]
    routine = set(matches[:-MATCHES_SHOWN]) - {window.last_match if window else None}
    return [moment for moment in moments if moment not in routine]


def _window(run: Run, moments: list[Moment], proposals: dict[int, Proposal]) -> DoubtPeriod | None:
    last, checks = run.last, _checks(moments)
    retirements = {m.row: m for m in moments if m.event.type == EntryRetired.TYPE}
    matches = [moment for moment, check in checks if check.outcome == Outcome.MATCHES]
    closed = retirements.get(last)
    if last.state in (State.SUPERSEDED, State.RETRACTED) and not last.restated:
        # A dismissed report counts too: the correction may have proved it right.
        doubts = [moment for moment, check in checks if check.outcome != Outcome.MATCHES]
        correction = revised_by(proposals, last.retired_proposal_id)
        doubts += [m for m in moments if m.event.type == ProposalFiled.TYPE and m.row in correction]
    else:
        # A restatement settles the divergence that it answers. Release 0.1.0 closed the others too,
        # unanswered: those stand until the source is seen to match.
        answers = {
            proposal.answers_id: retirements.get(entry)
            for entry in run.entries
            if entry.restated
            for proposal in revised_by(proposals, entry.retired_proposal_id)
        }
        ends = {
            moment: None if check.is_open else answers.get(check.pk) or _next(matches, moment)
            for moment, check in checks
            if check.is_open or check.closure == Closure.RETIRED
        }
        doubts = [moment for moment, end in ends.items() if not end]
        if ends and not doubts:
            doubts, closed = list(ends), max(filter(None, ends.values()), key=_seq)
    if not doubts:
        return None
    opened = min(doubts, key=_seq)
    earlier = [moment for moment in matches if _seq(moment) < _seq(opened)]
    return DoubtPeriod(opened, closed, earlier[-1] if earlier else None)


def _seq(moment: Moment) -> int:
    return moment.event.number


def _next(moments: list[Moment], after: Moment) -> Moment | None:
    return next((moment for moment in moments if _seq(moment) > _seq(after)), None)


def _checks(moments: list[Moment]) -> list[tuple[Moment, Check]]:
    recorded = (moment for moment in moments if moment.event.type == CheckRecorded.TYPE)
    return [(moment, moment.row) for moment in recorded if isinstance(moment.row, Check)]


def _readers(read: Read, run: Run, window: DoubtPeriod | None) -> list[ServedReader]:
    none, entry = Value(0), run.last
    counts: list[Any] = list(
        _receipts_serving(read, run.numbers)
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
