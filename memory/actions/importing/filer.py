"""Takes an import's records to the filing step, and notes on each what came of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from memory.actions.importing.incoming import Incoming, Progress, chunks
from memory.actions.importing.report import Report
from memory.errors import Duplicate
from memory.formats.words import shorten
from memory.gate.repetition import Filing
from memory.ledger.append import Act
from memory.ledger.events import BatchImported
from memory.models import Batch, Check, Entry, Outcome, Proposal, ProposalKind, State, Status
from memory.steps.filing import Filer
from memory.steps.imported import Known


class SourceFiler(Filer):
    def __init__(self, act: Act, report: Report, progress: Progress) -> None:
        super().__init__(
            act, BatchImported(name=report.name, format=report.format, adopted=report.adopted)
        )
        self.report, self.progress = report, progress
        # The entries that it has adopted, and that are not suspended.
        self.adopted: set[int] = set()
        ours = Batch.objects.of(act.project).filter(name=report.name)
        proposals = Proposal.objects.filter(batch__in=ours, status=Status.PENDING)
        checks = Check.objects.filter(batch__in=ours, is_open=True)
        self._our_proposals = set(proposals.values_list("number", flat=True))
        self._our_checks = set(checks.values_list("number", flat=True))

    def each(self, items: Sequence[Incoming], stage: str) -> Iterator[Sequence[Incoming]]:
        """Chunks of items, each once what the record knows of it has been looked up."""
        for chunk in chunks(items, stage, self.progress):
            for item in chunk:
                item.fingerprint = item.fingerprint or self.act.fingerprint(item.content.statement)
            self.expect((item.fingerprint for item in chunk), (i.entry for i in chunk if i.entry))
            self.precedents.repeats.expected = [item.content.statement for item in chunk]
            yield chunk

    def duplicate(self, item: Incoming) -> int | None:
        return self.precedents.duplicate(
            item.fingerprint, item.content.statement, item.content.context
        )

    def revives(self, item: Incoming) -> bool:
        return self.precedents.brought_back(item.fingerprint, item.content) is not None

    def warn_of_repeat(self, item: Incoming) -> None:
        if self.revives(item):
            item.row.remark("It would bring back a retired statement.")
        elif repeats := self.precedents.repeats.of(item.content.statement):
            item.row.remark(f"It may repeat retired entry {repeats[0].retired}.")

    def sound_premises(self, items: Sequence[Incoming], by_ref: Mapping[str, Incoming]) -> set[int]:
        """Of the entries that these records derive from, those that anything new may rest on."""
        wanted = {by_ref[ref].entry or 0 for item in items for ref in item.record.derived_from}
        unwritten = wanted & self.adopted if self.act.is_rehearsal else set()
        rows = Entry.objects.numbered(self.act.project, wanted)
        sound = rows.filter(state=State.CURRENT, suspended_by=None)
        return unwritten.union(sound.values_list("number", flat=True))

    def premises(
        self, items: Sequence[Incoming], by_ref: Mapping[str, Incoming]
    ) -> dict[Incoming, list[int]]:
        """The entries that each may derive from. A proposal cannot rest on another proposal."""
        sound = self.sound_premises(items, by_ref)
        found: dict[Incoming, list[int]] = {}
        for item in items:
            item.unlinked = 0
            for ref in item.record.derived_from:
                entry = by_ref[ref].entry
                if entry not in sound:
                    item.await_premise(ref)
                elif entry not in found.setdefault(item, []):
                    found[item].append(entry)
        return found

    def add(self, item: Incoming, premises: Sequence[int] = ()) -> None:
        filing = Filing(
            ProposalKind.ADD,
            replace(item.content, premises=tuple(premises)),
            reason=f"{item.record.reason} {item.row.note}",
            undecided=item.status == "pending",
            episode=item.episode,
        )
        if self.ask(item, filing):
            self.warn_of_repeat(item)

    def ask(self, item: Incoming, filing: Filing) -> bool:
        """Whether the record now waits for a decision."""
        try:
            number, is_new = self.propose(replace(filing, reason=shorten(filing.reason)))
        except Duplicate as duplicate:
            item.stand_for(item.entry or duplicate.entry, duplicate.message)
            return False
        item.proposal = item.row.proposal = number
        item.row.outcome = "pending"
        item.row.remark("" if is_new else f"Proposal {number} already asks for this.")
        return True

    def diverge(self, entry: int, outcome: Outcome, source: str, says: str = "") -> int:
        return self.check(entry, outcome, source, shorten(says))[0]

    def take_back(self, line: Known, *, divergence: bool = True) -> None:
        """Withdraw what this source asked for earlier, whoever imported it then.

        A source is known by its name alone. What was filed outside its imports stays.
        """
        note = f"{self.report.name} was imported again, and no longer asks for this."
        if line.proposal in self._our_proposals and self._stands_in(line.proposal):
            self.report.withdrawn.append(line.proposal)
            self.withdraw(line.proposal, note)
        if divergence and line.divergence in self._our_checks:
            self.withdraw_check(line.divergence, note)
            line.is_diverging = False


def partly_superseded(item: Incoming) -> str:
    by = ", ".join(new.record.ref for new in item.successors)
    return item.record.reason or f"It is partly superseded{f' by {by}' if by else ''}."
