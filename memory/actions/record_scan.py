"""Recording what a scan of a checkout found. The findings of one commit wait as one batch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from memory import clock
from memory.drift.claims import Edit, Found, corrected
from memory.errors import Duplicate, Invalid
from memory.formats.words import shorten
from memory.gate import inheritance
from memory.gate.repetition import Filing
from memory.ledger import events
from memory.ledger.append import Act
from memory.ledger.replay import require_intact
from memory.models import Batch, Check, Entry, Proposal, ProposalKind, State, Status
from memory.models.content import Content, Draft, Source
from memory.models.numbered import SPAN, row_id
from memory.models.scans import ScannedEntry, ScannedProposal
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.filing import Filer
from memory.text.cleaning import quotable

Scanned = TypeVar("Scanned", ScannedEntry, ScannedProposal)


@dataclass(frozen=True)
class Reported:
    outcome: str
    source: str
    says: str
    found: Found
    # Where in the statement `found.now` belongs.
    places: Sequence[int] = ()
    # The place among the entry's sources of one that no longer holds, and one that does.
    cites: tuple[int, Source] | None = None


@dataclass(frozen=True)
class Examined:
    """One entry or pending proposal. `unfound` are places among its sources."""

    number: int
    unfound: Sequence[int] = ()
    is_true: bool = False
    findings: Sequence[Reported] = ()
    # Earlier findings, by their checks, whose change has been undone.
    reverted: Sequence[int] = ()


class FiledCheck(NamedTuple):
    entry: int
    name: str
    check: int
    proposal: int | None
    is_new: bool


@dataclass
class RecordedScan:
    filed: list[FiledCheck] = field(default_factory=list)
    withdrawn: list[int] = field(default_factory=list)


def record_scan(
    caller: Caller, commit: str, entries: Sequence[Examined], proposals: Sequence[Examined] = ()
) -> RecordedScan:
    """`commit` is the one that was scanned. An entry that was retired meanwhile is passed over."""
    with acting(caller, Right.WRITE) as act:
        project, numbers = act.project, [each.number for each in entries]
        if len(set(numbers)) < len(numbers):
            raise Invalid("Give each entry once, with all its findings.", field="entries")
        current = Entry.objects.filter(state=State.CURRENT).by_number(project, numbers)
        entries = [each for each in entries if each.number in current]
        affected = [each for each in entries if each.findings or each.reverted]
        require_intact(project, [current[each.number] for each in affected])
        filer = _ScanFiler(act, commit, list(current.values()))
        for each in affected:
            filer.settle(current[each.number], each)
        _note(act, ScannedEntry, commit, (each for each in entries if not filer.open[each.number]))
        waiting = Proposal.objects.numbered(project, (each.number for each in proposals))
        pending = set(waiting.filter(status=Status.PENDING).values_list("number", flat=True))
        _note(act, ScannedProposal, commit, (each for each in proposals if each.number in pending))
        return filer.scan


class _ScanFiler(Filer):
    def __init__(self, act: Act, commit: str, entries: Sequence[Entry]) -> None:
        super().__init__(act)
        self.commit, self.scan = commit, RecordedScan()
        scans = Batch.objects.of(act.project).filter(format=Batch.SCAN)
        self._batches = dict(scans.values_list("name", "number"))
        self.open: dict[int, dict[int, str]] = defaultdict(dict)
        checks = Check.objects.filter(entry__in=entries, is_open=True, batch__in=scans)
        for entry, number, name in checks.values_list("entry", "number", "name"):
            self.open[entry % SPAN][number] = name
        waiting = Proposal.objects.filter(status=Status.PENDING, batch__in=scans)
        self._proposals = dict(waiting.values_list("replaces__0", "number"))

    def settle(self, entry: Entry, examined: Examined) -> None:
        """Bring the entry's open findings, and the replacement that they add up to, up to date."""
        still_open = self.open[entry.number]
        before = set(still_open)
        checks = [(self._record(entry, finding), finding) for finding in examined.findings]
        names = {finding.found.name for _, finding in checks}
        for number, name in list(still_open.items()):
            if name in names and number not in dict(checks):
                self._take_back(entry, number, "The source has changed again.")
            elif name not in names and number in examined.reverted:
                self._take_back(entry, number, f"It holds again at commit {self.commit[:8]}.")
        standing = [(number, finding) for number, finding in checks if number in still_open]
        if set(still_open) != before:
            if outdated := self._proposals.pop(entry.number, None):
                self.withdraw(outdated, "A later scan found otherwise.")
            self._propose(entry, [each for each in standing if each[1].found.now])
        for number, finding in standing:
            proposal = self._proposals.get(entry.number) if finding.found.now else None
            filed = FiledCheck(
                entry.number, finding.found.name, number, proposal, number not in before
            )
            self.scan.filed.append(filed)

    def _record(self, entry: Entry, finding: Reported) -> int:
        found = finding.found
        if not found.name or found.name not in entry.statement:
            raise Invalid(
                f"The name of a finding is no part of entry {entry.number}.", field="name"
            )
        commit = {name: quotable(value) for name, value in found.commit.items()}
        found = Found(found.name, quotable(found.now), quotable(found.said), commit)
        source, says = " ".join(quotable(finding.source).split()), quotable(finding.says)
        self._under(found)
        number, is_new = self.check(entry.number, finding.outcome, source, says, found)
        if is_new:
            self.open[entry.number][number] = found.name
        return number

    def _propose(self, entry: Entry, findings: list[tuple[int, Reported]]) -> None:
        edits = [Edit(at, f.found.name, f.found.now) for _, f in findings for at in f.places]
        statement = corrected(entry.statement, edits)
        if statement == entry.statement or statement != quotable(statement):
            return
        sources = dict(enumerate(Content.of(entry).sources))
        for place, (locator, excerpt) in (f.cites for _, f in findings if f.cites):
            sources[place] = Source(quotable(locator), quotable(excerpt))
        draft = Draft(statement, sources=list(sources.values()))
        check, first = findings[0]
        commit = first.found.commit
        subject = commit["message"].partition("\n")[0]
        filing = Filing(
            ProposalKind.REPLACE,
            inheritance.replacement(self.act.project, draft, [entry]),
            [entry.number],
            contradicted=shorten(", ".join(finding.found.name for _, finding in findings)),
            reason=quotable(
                f"{commit['author']} changed {first.source} in {commit['id'][:8]}: {subject}"
            ),
            check=check,
        )
        self._under(first.found)
        try:
            self._proposals[entry.number], _ = self.propose(filing)
        except Duplicate:
            return  # Another entry says it already, so this one only has to go.

    def _take_back(self, entry: Entry, check: int, note: str) -> None:
        self.withdraw_check(check, note)
        del self.open[entry.number][check]
        self.scan.withdrawn.append(check)

    def _under(self, found: Found) -> None:
        """What is filed next joins the batch of the commit that caused it."""
        if self.origin and self.batch:
            self._batches[self.origin.name] = self.batch
        self.origin = events.BatchImported(
            name=f"commit {found.commit['id'][:8]}", format=Batch.SCAN
        )
        self.batch = self._batches.get(self.origin.name)


def _note(act: Act, model: type[Scanned], commit: str, rows: Iterable[Examined]) -> None:
    """What was found in one repository stays found, though another's scan does not find it."""
    seen = {row_id(act.project.pk, row.number): row for row in rows if row.is_true or row.unfound}
    found = set(model.objects.filter(pk__in=seen, unfound=[]).values_list("pk", flat=True))
    now = clock.now()
    notes = [
        model(pk=pk, commit=commit, at=now, unfound=list(row.unfound))
        for pk, row in seen.items()
        if not (row.unfound and pk in found)
    ]
    model.objects.bulk_create(
        notes,
        update_conflicts=True,
        unique_fields=["pk"],
        update_fields=["commit", "at", "unfound"],
    )
