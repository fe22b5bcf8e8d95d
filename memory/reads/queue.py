"""All that waits for a person, most urgent first."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from django.db.models import Count, Window
from django.db.models.functions import RowNumber

from memory.models import (
    Batch,
    Check,
    Conflict,
    Entry,
    Motion,
    MotionKind,
    Project,
    Proposal,
    Role,
    Status,
)
from memory.models.numbered import MAX_NUMBER, SPAN, row_id
from memory.permissions import Caller
from memory.reads.deciding import MotionReview, reviewed
from memory.reads.reading import Read, name_of, reading
from memory.sql import fetch
from memory.steps.acting import settle_due_dates
from memory.steps.seconding import open_motions

NOTICE = datetime.timedelta(days=7)
PREVIEWED = 5


class Urgency(IntEnum):
    CONTRADICTED = 0
    SUSPENDED = 1
    CONFLICT = 2
    CHANGE = 3
    EXPIRING = 4
    ADDITION = 5


_LOOSE = "status = 'pending' AND batch_id IS NULL AND id BETWEEN low AND high"
_IN_BATCH = "FROM memory_proposal WHERE status = 'pending' AND batch_id ="
_SCANS = f"SELECT id FROM memory_batch WHERE format = '{Batch.SCAN}' AND id BETWEEN low AND high"
_PROJECTS = """
    unnest(%(projects)s::bigint[], %(lows)s::bigint[], %(highs)s::bigint[], %(soon)s::date[],
           %(leads)s::bigint[])
    AS projects (project, low, high, soon, lead)"""

# For each kind: what its items are, and a query for their (id, urgency, waiting since) in one of
# the projects.
_KINDS = {
    # A divergence that an import answers is part of that import until its proposal is decided.
    "divergences": (
        "entry",
        f"""SELECT entry_id, 0, recorded_at FROM memory_check c
            WHERE is_open AND entry_id BETWEEN low AND high
              AND (batch_id IS NULL OR NOT EXISTS (
                  SELECT {_IN_BATCH} c.batch_id AND answers_id = c.id OFFSET 0))
              AND NOT (batch_id IS NOT NULL AND batch_id IN ({_SCANS}))""",
    ),
    "scans": (
        "batch",
        f"""SELECT id, 0, imported_at FROM memory_batch b
            WHERE id IN ({_SCANS}) AND (
                id IN (SELECT batch_id FROM memory_check
                       WHERE is_open AND entry_id BETWEEN low AND high)
                OR EXISTS (SELECT {_IN_BATCH} b.id OFFSET 0))""",
    ),
    "suspended": (
        "cause",
        """SELECT low + suspended_by, 1, suspended_at FROM memory_entry
           WHERE project_id = project AND suspended_by IS NOT NULL""",
    ),
    "conflicts": (
        "conflict",
        "SELECT id, 2, opened_at FROM memory_conflict WHERE is_open AND id BETWEEN low AND high",
    ),
    # Only before the leads who can second it. A ruling is part of its conflict.
    "motions": (
        "motion",
        """SELECT id, 2, opened_at FROM memory_motion
           WHERE is_open AND id BETWEEN low AND high AND kind <> 'ruling' AND author_id <> lead""",
    ),
    "changes": (
        "entry",
        f"""SELECT low + replaces[1], 3, filed_at FROM memory_proposal
            WHERE {_LOOSE} AND replaces[1] IS NOT NULL""",
    ),
    "expiring": (
        "entry",
        """SELECT id, 4, greatest(since, ends_on - %(notice)s) FROM memory_entry
           WHERE project_id = project AND state = 'current' AND ends_on <= soon
             AND let_lapse_by_id IS NULL""",
    ),
    "additions": (
        "proposal",
        f"SELECT id, 5, filed_at FROM memory_proposal WHERE {_LOOSE} AND replaces[1] IS NULL",
    ),
    "imports": (
        "batch",
        f"""SELECT id, CASE WHEN (SELECT max(answers_id) {_IN_BATCH} b.id) > 0 THEN 0 ELSE 5 END,
                   imported_at
            FROM memory_batch b
            WHERE id BETWEEN low AND high AND format <> '{Batch.SCAN}'
              AND EXISTS (SELECT {_IN_BATCH} b.id OFFSET 0)""",
    ),
}
# Several rows can be about one of these. Grouping the others would only cost time.
_MERGED = ("entry", "cause")
KINDS = tuple(_KINDS)


@dataclass
class Item:
    """One row: an entry, lone proposal, batch, conflict, motion, or cause of suspension."""

    what: str
    id: int
    urgency: Urgency
    since: datetime.datetime
    reads: int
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
    # What it would show that does not match the ledger. With any, it shows nothing else.
    withheld: list[str] = field(default_factory=list)

    @property
    def number(self) -> int:
        return self.id % SPAN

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


def count(callers: Sequence[Caller], kinds: Sequence[str] = KINDS) -> int:
    return int(fetch(f"SELECT count(*) FROM ({_items(kinds)}) AS items", _values(callers))[0][0])


def waiting(
    callers: Sequence[Caller], kinds: Sequence[str] = KINDS, *, limit: int = 50, offset: int = 0
) -> list[Item]:
    """The rows alone. `describe` fills in what a page shows of them."""
    for caller in callers:
        settle_due_dates(caller)
    projects = {caller.project.pk: caller.project for caller in callers}
    rows = fetch(
        f"""
        SELECT what, id, urgency, since, coalesce(
            CASE WHEN urgency < 2 AND what IN ('entry', 'cause')
            THEN (SELECT sum(reads) FROM memory_readership WHERE entry_id = id) END, 0) AS reads
        FROM ({_items(kinds)}) AS items
        ORDER BY greatest(urgency, 1), reads DESC, since, id LIMIT %(limit)s OFFSET %(offset)s
        """,
        _values(callers) | {"limit": limit, "offset": offset},
    )
    return [
        Item(what, pk, Urgency(urgency), since, int(reads), projects[pk // SPAN])
        for what, pk, urgency, since, reads in rows
    ]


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


def _first_of_each(rows: Any, group: str) -> dict[int, int]:
    """The ids of each group's first few rows, each with the size of its group."""
    ranked = rows.annotate(
        rank=Window(RowNumber(), partition_by=group, order_by="pk"),
        size=Window(Count("*"), partition_by=group),
    )
    return dict(ranked.filter(rank__lte=PREVIEWED).order_by().values_list("pk", "size"))


def _items(kinds: Sequence[str]) -> str:
    """A query for (what, id, urgency, since), which takes `_values`."""
    queries = defaultdict(list)
    for what, query in map(_KINDS.__getitem__, kinds):
        queries[what].append(f"SELECT found.* FROM {_PROJECTS}, LATERAL ({query} OFFSET 0) found")
    merged = "SELECT '{}' AS what, id, min(urgency) urgency, min(since) since FROM {} GROUP BY id"
    single = "SELECT '{}' AS what, * FROM {}"
    return " UNION ALL ".join(
        (merged if what in _MERGED else single).format(
            what, f"({' UNION ALL '.join(parts)}) AS rows (id, urgency, since)"
        )
        for what, parts in queries.items()
    )


def _values(callers: Sequence[Caller]) -> dict[str, Any]:
    projects = [caller.project for caller in callers]
    return {
        "leads": [caller.actor.pk if caller.role == Role.LEAD else None for caller in callers],
        "projects": [project.pk for project in projects],
        "lows": [row_id(project.pk, 0) for project in projects],
        "highs": [row_id(project.pk, MAX_NUMBER) for project in projects],
        "soon": [project.today() + NOTICE for project in projects],
        "notice": NOTICE.days,
    }
