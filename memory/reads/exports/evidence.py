"""The evidence pack: all that an auditor needs about one decision or one period, as a ZIP file."""

import datetime
import io
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import IO

from django.db.models import Count, QuerySet

from memory import clock
from memory.chain.checkpoints import Checkpoint
from memory.formats.spreadsheets import BYTE_ORDER_MARK
from memory.ledger import keys
from memory.models import Actor, Entry, Receipt, ReceiptKind
from memory.models.numbered import row_ids
from memory.permissions import Caller, Right
from memory.reads.exports import ledger, spreadsheets
from memory.reads.history import archived, lineage, past, trace
from memory.reads.history.receipts import ReceiptFilters, matching_receipts
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read, reading

# The report is for reading, so its lists end. The other files are whole.
LISTED = 500
TRACED = 25


@dataclass(frozen=True)
class Scope:
    """A decision, by any entry of its lineage; or else days, both included."""

    entry: int | None = None
    start: datetime.date | None = None
    end: datetime.date | None = None


@dataclass
class EvidenceReport:
    """What the report tells."""

    scope: Scope
    checkpoint: Checkpoint
    lines: Page[archived.ArchivedLine] = field(default_factory=Page)
    readers: list[tuple[Actor, int]] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    # Of a period.
    differences: Page[past.Difference] = field(default_factory=Page)
    # Of a decision: the latest steps and statements, and how many there are in all.
    entry: Entry | None = None
    steps: list[lineage.Step] = field(default_factory=list)
    entries: int = 0
    traces: list[trace.Trace] = field(default_factory=list)
    statements: int = 0


def pack(
    caller: Caller, scope: Scope, papers: Callable[[EvidenceReport], Mapping[str, str]]
) -> IO[bytes]:
    """`papers` writes the files that people read, by name. All but the ledger are of one moment."""
    caller.require(Right.EXPORT)
    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            with reading(caller) as read:
                root = keys.root_signer(read.project)
                evidence = EvidenceReport(scope, ledger.sign(read.project, read.head, root))
                _gather(read, evidence, archive)
            _write(archive, "checkpoint.json", [evidence.checkpoint.line()])
            _write(archive, "ledger.jsonl", ledger.pieces(caller.project, root))
            for name, text in papers(evidence).items():
                _write(archive, name, [text])
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file


def _gather(read: Read, evidence: EvidenceReport, archive: zipfile.ZipFile) -> None:
    scope, first_page = evidence.scope, Portion(size=LISTED)
    receipt = read.note(ReceiptKind.EXPORT, {"format": "evidence", **asdict(scope)})
    retired = archived.retirements(
        read.project, archived.HistoryFilters(start=scope.start, end=scope.end)
    )
    receipts = matching_receipts(read.caller, ReceiptFilters(start=scope.start, end=scope.end))
    if scope.entry is not None:
        numbers = _tell_decision(read, evidence, scope.entry)
        retired = retired.filter(pk__in=row_ids(read.project.pk, numbers))
        receipts = receipts.filter(served__overlap=numbers)
    elif scope.start and scope.end:
        evidence.differences = past.between(read, scope.start, scope.end, first_page)
    page = first_page.of(retired.values_list("number", flat=True))
    evidence.lines = page.holding(archived.with_replacements(read, read.archived(page)))
    evidence.readers = _readers(receipts)
    receipt.add(step.entry for step in evidence.steps)
    receipt.add(entry for each in evidence.differences for entry in (*each.before, each.last))
    history = spreadsheets.history_lines(read, receipt, retired)
    _write(archive, "history.csv", [BYTE_ORDER_MARK], history)
    _write(archive, "receipts.csv", [BYTE_ORDER_MARK], spreadsheets.receipt_lines(read, receipts))
    receipt.account["withheld"] = dict.fromkeys(read.altered, "integrity")
    evidence.withheld = read.withheld


def _tell_decision(read: Read, evidence: EvidenceReport, number: int) -> list[int]:
    """Gives the numbers of its whole lineage."""
    evidence.entry = read.get(number)
    [members] = lineage.lineages(read.project, [number])
    statements = [member.number for member in members if not member.restated]
    evidence.steps, evidence.entries = lineage.steps(read, members[-LISTED:]), len(members)
    evidence.traces = [trace.trace(read, n) for n in read.load(statements[-TRACED:])]
    evidence.statements = len(statements)
    return [member.number for member in members]


def _readers(receipts: QuerySet[Receipt]) -> list[tuple[Actor, int]]:
    counts = dict(receipts.values_list("actor").annotate(n=Count("*")).order_by("-n", "actor"))
    actors = Actor.objects.select_related("person").in_bulk(counts)
    return [(actors[pk], count) for pk, count in counts.items()]


def _write(archive: zipfile.ZipFile, name: str, *parts: Iterable[str]) -> None:
    member = zipfile.ZipInfo(name, clock.now().timetuple()[:6])
    member.compress_type, member.external_attr = archive.compression, 0o644 << 16
    with io.TextIOWrapper(archive.open(member, "w", force_zip64=True), "utf-8", newline="") as text:
        for part in parts:
            text.writelines(part)
