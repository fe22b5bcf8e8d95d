"""Who stopped saying what, and when."""

import datetime
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from memory import search
from memory.models import Actor, Entry, Project, ReceiptKind, State
from memory.permissions import Caller
from memory.reads.entries import with_quoted
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read, reading
from memory.search import Shelf
from memory.text.cleaning import clean_query

MOST_MATCHES = 1_000


@dataclass(frozen=True)
class HistoryFilters:
    q: str = ""
    # Who decided, proposed, or wrote the statement.
    person: str = ""
    # Days in the project's time zone, both included.
    start: datetime.date | None = None
    end: datetime.date | None = None
    how: str = ""


class ArchivedLine(NamedTuple):
    """A retired entry and the entries that took its place, which may have retired since."""

    entry: Entry
    replacements: list[Entry]

    @property
    def is_reversal(self) -> bool:
        return any(new.revives for new in self.replacements)


def history(caller: Caller, filters: HistoryFilters, portion: Portion = Portion()) -> Page[Entry]:
    with reading(caller) as read:
        return lines_in(read, filters, portion)


def lines_in(read: Read, filters: HistoryFilters, portion: Portion) -> Page[Entry]:
    page = portion.of(retirements(read.project, filters).values_list("number", flat=True))
    entries = read.archived(page)
    read.note(ReceiptKind.HISTORY, asdict(filters), with_quoted(entries))
    return page.holding(entries)


def with_replacements(read: Read, entries: Sequence[Entry]) -> list[ArchivedLine]:
    known = {e.number: e for entry in entries for e in (entry, *entry.successors)}
    known |= read.load(n for entry in entries for n in entry.replaced_by if n not in known)
    return [ArchivedLine(e, [known[n] for n in e.replaced_by if n in known]) for e in entries]


def names(project: Project) -> list[str]:
    """Everyone whom history can name."""
    return sorted(set(Actor.objects.of(project).values_list("name", flat=True)), key=str.casefold)


def retirements(project: Project, filters: HistoryFilters) -> QuerySet[Entry]:
    """Newest first. A restated entry is not among them: its words are still said."""
    rows = Entry.objects.filter(project=project, decided_by__isnull=False, restated=False)
    if q := clean_query(filters.q):
        hits = search.find(project.pk, q, limit=MOST_MATCHES, shelves=(Shelf.RETIRED,)).hits
        said_now = search.find(project.pk, q, limit=100, shelves=(Shelf.CURRENT,)).hits
        successors = Entry.objects.numbered(project, [hit.number for hit in said_now])
        numbers = [hit.number for hit in hits]
        numbers += [
            n for replaces in successors.values_list("replaces", flat=True) for n in replaces
        ]
        matching = Entry.objects.numbered(project, numbers).values("pk")
        rows = rows.filter(Q(pk__in=matching) | Q(retired_reason__icontains=q))
    if name := clean_query(filters.person, "person"):
        actors = list(Actor.objects.of(project).filter(name__iexact=name))
        rows = rows.filter(
            Q(decided_by__in=actors) | Q(proposed_by__in=actors) | Q(author__in=actors)
        )
    if filters.start:
        rows = rows.filter(retired_at__gte=project.start_of(filters.start))
    if filters.end:
        rows = rows.filter(retired_at__lte=project.end_of(filters.end))
    if filters.how:
        rows = rows.filter(state=filters.how)
    return rows.order_by(F("retired_at").desc(nulls_last=True), "-pk")


def citation(project: Project, entry: Entry) -> str:
    """One or two sentences that an assistant can quote. The entry comes from the read path."""

    def day(moment: datetime.datetime | None) -> str:
        return moment.astimezone(project.zone).date().isoformat() if moment else "an unknown date"

    if entry.is_current:
        by = f"accepted by {entry.accepted_by}" if entry.accepted_by else f"added by {entry.author}"
        if entry.is_suspended:
            return f"Entry {entry.number} is suspended: entry {entry.suspended_by} was retired."
        return f"Entry {entry.number}, current since {day(entry.since)}, {by}."
    assert entry.decided_by
    how = "expired" if entry.state == State.EXPIRED else f"was {entry.state}"
    if entry.retired_on_adoption:
        call = f", according to the source that {entry.decided_by} imported"
    else:
        call = "" if entry.decided_by.is_system else f" on {entry.decided_by}'s call"
    now = "".join(
        f" Its successor, entry {successor.number}, is suspended."
        if successor.is_suspended
        else f" Entry {successor.number} now says: {successor.statement}"
        for successor in entry.successors
    )
    return f"Entry {entry.number} {how} on {day(entry.retired_at)}{call}.{now}"
