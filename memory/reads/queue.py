"""All that waits for a person, as the rows of their queue."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from django.db.models import Count, Window
from django.db.models.functions import RowNumber

from memory.gate.talking import open_questions
from memory.models import (
    Actor,
    Batch,
    Check,
    Comment,
    Conflict,
    Entry,
    Motion,
    MotionKind,
    Project,
    Proposal,
    Status,
)
from memory.models.numbered import SPAN
from memory.permissions import Caller, Deciders
from memory.reads.deciding import MotionReview, reviewed
from memory.reads.reading import Read, name_of, reading
from memory.reads.threads import comments_by_proposal, comments_on_checks
from memory.reads.turns import Turn
from memory.reads.waiting import REASONS, Row, grouped, ordered, owners_of
from memory.steps.acting import settle_due_dates
from memory.steps.seconding import open_motions

KINDS = tuple(REASONS)
PREVIEWED = 5


class Urgency(IntEnum):
    CONTRADICTED = 0
    SUSPENDED = 1
    CONFLICT = 2
    CHANGE = 3
    EXPIRING = 4
    ADDITION = 5


@dataclass
class Item:
    """One row: an entry, lone proposal, batch, conflict, motion, or cause of suspension."""

    row: Row
    project: Project
    # The entry itself; for a cause, the retired entry.
    entry: Entry | None = None
    batch: Batch | None = None
    conflict: Conflict | None = None
    motion: MotionReview | None = None
    # A conflict's rulings that wait for a second lead.
    rulings: list[Motion] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    divergences: list[Check] = field(default_factory=list)
    # The sides of a conflict, or the first of a cause's suspended entries.
    entries: list[Entry] = field(default_factory=list)
    # How many proposals a batch has waiting, or how many entries a cause has suspended.
    size: int = 0
    # The question that decided whose turn it is, and the last word in its thread.
    question: Comment | None = None
    latest: Comment | None = None
    assignee: Actor | None = None
    # Those who have it first, if that is why it is not the reader's turn.
    owners: list[Actor] = field(default_factory=list)
    # What it would show that does not match the ledger. With any, it shows nothing else.
    withheld: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        row = self.row
        self.what, self.id, self.since, self.reads = row.what, row.id, row.since, row.reads
        self.number, self.urgency, self.turn = row.id % SPAN, Urgency(row.urgency), Turn(row.turn)

    @property
    def proposal(self) -> Proposal | None:
        """The one that stands for an entry or is the item. A batch has none."""
        rivals = [] if self.batch else self.proposals
        return min(rivals, key=lambda rival: rival.pk != self.row.proposal, default=None)

    @property
    def discussed(self) -> Proposal | None:
        """The one whose thread a row quotes. In a batch, that which was asked about."""
        return self.question.proposal if self.batch and self.question else self.proposal

    @property
    def last_word(self) -> Comment | None:
        """What a row quotes: the question that waits, or else the end of the thread."""
        said = self.question if self.question and self.question.is_open else self.latest
        return said if said and not said.erased else None

    @property
    def is_scan(self) -> bool:
        return bool(self.batch and self.batch.is_scan)

    @property
    def findings(self) -> list[tuple[Entry, Proposal | None, list[Check]]]:
        """A scan's first entries, each with its replacement and what was found."""
        proposals = {proposal.replaces[0]: proposal for proposal in self.proposals}
        return [
            (e, proposals.get(e.number), [c for c in self.divergences if c.entry_id == e.pk])
            for e in self.entries[:PREVIEWED]
        ]

    @property
    def changes(self) -> list[tuple[Proposal, Entry | None]]:
        """A batch's first proposals, each with the entry that it replaces."""
        olds = {entry.number: entry for entry in self.entries}
        return [(p, olds[p.replaces[0]] if p.replaces else None) for p in self.proposals]


class Tally:
    """How many items wait, counted once for every filter."""

    def __init__(self, callers: Sequence[Caller]) -> None:
        self._groups = grouped(callers) if callers else []

    def count(
        self,
        kinds: Sequence[str] = KINDS,
        project: Project | None = None,
        *,
        only_mine: bool = False,
    ) -> int:
        return sum(
            group.size
            for group in self._groups
            if not group.kinds.isdisjoint(kinds)
            and (project is None or group.project == project.pk)
            and (group.is_mine or not only_mine)
        )


def count(callers: Sequence[Caller], kinds: Sequence[str] = KINDS) -> int:
    return Tally(callers).count(kinds)


def waiting(
    callers: Sequence[Caller], kinds: Sequence[str] = KINDS, *, limit: int = 50, offset: int = 0
) -> list[Item]:
    """The rows alone, the caller's own turn first. `describe` fills in what a page shows."""
    for caller in callers:
        settle_due_dates(caller)
    projects = {caller.project.pk: caller.project for caller in callers}
    return [Item(row, projects[row.id // SPAN]) for row in ordered(callers, kinds, limit, offset)]


def next_in_batch(caller: Caller, proposal: Proposal, step: int) -> Proposal | None:
    """The nearest that the caller can decide and that waits for no answer, in that direction."""
    side, order = ("pk__gt", "pk") if step > 0 else ("pk__lt", "-pk")
    asked = open_questions().filter(proposal__batch=proposal.batch_id).values("proposal")
    pending = Proposal.objects.filter(batch=proposal.batch_id, status=Status.PENDING)
    nearest = pending.filter(**{side: proposal.pk}).exclude(pk__in=asked).order_by(order).first()
    return nearest if nearest and not Deciders(caller.project).objection(caller, nearest) else None


def describe(callers: Sequence[Caller], items: Sequence[Item]) -> None:
    """With the same few queries for each project, however many rows there are."""
    for caller in callers:
        by_what: dict[str, dict[int, Item]] = defaultdict(dict)
        for item in (own := [item for item in items if item.project == caller.project]):
            by_what[item.what][item.number] = item
        if own:
            with reading(caller) as read:
                _describe_proposals(read.project, by_what)
                _describe_others(read.project, by_what)
                _add_entries_and_check(read, own)
                _add_talk(read, own)


def _describe_proposals(project: Project, by_what: dict[str, dict[int, Item]]) -> None:
    pending = Proposal.objects.filter(status=Status.PENDING).select_related("author").order_by("pk")
    for proposal in pending.numbered(project, by_what["proposal"]):
        by_what["proposal"][proposal.number].proposals.append(proposal)
    for proposal in pending.filter(project=project, replaces__overlap=list(by_what["entry"])):
        for number in by_what["entry"].keys() & proposal.replaces:
            by_what["entry"][number].proposals.append(proposal)
    batches = {item.id: item for item in by_what["batch"].values()}
    first = _first_of_each(pending.filter(batch__in=batches), "batch")
    for proposal in pending.filter(pk__in=first):
        item = batches[proposal.batch_id or 0]
        item.proposals.append(proposal)
        item.size = first[proposal.pk]


def _describe_others(project: Project, by_what: dict[str, dict[int, Item]]) -> None:
    entries = {item.id: item for item in by_what["entry"].values()}
    for check in Check.objects.filter(entry__in=entries, is_open=True).select_related("author"):
        entries[check.entry_id].divergences.append(check)
    for batch in Batch.objects.numbered(project, by_what["batch"]).select_related("author"):
        by_what["batch"][batch.number].batch = batch
    scans = {item.id: item for item in by_what["batch"].values() if item.is_scan}
    found = Check.objects.filter(batch__in=scans, is_open=True)
    for check in found.filter(pk__in=_first_of_each(found, "batch")).order_by("pk"):
        scans[check.batch_id or 0].divergences.append(check)
    # An entry that two commits made untrue has one replacement, which belongs under both.
    untrue = [(item, c.entry_id % SPAN) for item in scans.values() for c in item.divergences]
    answers = Proposal.objects.filter(project=project, replaces__overlap=[n for _, n in untrue])
    for proposal in answers.filter(status=Status.PENDING).select_related("author").order_by("pk"):
        for item, number in untrue:
            if proposal.replaces == [number] and proposal not in item.proposals:
                item.proposals.append(proposal)
    for pk, size in found.values_list("batch").annotate(Count("entry", distinct=True)):
        scans[pk].size = size
    for conflict in Conflict.objects.numbered(project, by_what["conflict"]):
        by_what["conflict"][conflict.number].conflict = conflict
    if by_what["conflict"] or by_what["motion"]:
        for motion in open_motions(project).select_related("author"):
            if motion.number in by_what["motion"]:
                by_what["motion"][motion.number].motion = reviewed(motion)
            elif motion.kind == MotionKind.RULING and motion.about in by_what["conflict"]:
                by_what["conflict"][motion.about].rulings.append(motion)
    suspended = Entry.objects.filter(project=project, suspended_by__in=by_what["cause"])
    first = _first_of_each(suspended, "suspended_by")
    for entry in suspended.filter(pk__in=first).order_by("pk"):
        item = by_what["cause"][entry.suspended_by or 0]
        item.entries.append(entry)
        item.size = first[entry.pk]


def _add_entries_and_check(read: Read, items: Sequence[Item]) -> None:
    def related(item: Item) -> list[int]:
        sides = item.conflict.entries[:PREVIEWED] if item.conflict else []
        olds = [p.replaces[0] for p in item.proposals if item.batch and p.replaces]
        olds += [check.entry_id % SPAN for check in item.divergences if item.batch]
        return list(dict.fromkeys([*sides, *olds, *(entry.number for entry in item.entries)]))

    def shown(item: Item) -> list[int]:
        return [item.number] * (item.what in ("entry", "cause")) + related(item)

    def motions(item: Item) -> list[Motion]:
        return [item.motion.motion] if item.motion else item.rulings

    entries = read.load(number for item in items for number in shown(item))
    intact = {
        *read.intact(proposal for item in items for proposal in item.proposals),
        *read.intact(check for item in items for check in item.divergences),
        *read.intact(item.batch for item in items if item.batch),
        *read.intact(item.conflict for item in items if item.conflict),
        *read.intact(motion for item in items for motion in motions(item)),
    }
    for item in items:
        parts = [item.batch, item.conflict, *item.proposals, *item.divergences, *motions(item)]
        rows = filter(None, parts)
        item.withheld = [name_of(row) for row in rows if row not in intact]
        item.withheld += [f"entry {number}" for number in shown(item) if number not in entries]
        item.entry = entries.get(item.number) if item.what in ("entry", "cause") else None
        item.entries = [entries[number] for number in related(item) if number in entries]


def _add_talk(read: Read, items: Sequence[Item]) -> None:
    asked = Comment.objects.filter(pk__in=[i.row.question for i in items if i.row.question])
    questions = {q.pk: q for q in read.intact(asked.select_related("author", "asks", "proposal"))}
    owned = [i.row for i in items if i.turn == Turn.COLLEAGUE and not i.row.assignee]
    owners = dict(zip(owned, owners_of(read.caller, owned), strict=True)) if owned else {}
    named = {item.row.assignee for item in items if item.row.assignee}.union(*owners.values())
    actors = Actor.objects.in_bulk(named)
    for item in items:
        item.question = questions.get(item.row.question)
    threads = comments_by_proposal(read, [item.discussed for item in items if item.discussed])
    alone = [check for i in items if not (i.proposal or i.batch) for check in i.divergences[:1]]
    reports = {comment.divergence_id: comment for comment in comments_on_checks(read, alone)}
    for item in items:
        item.assignee = actors.get(item.row.assignee)
        item.owners = [actors[pk] for pk in owners.get(item.row, ())]
        if item.discussed and (thread := threads[item.discussed.number]):
            item.latest = thread[-1]
        elif item.divergences:
            item.latest = reports.get(item.divergences[0].pk)


def _first_of_each(rows: Any, group: str) -> dict[int, int]:
    """The ids of each group's first few rows, each with the size of its group."""
    ranked = rows.annotate(
        rank=Window(RowNumber(), partition_by=group, order_by="pk"),
        size=Window(Count("*"), partition_by=group),
    )
    return dict(ranked.filter(rank__lte=PREVIEWED).order_by().values_list("pk", "size"))
