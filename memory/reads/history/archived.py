"""Who stopped saying what, and when."""

import datetime
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from memory import search
from memory.models import Actor, Commit, Entry, Project, Proposal, ReceiptKind, State
from memory.models.numbered import row_ids
from memory.permissions import Caller
from memory.reads.entries import with_quoted
from memory.reads.history import runs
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


class Rewording(NamedTuple):
    """A reviewer's edit: the words that were proposed, and the entry that has theirs."""

    proposal: Proposal
    entry: Entry
    editor: Actor | None


class ArchivedLine(NamedTuple):
    """A retired entry and the entries that took its place, which may have retired since."""

    entry: Entry
    replacements: list[Entry]
    # The entry with which the statement began, if it was restated since; else the same one.
    first: Entry
    # Those who filed an earlier version of the proposal that retired it.
    first_proposers: list[Actor]
    rewording: Rewording | None

    @property
    def is_reversal(self) -> bool:
        return bool(self.entry.revival) or any(new.revives for new in self.replacements)

    @property
    def call(self) -> tuple[object, ...]:
        """The same for the lines that one commit or one decision made."""
        entry = self.entry
        who = entry.decided_by_id, entry.proposed_by_id, entry.granted_by_id
        how = entry.retired_door, entry.retired_on_adoption, entry.retired_self_accepted
        when = entry.retired_at and entry.retired_at.replace(second=0, microsecond=0)
        return *who, *how, when, entry.retired_commit, entry.retired_reason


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
    run_of = runs.runs(read, entries)
    proposals = runs.with_revised(read, [entry.retired_proposal_id for entry in entries])

    def line(entry: Entry) -> ArchivedLine:
        filed = runs.revised_by(proposals, entry.retired_proposal_id)
        others = [proposal for proposal in filed if proposal.author_id != entry.proposed_by_id]
        replacements = [known[n] for n in entry.replaced_by if n in known]
        return ArchivedLine(
            entry,
            replacements,
            run_of[entry.number].first,
            list(dict.fromkeys(proposal.author for proposal in reversed(others))),
            _rewording(filed, replacements),
        )

    return list(map(line, entries))


def approximate(project: Project, q: str) -> Sequence[str]:
    """The words of a search for which similar ones are taken."""
    return search.find(project.pk, q, limit=1).approximate if q.strip() else ()


def _rewording(filed: list[Proposal], replacements: list[Entry]) -> Rewording | None:
    """`filed` is the accepted proposal, and then those that it revises."""
    if not (filed and replacements):
        return None
    new = replacements[0]
    if new.edited:
        return Rewording(filed[0], new, new.accepted_by)
    theirs = next((each for each in filed if each.author_id != new.author_id), None)
    is_reworded = theirs and theirs.has_statement and theirs.statement != new.statement
    return Rewording(theirs, new, new.author) if theirs and is_reworded else None


def names(project: Project) -> list[str]:
    """Everyone whom history can name."""
    authors = Commit.objects.of(project).exclude(author="").values_list("author", flat=True)
    return sorted({*map(str, Actor.objects.of(project)), *authors.distinct()}, key=str.casefold)


def actors_named(project: Project, name: str) -> list[Actor]:
    actors, name = Actor.objects.of(project), name.casefold()
    return [a for a in actors if name in (str(a).casefold(), a.signed.name.casefold())]


def retirements(project: Project, filters: HistoryFilters) -> QuerySet[Entry]:
    """Newest first. A restated entry is not among them: its words are still said."""
    rows = Entry.objects.filter(project=project, decided_by__isnull=False, restated=False)
    if q := clean_query(filters.q):
        said = search.find(project.pk, q, limit=MOST_MATCHES, shelves=(Shelf.RETIRED,)).hits
        said_now = search.find(project.pk, q, limit=100, shelves=(Shelf.CURRENT,)).hits
        numbers = runs.with_restatements(project, [hit.number for hit in said])
        numbers |= runs.with_predecessors(project, [hit.number for hit in said_now])
        worded = Q(reason__icontains=q) | Q(statement__icontains=q)
        by_reason = _anywhere(project, Q(retired_reason__icontains=q), worded)
        if hashes := search.short_hashes(q):
            named = Commit.objects.of(project).filter(sha__startswith=hashes[0])
            by_reason |= Q(retired_commit__in=named)
        rows = rows.filter(Q(pk__in=row_ids(project.pk, numbers)) | by_reason)
    if name := clean_query(filters.person, "person"):
        actors = actors_named(project, name)
        took_part = Q(decided_by__in=actors) | Q(proposed_by__in=actors) | Q(author__in=actors)
        commits = Commit.objects.of(project).filter(author__iexact=name)
        took_part |= Q(commit__in=commits) | Q(retired_commit__in=commits)
        rows = rows.filter(_anywhere(project, took_part, Q(author__in=actors)))
    if filters.start:
        rows = rows.filter(retired_at__gte=project.start_of(filters.start))
    if filters.end:
        rows = rows.filter(retired_at__lte=project.end_of(filters.end))
    if filters.how:
        rows = rows.filter(state=filters.how)
    return rows.order_by(F("retired_at").desc(nulls_last=True), "-pk")


def _anywhere(project: Project, of_entry: Q, of_proposal: Q) -> Q:
    """Holds for a line if it holds for an entry of its run, or for a proposal that was revised."""
    proposals = Proposal.objects.of(project)
    revisions = proposals.filter(revises__isnull=False).order_by("pk")
    revised = dict(revisions.values_list("number", "revises"))
    matching = proposals.numbered(project, filter(None, revised.values())).filter(of_proposal)
    reached = set(matching.values_list("number", flat=True))
    for revision, earlier in revised.items():
        if earlier in reached:
            reached.add(revision)
    ids = row_ids(project.pk, reached)
    holds = of_entry | Q(retired_proposal__in=ids) | Q(proposal__in=ids)
    restated = Entry.objects.filter(holds, project=project, decided_by__isnull=False, restated=True)
    later = runs.with_restatements(project, restated.values_list("number", flat=True))
    return holds | Q(pk__in=row_ids(project.pk, later))


def citation(project: Project, entry: Entry) -> str:
    """One or two sentences that an assistant can quote. The entry comes from the read path."""

    def day(moment: datetime.datetime | None) -> str:
        return moment.astimezone(project.zone).date().isoformat() if moment else "an unknown date"

    if entry.is_current:
        by = f"accepted by {entry.accepted_by}" if entry.accepted_by else f"added by {entry.author}"
        by = f"edited and {by}" if entry.edited else by
        if commit := entry.commit:
            review = f"reviewed in git on {entry.grantor}'s grant" if entry.grantor else by
            by = f"written by {_claimed(commit)}, {review}"
        if entry.is_suspended:
            return f"Entry {entry.number} is suspended: entry {entry.suspended_by} was retired."
        return f"Entry {entry.number}, current since {day(entry.since)}, {by}."
    assert entry.decided_by
    how = "expired" if entry.state == State.EXPIRED else f"was {entry.state}"
    if entry.retired_on_adoption:
        call = f", according to the source that {entry.decided_by} imported"
    else:
        call = "" if entry.decided_by.is_system else f" on {entry.decided_by}'s call"
    if commit := entry.retired_commit:
        review = f", reviewed in git on {entry.granted_by}'s grant" if entry.granted_by else call
        call = f"{review}, changed by {_claimed(commit)}"
    now = "".join(
        f" Its successor, entry {successor.number}, is suspended."
        if successor.is_suspended
        else f" Entry {successor.number} now says: {successor.statement}"
        for successor in entry.successors
    )
    if back := entry.revival:
        now += f" It was brought back on {day(back.since)}, as entry {back.number}."
    return f"Entry {entry.number} {how} on {day(entry.retired_at)}{call}.{now}"


def _claimed(commit: Commit) -> str:
    return f"{commit.author or 'someone'} in commit {commit.short} (as git claims)"
