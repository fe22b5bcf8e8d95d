"""An entry that waits by itself: its source says otherwise, or its ending date is near."""

import datetime
from typing import NamedTuple

from django.db.models import Sum

from memory.errors import WrongState
from memory.gate.inheritance import most_telling
from memory.gate.talking import latest_comment
from memory.models import Batch, Check, Entry, Outcome, Readership
from memory.reads import drafting
from memory.reads.affected import Fallout, fallout_of
from memory.reads.claims import LastScan, last_scan
from memory.reads.reading import Read

LISTED = 30
USUAL_EXTENSION = datetime.timedelta(days=182)


class Standing(NamedTuple):
    """What there is to know about an entry, whatever is to be decided about it."""

    entry: Entry
    premises: list[Entry]
    fallout: Fallout
    reads: int
    last_scan: LastScan | None


class DivergenceReview(NamedTuple):
    standing: Standing
    # The open divergences, oldest first, and the latest other checks.
    open: list[Check]
    others: list[Check]
    # The words to start a correction from. They are the entry's own unless its source rewords it.
    wording: str
    # The scan whose findings these all are.
    scan: Batch | None
    last_comment: int

    @property
    def is_gone(self) -> bool:
        return all(check.outcome == Outcome.GONE for check in self.open)


def divergence_review(read: Read, number: int) -> DivergenceReview:
    found = standing(read, number)
    checks = found.entry.checks.select_related("author", "closed_by", "batch")
    latest = read.intact(checks.order_by("-is_open", "-pk")[:LISTED])
    still_open = [check for check in reversed(latest) if check.is_open]
    others = [check for check in latest if not check.is_open][:3]
    wording = found.entry.statement
    if check := most_telling(still_open):
        wording = drafting.replacement(read, [found.entry], check.number)[0].statement
    return DivergenceReview(
        found, still_open, others, wording, scan_of(found.entry.pk), latest_comment(read.project)
    )


def scan_of(entry_id: int) -> Batch | None:
    """The scan under which an entry waits, if nothing else was reported about it."""
    checks = Check.objects.filter(entry=entry_id, is_open=True).select_related("batch")
    batches = [check.batch for check in checks.order_by("pk")]
    return batches[0] if batches and all(batch and batch.is_scan for batch in batches) else None


def expiry_review(read: Read, number: int) -> Standing:
    found = standing(read, number)
    if found.entry.ends_on is None:
        raise WrongState(f"Entry {number} does not end on a date.")
    return found


def usual_extension(ends_on: datetime.date) -> datetime.date:
    return min(ends_on, datetime.date.max - USUAL_EXTENSION) + USUAL_EXTENSION


def standing(read: Read, number: int) -> Standing:
    entry = read.get(number)
    reads = Readership.objects.filter(entry=entry).aggregate(reads=Sum("reads"))["reads"]
    return Standing(
        entry,
        list(read.load(entry.premises).values()),
        fallout_of(read, [number])[number] if entry.is_current else Fallout(),
        reads or 0,
        last_scan(entry),
    )
