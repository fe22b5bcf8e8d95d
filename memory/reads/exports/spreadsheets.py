"""The record and its history as spreadsheets.

Each is read in one snapshot, a page at a time, into a temporary file. So the transaction is over,
and the receipt stored, before the first line goes to a reader who may be slow.
"""

import datetime
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import IO, Any

from django.db.models import QuerySet

from memory.formats.spreadsheets import csv_lines
from memory.models import Commit, Entry, Project, Receipt, ReceiptKind
from memory.models.numbered import number_of
from memory.permissions import Caller, Right
from memory.reads.entries import STREAM_PAGE, pages_of
from memory.reads.history.archived import (
    ArchivedLine,
    HistoryFilters,
    retirements,
    with_replacements,
)
from memory.reads.reading import Read, reading
from memory.reads.receipts import OpenReceipt

COMMIT_COLUMNS = ("commit", "commit_author", "commit_at", "commit_message", "commit_url")
# The table importer reads these back.
RECORD_COLUMNS = (
    *("id", "statement", "status", "date", "ended", "author", "reason", "source", "subject"),
    *("kind", "tags", "ends", "replaces", "derived_from", "context", "marks", "entry", "ledger"),
)
HISTORY_COLUMNS = (
    *("entry", "stopped_saying", "context", "how", "ended", "decided_by", "proposed_by", "reason"),
    *("replaced_by", "now_saying", "author", "since", "door", "proposal", "granted_by", "labels"),
    *COMMIT_COLUMNS,
)
RECEIPT_COLUMNS = (
    *("receipt", "at", "reader", "owner", "door", "kind", "head", "asked", "served", "marks"),
    *("substituted", "withheld", "chosen"),
)
ALTERED = "withheld: does not match the ledger"

Row = dict[str, object]


def record_csv(caller: Caller) -> Iterator[str]:
    """Every entry, in every state."""

    def lines(read: Read, receipt: OpenReceipt) -> Iterator[str]:
        is_synced = Commit.objects.of(read.project).exists()
        columns = (*RECORD_COLUMNS, *COMMIT_COLUMNS) if is_synced else RECORD_COLUMNS
        return _csv(columns, _record_rows(read, receipt))

    return _export(caller, {"format": "csv"}, lines)


def history_csv(caller: Caller, filters: HistoryFilters) -> Iterator[str]:
    def lines(read: Read, receipt: OpenReceipt) -> Iterator[str]:
        return history_lines(read, receipt, retirements(read.project, filters))

    return _export(caller, {"format": "history", **asdict(filters)}, lines)


def history_lines(read: Read, receipt: OpenReceipt, retired: QuerySet[Entry]) -> Iterator[str]:
    return _csv(HISTORY_COLUMNS, _history_rows(read, receipt, retired))


def receipt_lines(read: Read, receipts: QuerySet[Receipt]) -> Iterator[str]:
    in_order = receipts.order_by("at", "pk").prefetch_related("actor__person", "choices")
    rows = (_receipt_row(read.project, each) for each in in_order.iterator(STREAM_PAGE))
    return _csv(RECEIPT_COLUMNS, rows)


def _csv(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    return csv_lines(columns, (map(row.get, columns) for row in rows))


def _export(
    caller: Caller, asked: dict[str, Any], lines: Callable[[Read, OpenReceipt], Iterator[str]]
) -> Iterator[str]:
    caller.require(Right.EXPORT)
    file = tempfile.TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
    try:
        with reading(caller) as read:
            receipt = read.note(ReceiptKind.EXPORT, asked)
            file.writelines(lines(read, receipt))
            receipt.account["withheld"] = dict.fromkeys(read.altered, "integrity")
    except BaseException:
        file.close()
        raise
    return _lines(file)


def _lines(file: IO[str]) -> Iterator[str]:
    with file:
        file.seek(0)
        yield from file


def _record_rows(read: Read, receipt: OpenReceipt) -> Iterator[Row]:
    for numbers in pages_of(read, Entry.objects.all()):
        entries = read.load(numbers)
        receipt.add(entries.values())
        for number in numbers:
            entry = entries.get(number)
            yield _record_row(read.project, entry) if entry else {"id": number, "marks": ALTERED}


def _history_rows(read: Read, receipt: OpenReceipt, retired: QuerySet[Entry]) -> Iterator[Row]:
    for numbers in pages_of(read, retired):
        entries = read.archived(numbers)
        receipt.add(quoted for entry in entries for quoted in (entry, *entry.said_now))
        for change in with_replacements(read, entries):
            yield _history_row(read.project, change)
        yield from ({"entry": n, "labels": ALTERED} for n in numbers if n in read.altered)
    # Many lines can lead to one successor.
    receipt.served = list(dict.fromkeys(receipt.served))


def _record_row(project: Project, entry: Entry) -> Row:
    return {
        "id": entry.number,
        "statement": entry.statement,
        "status": entry.state,
        "date": entry.since.astimezone(project.zone).date(),
        "ended": entry.retired_at and entry.retired_at.astimezone(project.zone).date(),
        "author": entry.claimed_author or entry.writer,
        "reason": entry.retired_reason,
        "source": "\n".join(source["locator"] for source in entry.sources),
        "subject": entry.subject,
        "kind": entry.entry_kind,
        "tags": _listed(entry.tags),
        "ends": entry.ends_value and f"{entry.ends_kind}: {entry.ends_value}",
        "replaces": _listed(entry.replaces),
        "derived_from": _listed(entry.premises),
        "context": entry.context,
        "marks": "erased" if entry.erased else _listed(sorted({m.kind for m in entry.marks})),
        "entry": entry.number,
        "ledger": project.ledger,
        **_commit_cells(project, entry.commit),
    }


def _history_row(project: Project, change: ArchivedLine) -> Row:
    entry = change.entry
    labels = {
        "reversal": change.is_reversal,
        "self-accepted": entry.retired_self_accepted,
        "adopted: dates as its source claims": entry.retired_on_adoption,
        "reviewed in git": entry.retired_commit and entry.granted_by,
        "commit as git claims": entry.retired_commit,
        "successor suspended": any(successor.is_suspended for successor in entry.successors),
        "erased": entry.erased,
    }
    return {
        "entry": entry.number,
        "stopped_saying": entry.statement,
        "context": entry.context,
        "how": entry.state,
        "ended": _time(project, entry.retired_at),
        "decided_by": entry.decided_by,
        "proposed_by": entry.proposed_by,
        "reason": entry.retired_reason,
        "replaced_by": _listed(entry.replaced_by),
        "now_saying": "\n".join(e.statement for e in entry.said_now),
        "author": change.first.writer,
        "since": _time(project, change.first.since),
        "door": entry.retired_door,
        "proposal": number_of(entry.retired_proposal_id),
        "granted_by": entry.granted_by,
        "labels": _listed(label for label, applies in labels.items() if applies),
        **_commit_cells(project, entry.retired_commit),
    }


def _receipt_row(project: Project, receipt: Receipt) -> Row:
    def by_entry(part: str) -> str:
        told = receipt.account.get(part, {}).items()
        return "\n".join(f"{n}: {v if isinstance(v, str) else _listed(v)}" for n, v in told)

    return {
        "receipt": receipt.pk,
        "at": _time(project, receipt.at),
        "reader": receipt.actor,
        "owner": receipt.actor.owner_name,
        "door": receipt.door,
        "kind": receipt.kind,
        "head": receipt.head,
        "asked": json.dumps(receipt.asked, ensure_ascii=False),
        "served": _listed(receipt.served),
        **{part: by_entry(part) for part in ("marks", "substituted", "withheld")},
        "chosen": "\n".join(f"{number_of(c.entry_id)}: {c.reason}" for c in receipt.choices.all()),
    }


def _commit_cells(project: Project, commit: Commit | None) -> Row:
    if commit is None:
        return {}
    cells = (commit.sha, commit.author, _time(project, commit.at), commit.message, commit.url)
    return dict(zip(COMMIT_COLUMNS, cells, strict=True))


def _time(project: Project, moment: datetime.datetime | None) -> str:
    return moment.astimezone(project.zone).isoformat(timespec="seconds") if moment else ""


def _listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))
