"""All that waits for a person, most urgent first."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from django.db.models import Count, F, Q, Window
from django.db.models.functions import RowNumber

from memory.models import Batch, Check, Conflict, Entry, Project, Proposal, Status
from memory.models.numbered import MAX_NUMBER, SPAN, row_id
from memory.permissions import Caller
from memory.sql import fetch
from memory.steps.acting import settle_due_dates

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
_PROJECTS = """
    unnest(%(projects)s::bigint[], %(lows)s::bigint[], %(highs)s::bigint[], %(soon)s::date[])
    AS projects (project, low, high, soon)"""

# For each kind: what its items are, and a query for their (id, urgency, waiting since) in one of
# the projects.
_KINDS = {
    # A divergence that an import answers is part of that import until its proposal is decided.
    "divergences": (
        "entry",
        f"""SELECT entry_id, 0, recorded_at FROM memory_check c
            WHERE is_open AND entry_id BETWEEN low AND high
              AND (batch_id IS NULL OR NOT EXISTS (
                  SELECT {_IN_BATCH} c.batch_id AND answers_id = c.id OFFSET 0))""",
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
    "changes": (
        "entry",
        f"""SELECT low + replaces[1], 3, filed_at FROM memory_proposal
            WHERE {_LOOSE} AND replaces[1] IS NOT NULL""",
    ),
    "expiring": (
        "entry",
        """SELECT id, 4, greatest(since, ends_on - %(notice)s) FROM memory_entry
           WHERE project_id = project AND state = 'current' AND ends_on <= soon""",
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
            WHERE id BETWEEN low AND high AND EXISTS (SELECT {_IN_BATCH} b.id OFFSET 0)""",
    ),
}
# Several rows can be about one of these. Grouping the others would only cost time.
_MERGED = ("entry", "cause")
KINDS = tuple(_KINDS)


@dataclass
class Item:
    """One row: an entry, a lone proposal, a batch, a conflict, or a cause of suspension."""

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
    proposals: list[Proposal] = field(default_factory=list)
    divergences: list[Check] = field(default_factory=list)
    # The sides of a conflict, or the first of a cause's suspended entries.
    entries: list[Entry] = field(default_factory=list)
    # How many proposals a batch has waiting, or how many entries a cause has suspended.
    size: int = 0

    @property
    def number(self) -> int:
        return self.id % SPAN

    @property
    def changes(self) -> list[tuple[Proposal, Entry | None]]:
        """A batch's first proposals, each with the entry that it replaces."""
        olds = {entry.number: entry for entry in self.entries}
        return [(p, olds[p.replaces[0]] if p.replaces else None) for p in self.proposals]


def count(projects: Sequence[Project], kinds: Sequence[str] = KINDS) -> int:
    return int(fetch(f"SELECT count(*) FROM ({_items(kinds)}) AS items", _values(projects))[0][0])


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
        _values(list(projects.values())) | {"limit": limit, "offset": offset},
    )
    return [
        Item(what, pk, Urgency(urgency), since, int(reads), projects[pk // SPAN])
        for what, pk, urgency, since, reads in rows
    ]


def describe(items: Sequence[Item]) -> None:
    """With the same few queries, however many rows there are."""
    by_what: dict[str, dict[int, Item]] = defaultdict(dict)
    for item in items:
        by_what[item.what][item.id] = item
    _describe_proposals(by_what)
    for check in Check.objects.filter(entry__in=by_what["entry"], is_open=True).select_related(
        "author"
    ):
        by_what["entry"][check.entry_id].divergences.append(check)
    for batch in Batch.objects.filter(pk__in=by_what["batch"]).select_related("author"):
        by_what["batch"][batch.pk].batch = batch
    for conflict in Conflict.objects.filter(pk__in=by_what["conflict"]):
        by_what["conflict"][conflict.pk].conflict = conflict
    _describe_causes(by_what["cause"])
    _describe_entries(items)


def _describe_proposals(by_what: dict[str, dict[int, Item]]) -> None:
    pending = Proposal.objects.filter(status=Status.PENDING).select_related("author").order_by("pk")
    wanted = Q(pk__in=by_what["proposal"])
    for project_id, numbers in _numbers_by_project(by_what["entry"]).items():
        wanted |= Q(project=project_id, replaces__overlap=numbers)
    for proposal in pending.filter(wanted):
        if not proposal.replaces:
            by_what["proposal"][proposal.pk].proposals.append(proposal)
        for number in proposal.replaces:
            if item := by_what["entry"].get(row_id(proposal.project_id, number)):
                item.proposals.append(proposal)
    first = _first_of_each(pending.filter(batch__in=by_what["batch"]), "batch")
    for proposal in pending.filter(pk__in=first):
        item = by_what["batch"][proposal.batch_id or 0]
        item.proposals.append(proposal)
        item.size = first[proposal.pk]


def _describe_causes(causes: dict[int, Item]) -> None:
    wanted = Q(pk__in=[])
    for project_id, numbers in _numbers_by_project(causes).items():
        wanted |= Q(project=project_id, suspended_by__in=numbers)
    first = _first_of_each(Entry.objects.filter(wanted), "project", "suspended_by")
    for entry in Entry.objects.filter(pk__in=first).order_by("pk"):
        item = causes[row_id(entry.project_id, entry.suspended_by or 0)]
        item.entries.append(entry)
        item.size = first[entry.pk]


def _describe_entries(items: Sequence[Item]) -> None:
    def related(item: Item) -> list[int]:
        numbers = item.conflict.entries[:PREVIEWED] if item.conflict else []
        numbers += [p.replaces[0] for p in item.proposals if item.batch and p.replaces]
        return [row_id(item.project.pk, number) for number in numbers]

    own = [item.id for item in items if item.what in ("entry", "cause")]
    entries = Entry.objects.in_bulk(own + [pk for item in items for pk in related(item)])
    for item in items:
        item.entry = entries[item.id] if item.what in ("entry", "cause") else None
        item.entries += [entries[pk] for pk in related(item)]


def _first_of_each(rows: Any, *group: str) -> dict[int, int]:
    """The ids of each group's first few rows, each with the size of its group."""
    partition = [F(name) for name in group]
    ranked = rows.annotate(
        rank=Window(RowNumber(), partition_by=partition, order_by="pk"),
        size=Window(Count("*"), partition_by=partition),
    )
    return dict(ranked.filter(rank__lte=PREVIEWED).order_by().values_list("pk", "size"))


def _numbers_by_project(items: dict[int, Item]) -> dict[int, list[int]]:
    numbers = defaultdict(list)
    for item in items.values():
        numbers[item.project.pk].append(item.number)
    return numbers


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


def _values(projects: Sequence[Project]) -> dict[str, Any]:
    return {
        "projects": [project.pk for project in projects],
        "lows": [row_id(project.pk, 0) for project in projects],
        "highs": [row_id(project.pk, MAX_NUMBER) for project in projects],
        "soon": [project.today() + NOTICE for project in projects],
        "notice": NOTICE.days,
    }
