"""A source's previous import, and what has become of each of its records since."""

import functools
import hashlib
import itertools
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter

from django.db.models import Q, QuerySet

from memory.formats.context.stencil import Stencil
from memory.formats.matching import Comparable, wording
from memory.ledger import tables
from memory.models import Check, Entry, Head, Project, Proposal, ProposalKind, State, Status, graph
from memory.models.content import Content
from memory.models.imports import ImportedLine, ImportedSource
from memory.models.numbered import number_of
from memory.sealing import unseal
from memory.text.sameness import fingerprint

CHUNK = 2_000
REMOVED = "removed"
# A line's `details` are one part for each of these, then how many of its links are still to be
# made. The order is stored, so a new part goes at the very end.
DETAILS = ("subject", "tags", "ends", "kind", "sources", "premises")

# Keys that hold no words: none at all, an entry of our own export, or a digest.
_WORDLESS_KEY = re.compile(r"|entry:\d+|digest:\w+:[0-9a-f]{32}")
_BETWEEN_SOURCES = re.compile("[,;] ")


@dataclass(slots=True, eq=False)
class LineColumns:
    """The columns of an `ImportedLine`."""

    ref: str
    key: str
    file: str
    line: int
    status: str
    wording: str
    context: str
    details: str
    stencil: Stencil = field(default_factory=list)
    entry: int | None = None
    proposal: int | None = None
    divergence: int | None = None
    decision: str | None = ""
    scope: str | None = None
    on_request: bool = False


_COLUMNS = [column.name for column in fields(LineColumns)]
_values_of = attrgetter(*_COLUMNS)


@dataclass(slots=True, eq=False)
class Known(LineColumns):
    """A stored line, brought up to date by `follow_up`."""

    # What the line said. Empty if that was never kept, or has been erased.
    text: str = ""
    # The current entries that its entry leads to: itself, unless it was retired.
    successors: Sequence[int] = ()
    is_waiting: bool = False
    is_diverging: bool = False
    # Nobody decided its proposal: an entry was restated under it, as by an extension.
    is_overtaken: bool = False
    # Its file has dropped it since its entry was corrected here.
    is_contested: bool = False
    # A reviewer changed its words on the way to its entry.
    is_edited: bool = False

    @classmethod
    def of(cls, line: LineColumns, entry: Entry) -> "Known":
        known = cls(*_values_of(line))
        known.text, known.successors = entry.statement, (entry.number,)
        return known

    @property
    def is_forgotten(self) -> bool:
        return bool(self.entry or self.proposal) and not self.ref

    @property
    def is_retired(self) -> bool:
        return self.entry is not None and self.entry not in self.successors

    @property
    def is_behind(self) -> bool:
        """Whether the record says something else than this line does."""
        return self.is_retired or self.is_edited

    @property
    def unlinked(self) -> int:
        parts = self.details.split("|")
        return int(parts[len(DETAILS)]) if len(parts) > len(DETAILS) else 0

    def edited(self, context: str, details: str) -> set[str]:
        """The fields, other than the statement, in which a record with these digests differs."""
        # Details that were stored as one digest cannot be told apart, and count as unchanged.
        before = self.details.split("|") if "|" in self.details else []
        parts = zip(DETAILS, before, details.split("|"), strict=False)
        edited = {name for name, old, new in parts if old != new}
        return edited if context == self.context else edited | {"context"}

    def decided_otherwise(self, decision: str | None) -> bool:
        before, now = ((each or "").partition("|")[0] for each in (self.decision, decision))
        return bool(before) and before != now

    def as_line(self) -> Comparable:
        return Comparable(self.wording, self.context, self.text, self.key)


class Digests:
    """Keyed, so that whoever reads the table cannot test guesses at an erased statement."""

    def __init__(self, project: Project) -> None:
        self._key = unseal(Head.objects.get(project=project).sealed_fingerprint_key)
        # Most records share their context and their details with the one before.
        self._of_shared = functools.lru_cache(maxsize=64)(self.of)
        self._of_details = functools.lru_cache(maxsize=64)(self._of_each)

    def of(self, text: str) -> str:
        # Hashed first, because a fingerprint ignores letter case, and here that is a change.
        exact = hashlib.sha256(wording(text).encode()).hexdigest()
        return fingerprint(self._key, exact) if text else ""

    def of_key(self, key: str) -> str:
        return key if _WORDLESS_KEY.fullmatch(key) else f"digest:{self.of(key)}"

    def of_content(
        self, content: Content, sources: Sequence[str], derived_from: Sequence[str]
    ) -> tuple[str, str, str]:
        """Sources and premises count as the record states them, whatever they come to here."""
        details = (
            content.subject,
            ", ".join(sorted(content.tags)),
            " ".join(content.ends),
            content.kind,
            # A table may list the same sources on one line or on several.
            _BETWEEN_SOURCES.sub(" ", " ".join(sources)),
            ", ".join(sorted(derived_from)),
        )
        context = self._of_shared(content.context)
        return self.of(content.statement), context, self._of_details(details)

    def _of_each(self, texts: tuple[str, ...]) -> str:
        return "|".join(map(self._of_shared, texts))


def load(lines: QuerySet[ImportedLine]) -> list[Known]:
    return [Known(*row) for row in lines.order_by("source", "position").values_list(*_COLUMNS)]


def save(source: ImportedSource, lines: Iterable[LineColumns]) -> None:
    source.lines.all().delete()
    rows = (
        dict(zip(_COLUMNS, _values_of(line), strict=True), source_id=source.pk, position=position)
        for position, line in enumerate(lines)
    )
    tables.insert(ImportedLine, rows)


def forget(project: Project, entries: Collection[int], proposals: Collection[int]) -> None:
    """For erasure: blank the words of these numbers' lines. Their digests still know them again."""
    origins = Entry.objects.numbered(project, entries).values_list("proposal", flat=True)
    proposals = [*proposals, *(number_of(origin) or 0 for origin in origins)]
    about = Q(entry__in=list(entries)) | Q(proposal__in=proposals)
    lines = ImportedLine.objects.filter(about, source__project=project)
    lines.update(ref="", file="", scope=None)


def placed_in(project: Project, name: str) -> list[Entry]:
    """The current entries that were meant for a file of this source."""
    placed = Entry.objects.of(project).filter(Q(state=State.CURRENT) & ~Q(place={}))
    return list(placed.filter(place__source=name).order_by("pk"))


def follow_up(project: Project, lines: Sequence[Known]) -> None:
    for start in range(0, len(lines), CHUNK):
        chunk = lines[start : start + CHUNK]
        _follow_proposals(project, chunk)
        _follow_entries(project, chunk)
        checks = Check.objects.numbered(project, (line.divergence or 0 for line in chunk))
        still_open = set(checks.filter(is_open=True).values_list("number", flat=True))
        for line in chunk:
            line.is_diverging = line.divergence in still_open


def _follow_proposals(project: Project, lines: Sequence[Known]) -> None:
    rows = Proposal.objects.numbered(project, (line.proposal or 0 for line in lines))
    columns = ("number", "status", "entry", "statement", "edited")
    fates = {row[0]: row[1:] for row in rows.values_list(*columns)}
    outdated = rows.filter(status=Status.OUTDATED, erased=False, outdated_by__isnull=False)
    causes = dict(outdated.values_list("number", "outdated_by"))
    retired = Entry.objects.numbered(project, (cause or 0 for cause in causes.values()))
    restated = set(retired.filter(restated=True).values_list("number", flat=True))
    amended = rows.filter(status=Status.OUTDATED, outdated_by=None, kind=ProposalKind.ADD)
    became = _entries_of_revisions(project, amended.values_list("number", flat=True))
    for line in lines:
        if line.proposal:
            status, entry, line.text, is_edited = fates[line.proposal]
            entry = entry or became.get(line.proposal)
            line.is_edited = is_edited or line.proposal in became
            line.is_waiting = status == Status.PENDING
            line.is_overtaken = causes.get(line.proposal) in restated
            line.entry = number_of(entry) or line.entry


def _entries_of_revisions(project: Project, numbers: Iterable[int]) -> dict[int, int]:
    """For each of these proposals, the id of the entry that a revision of it has become."""
    origins = {number: number for number in numbers}
    became: dict[int, int] = {}
    while origins:
        revisions = Proposal.objects.of(project).filter(revises__in=origins)
        rows = list(revisions.values_list("number", "revises", "entry"))
        became |= {origins[revised or 0]: entry for _, revised, entry in rows if entry}
        origins = {n: origins[revised or 0] for n, revised, entry in rows if not entry}
    return became


def _follow_entries(project: Project, lines: Sequence[Known]) -> None:
    rows = Entry.objects.numbered(project, (line.entry or 0 for line in lines))
    said, retired = {}, set()
    for number, state, statement in rows.values_list("number", "state", "statement"):
        said[number] = statement
        if state != State.CURRENT:
            retired.add(number)
    successors = graph.successors(project, retired)
    rows = Entry.objects.numbered(project, itertools.chain(*successors.values()))
    said.update(rows.values_list("number", "statement"))
    for line in lines:
        if line.entry is None:
            continue
        line.text = line.text or said[line.entry]
        line.is_edited &= wording(line.text) != wording(said[line.entry])
        line.successors = successors.get(line.entry, []) if line.entry in retired else (line.entry,)
        if line.entry in retired:
            # A successor in the same words is the line's entry now.
            words = {wording(line.text), wording(said[line.entry])}
            line.entry = next((n for n in line.successors if wording(said[n]) in words), line.entry)
