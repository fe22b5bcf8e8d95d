"""What a scan needs of the record, and what the record knows from scans."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Q

from memory.models import (
    Batch,
    Check,
    Closure,
    Entry,
    Project,
    Proposal,
    ReceiptKind,
    State,
    Status,
)
from memory.models.commits import Commit
from memory.models.imports import ImportedSource
from memory.models.numbered import SPAN, row_ids
from memory.models.scans import ScannedEntry, ScannedProposal
from memory.permissions import Caller
from memory.reads.outline import locations
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read, reading

MOST_PROPOSALS = 1_000
MOST_SHOWN = 500


class Claimed(NamedTuple):
    entry: Entry
    # The file that states it, which a sync or an import looks after.
    file: str
    # The repository that syncs it, if one does.
    source: str
    # The commit at which a scan last found it true.
    true_at: str | None
    # What scans have found that is open or dismissed.
    findings: list[Check]
    # Commits that made the entries before it untrue. Its author may have mended only a part.
    inherited: list[str]


def claims(caller: Caller, portion: Portion) -> tuple[Page[Claimed], list[Proposal]]:
    """Current entries, suspended or not. The first page comes with the pending proposals."""
    with reading(caller) as read:
        project = read.project
        current = Entry.objects.of(project, after=portion.start).filter(state=State.CURRENT)
        page = portion.of_numbers(current.order_by("pk").values_list("number", flat=True))
        entries = list(read.load(page).values())
        read.note(ReceiptKind.LIST, {"scan": True}, entries)
        homes = _homes(project, page)
        found_true = ScannedEntry.objects.filter(entry__in=entries, unfound=[])
        true_at = dict(found_true.values_list("entry", "commit"))
        checks = _findings(read, entries)
        claimed = page.holding(
            Claimed(
                entry,
                *homes.get(entry.number, ("", "")),
                true_at.get(entry.pk),
                checks[entry.number],
                [check.commit["id"] for old in entry.replaces for check in checks[old]],
            )
            for entry in entries
        )
        waiting = Proposal.objects.of(project).filter(status=Status.PENDING, batch=None)
        cited = waiting.exclude(sources=[]).order_by("-pk")[:MOST_PROPOSALS]
        return claimed, [] if portion.start else read.intact(cited)


class LastScan(NamedTuple):
    commit: str
    at: datetime.datetime
    # The sources that the repository never held. With none, it was found true.
    unfound: list[dict[str, str]]


def last_scan(row: Entry | Proposal) -> LastScan | None:
    """Until it has been scanned itself, an entry has the doubts about its proposal."""
    seen: ScannedEntry | ScannedProposal | None
    if isinstance(row, Proposal):
        seen = ScannedProposal.objects.filter(proposal=row).first()
    else:
        doubted = ScannedProposal.objects.filter(pk=row.proposal_id or 0).exclude(unfound=[])
        seen = ScannedEntry.objects.filter(entry=row).first() or doubted.first()
    if seen is None or row.erased:
        return None
    unfound = [source for place, source in enumerate(row.sources) if place in seen.unfound]
    return LastScan(seen.commit, seen.at, unfound)


@dataclass
class Findings:
    """What scans found that one commit had made untrue. An import has none."""

    cause: Commit | None = None
    open: dict[int, list[Check]] = field(default_factory=dict)

    def about(self, proposal: Proposal) -> list[Check]:
        return [check for entry in proposal.replaces for check in self.open.get(entry, [])]


def findings_of(read: Read, batch: Batch) -> Findings:
    if not batch.is_scan:
        return Findings()
    rows = Check.objects.of(read.project).filter(batch=batch, erased=False)
    checks = read.intact(rows.order_by("-is_open", "pk")[:MOST_SHOWN])
    findings = Findings(checks[0].cause if checks else None)
    for check in checks:
        if check.is_open:
            findings.open.setdefault(check.entry_id % SPAN, []).append(check)
    return findings


def _findings(read: Read, entries: Sequence[Entry]) -> dict[int, list[Check]]:
    olds = row_ids(read.project.pk, (old for entry in entries for old in entry.replaces))
    standing = Q(entry__in=entries) & (Q(is_open=True) | Q(closure=Closure.DISMISSED))
    rows = Check.objects.filter(standing | Q(entry__in=olds, closure=Closure.RETIRED))
    by_entry = defaultdict(list)
    for check in read.intact(rows.exclude(name="").order_by("pk")):
        by_entry[check.entry_id % SPAN].append(check)
    return by_entry


def _homes(project: Project, numbers: Collection[int]) -> dict[int, tuple[str, str]]:
    """The file that has each entry now, and the repository that syncs that file, if one does."""
    sources = ImportedSource.objects.filter(project=project)
    synced = set(sources.exclude(trail=[]).values_list("name", flat=True))
    homes: dict[int, tuple[str, str]] = {}
    for each in sorted(locations(project, numbers), key=lambda each: each.source not in synced):
        homes.setdefault(each.number, (each.file, each.source if each.source in synced else ""))
    return homes
