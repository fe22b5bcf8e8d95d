"""Sums up the events of an act in a few lines, however many there are."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.text import Truncator

from memory.chain.envelope import Envelope
from memory.errors import NotFound
from memory.ledger import events
from memory.ledger.projection import Payload
from memory.models import (
    Actor,
    Answer,
    Check,
    Closure,
    Comment,
    Entry,
    Event,
    Fate,
    Occasion,
    Outcome,
    Project,
    Proposal,
)
from memory.models.numbered import number_of, row_id
from memory.outbox.messages import Notice, Place
from memory.permissions import Caller
from memory.reads.reading import Read
from memory.reads.sentences import Rows, sentence
from memory.sql import stream

QUOTE_LENGTH = 200
MOST_LISTED = 3
QUEUE, HISTORY = Place("queue"), Place("history")

_EVENTS = """
    SELECT envelope FROM memory_event
    WHERE id BETWEEN %s AND %s AND type = ANY(%s) ORDER BY id
"""


def _its_subject(event: Envelope) -> Place:
    return Place(event.subject.partition(":")[0], event.number)


def _its_batch_or(other: Callable[[Envelope], Place]) -> Callable[[Envelope], Place]:
    return lambda e: Place("batch", e.data["batch"]) if "batch" in e.data else other(e)


def _assigned(event: Envelope) -> Place:
    noun, number = event.data["item"].split(":")
    return Place(noun, int(number))


class Rule(NamedTuple):
    occasion: Occasion
    # For several events. One alone is told in its own sentence.
    several: str
    applies: Callable[[Envelope], object] = lambda event: True
    place: Callable[[Envelope], Place] = _its_subject


RULES: dict[type[Payload], Rule] = {
    events.ProposalFiled: Rule(
        Occasion.WAITING, "filed {} proposals", place=_its_batch_or(_its_subject)
    ),
    events.CheckRecorded: Rule(
        Occasion.WAITING,
        "reported {} divergences",
        lambda event: event.data["outcome"] != Outcome.MATCHES,
        _its_batch_or(_its_subject),
    ),
    events.EntrySuspended: Rule(
        Occasion.WAITING,
        "suspended {} entries, which need a re-check",
        place=lambda event: Place("cause", event.data["cause"]),
    ),
    events.ConflictOpened: Rule(Occasion.WAITING, "opened {} conflicts"),
    events.MotionOpened: Rule(Occasion.WAITING, "opened {} motions"),
    events.CommentClosed: Rule(
        Occasion.WAITING,
        "answered {} questions",
        lambda event: event.data["answer"] == Answer.COMMENT,
    ),
    events.AssignmentMade: Rule(Occasion.ASSIGNED, "assigned {} items", place=_assigned),
    events.CommentPosted: Rule(
        Occasion.ASSIGNED, "asked {} questions", lambda event: event.data.get("asks")
    ),
    events.ProposalAccepted: Rule(Occasion.DECIDED, "accepted {} proposals"),
    events.ProposalRefused: Rule(Occasion.DECIDED, "refused {} proposals"),
    events.EntryAdmitted: Rule(
        Occasion.DECIDED,
        "adopted {} entries",
        lambda event: event.data.get("adopted"),
        _its_batch_or(_its_subject),
    ),
    events.EntryRetired: Rule(
        Occasion.DECIDED,
        "retired {} entries",
        lambda event: not event.data.keys() & {"proposal", "adopted"},
    ),
    events.EntryConfirmed: Rule(Occasion.DECIDED, "confirmed {} entries"),
    events.EntryLapsing: Rule(Occasion.DECIDED, "chose to let {} entries lapse"),
    events.CheckClosed: Rule(
        Occasion.DECIDED,
        "dismissed {} divergences",
        lambda event: event.data["closure"] == Closure.DISMISSED,
    ),
    events.ConflictClosed: Rule(Occasion.DECIDED, "closed {} conflicts"),
    events.MotionClosed: Rule(
        Occasion.DECIDED,
        "decided {} motions",
        lambda event: event.data["fate"] in (Fate.SECONDED, Fate.DECLINED),
    ),
}
# What one of these follows in the same act never came to wait.
_SETTLING = (
    events.ProposalAccepted,
    events.ProposalRefused,
    events.ProposalWithdrawn,
    events.ProposalOutdated,
    events.CheckClosed,
    events.SuspensionLifted,
    events.EntryRetired,
    events.ConflictClosed,
    events.MotionClosed,
)


@dataclass
class _Tally:
    """One actor's events of one type."""

    rule: Rule
    first: Envelope
    last: Envelope
    places: set[Place]
    count: int = 0


def notices(
    project: Project, first: int, last: int, occasions: Collection[str], *, quotes: bool
) -> list[Notice]:
    """Of these events, in the order in which they happened. Call it in a snapshot."""
    found = []
    for tally in _tallies(project, first, last, occasions):
        # An altered event is for `verify` to report. It must not hold up all that follows.
        with suppress(KeyError, TypeError, ValueError, NotFound):
            text, place = _text(project, tally), _place(project, tally)
            quote = _quote(project, tally.first, place) if quotes and tally.count == 1 else ""
            found.append(Notice(tally.rule.occasion, text, place, quote))
    return found


def _tallies(
    project: Project, first: int, last: int, occasions: Collection[str]
) -> Iterator[_Tally]:
    span = row_id(project.pk, first), row_id(project.pk, last)
    rules = {payload.TYPE: rule for payload, rule in RULES.items() if rule.occasion in occasions}
    settling = Event.objects.filter(pk__range=span, type__in=[each.TYPE for each in _SETTLING])
    settled = dict(settling.order_by("pk").values_list("subject", "number"))
    tallies: dict[tuple[str, int], _Tally] = {}
    for (signed,) in stream(_EVENTS, [*span, list(rules)]):
        with suppress(KeyError, TypeError, ValueError):
            event = Envelope.parse(signed)
            rule = rules[event.type]
            is_over = (
                rule.occasion == Occasion.WAITING and settled.get(event.subject, 0) > event.seq
            )
            if rule.applies(event) and not is_over:
                place = rule.place(event)
                tally = tallies.setdefault(
                    (event.type, event.actor), _Tally(rule, event, event, set())
                )
                tally.last, tally.count = event, tally.count + 1
                tally.places.add(place)
    yield from tallies.values()


def _text(project: Project, tally: _Tally) -> str:
    if tally.count > 1:
        who = _named(project, [("actor", tally.first.actor)])
        is_granted = "granted_by" in tally.first.data
        what = tally.rule.several.format(f"{tally.count:,}")
        return f"{who} {what}{', as reviewed in git' * is_granted}."
    wording, fields = sentence(tally.first)
    return wording.format_map(
        {name: _named(project, f) if isinstance(f, list) else f for name, f in fields.items()}
    )


def _named(project: Project, rows: Rows) -> str:
    def name(noun: str, number: int) -> str:
        actor = Actor.objects.by_number(project, [number]).get(number) if noun == "actor" else None
        return str(actor or f"{'import' if noun == 'batch' else noun} {number}")

    names = [name(*row) for row in rows[:MOST_LISTED]]
    if more := len(rows) - len(names):
        names.append(f"{more:,} more")
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _place(project: Project, tally: _Tally) -> Place:
    place, *others = tally.places
    if not others:
        return _item(project, place, is_decided=tally.rule.occasion == Occasion.DECIDED)
    if tally.rule.occasion != Occasion.DECIDED:
        return QUEUE
    if place.what == "proposal":
        ends = Proposal.objects.numbered(project, [tally.first.number, tally.last.number])
        batch, *different = set(ends.values_list("batch", flat=True))
        if batch and not different:
            return Place("batch", number_of(batch))
    return HISTORY


def _item(project: Project, place: Place, *, is_decided: bool) -> Place:
    """Where a row is dealt with or, once it has been, where that shows."""
    what, number = place.what, place.number or 0
    if what == "comment":
        what, number = Comment.objects.find(project, number).about
    if what == "check":
        entry = number_of(Check.objects.find(project, number).entry_id)
        return Place("entry" if is_decided else "divergence", entry)
    if what == "entry" and not is_decided:
        what = "expiry" if Entry.objects.find(project, number).is_current else "cause"
    return Place(what, number)


def _quote(project: Project, event: Envelope, place: Place) -> str:
    """From the rows as they are now, which hold nothing that has been erased."""
    read = Read(Caller.system(project))
    subject = _its_subject(event)
    what, number = subject if subject.what in ("entry", "proposal") else place
    statement, entries = "", [number or 0] * (what in ("entry", "divergence", "expiry"))
    if what == "proposal":
        for proposal in read.intact(Proposal.objects.numbered(project, [number or 0])):
            statement = proposal.statement
            entries = [] if proposal.has_statement else proposal.replaces[:1]
    for entry in read.load(entries).values():
        statement = entry.statement
    return Truncator(" ".join(statement.split())).chars(QUOTE_LENGTH)
