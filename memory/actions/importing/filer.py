"""Files an import's proposals and divergences, with a few queries for each chunk of records."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from memory.actions.importing.incoming import Incoming, Progress, chunks
from memory.actions.importing.report import Report
from memory.actions.propose import file_addition
from memory.errors import Duplicate, Refusal
from memory.formats.words import shorten
from memory.gate.precedents import Precedents
from memory.ledger.append import Act
from memory.models import Batch, Closure, Entry, Outcome, Proposal, ProposalKind, State, Status
from memory.models.content import Content, Draft
from memory.steps.admitting import keep_episode
from memory.steps.divergences import close_divergence, note_check
from memory.steps.filing import Filing, file_proposal, mark_withdrawn, open_batch
from memory.steps.imported import Known
from memory.text.sameness import normalise

_Request = tuple[str, str, tuple[int, ...]]


class Filer:
    def __init__(self, act: Act, report: Report, progress: Progress) -> None:
        self.act = act
        self.report = report
        self.progress = progress
        self.precedents = Precedents(act.project, ())
        self.earlier_batches = Batch.objects.of(act.project).filter(name=report.name)
        self._pending: dict[_Request, int] = {}
        ours = Proposal.objects.filter(batch__in=self.earlier_batches, status=Status.PENDING)
        self._ours = set(ours.values_list("number", flat=True))
        self._withdrawn: set[int] = set()

    @property
    def batch(self) -> int:
        """Opened on first use, so that an import that changes nothing leaves no event."""
        report = self.report
        if report.batch is None:
            report.batch = open_batch(self.act, report.name, report.format, adopted=report.adopted)
        return report.batch

    def each(self, items: Sequence[Incoming], stage: str) -> Iterator[Sequence[Incoming]]:
        """Chunks of items, each once the record's precedents for it have been looked up."""
        for chunk in chunks(items, stage, self.progress):
            for item in chunk:
                item.fingerprint = item.fingerprint or self.act.fingerprint(item.content.statement)
            fingerprints = [item.fingerprint for item in chunk]
            self.precedents = Precedents(self.act.project, fingerprints)
            alike = Proposal.objects.filter(fingerprint__in=fingerprints, project=self.act.project)
            for number, status, fingerprint, context, replaces in alike.values_list(
                "number", "status", "fingerprint", "context", "replaces"
            ):
                if status == Status.PENDING:
                    self._pending[fingerprint, normalise(context), tuple(replaces)] = number
            yield chunk

    def duplicate(self, item: Incoming) -> int | None:
        return self.precedents.duplicate(item.fingerprint, item.content.context)

    def revives(self, item: Incoming) -> bool:
        return self.precedents.revived(item.fingerprint, item.content.context) is not None

    def sound_premises(self, items: Sequence[Incoming], by_ref: Mapping[str, Incoming]) -> set[int]:
        """Of the entries that these records derive from, those that anything new may rest on."""
        wanted = (by_ref[ref].entry or 0 for item in items for ref in item.record.derived_from)
        rows = Entry.objects.numbered(self.act.project, wanted)
        sound = rows.filter(state=State.CURRENT, suspended_by=None)
        return set(sound.values_list("number", flat=True))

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
        """Propose the record as a new entry, unless the record says it or the queue has it."""
        if entry := self.duplicate(item):
            return item.stand_for(entry, f"Entry {entry} already says this.")
        request = (item.fingerprint, normalise(item.content.context), ())
        twin = self._pending.get(request)
        if twin and twin not in self._withdrawn:
            return self._waits(item, twin, f"Proposal {twin} already asks for this.")
        content = self.with_episode(item, replace(item.content, premises=tuple(premises)))
        filing = Filing(
            ProposalKind.ADD,
            content,
            reason=shorten(f"{item.record.reason} {item.row.note}"),
            batch=self.batch,
            undecided=item.status == "pending",
        )
        if self.revives(item):
            # If that is refused, it waits as a plain addition, which still warns its reviewer.
            with contextlib.suppress(Refusal):
                return self._revive(item, content, filing)
        self._pending[request] = file_proposal(self.act, filing)
        return self._waits(item, self._pending[request])

    def _revive(self, item: Incoming, content: Content, filing: Filing) -> None:
        """Rare enough to take the long way, which finds the successor that it contradicts."""
        draft = Draft(
            content.statement,
            content.ends,
            content.sources,
            content.premises or None,
            content.episodes,
            kind=content.kind,
            subject=content.subject,
            context=content.context,
            tags=content.tags,
        )
        try:
            proposal = file_addition(self.act, draft, filing).proposal
        except Duplicate as duplicate:
            item.stand_for(duplicate.entry, duplicate.message)
        else:
            self._waits(item, proposal.number, "It would bring back a retired statement.")

    def propose(self, item: Incoming, filing: Filing) -> None:
        """File a replacement, unless someone has already proposed the same words."""
        assert filing.content
        request = (item.fingerprint, normalise(filing.content.context), tuple(filing.replaces))
        twin = self._pending.get(request)
        if twin and twin not in self._withdrawn and filing.check:
            self._waits(item, twin, f"Proposal {twin} already asks for this.")
        else:
            self._waits(item, self.file(filing))

    def file(self, filing: Filing) -> int:
        filing = replace(filing, reason=shorten(filing.reason), batch=self.batch)
        return file_proposal(self.act, filing)

    def diverge(self, entry: int, outcome: Outcome, source: str, says: str = "") -> int:
        return note_check(self.act, entry, outcome, source, shorten(says), batch=self.batch)

    def withdraw(self, line: Known, *, divergence: bool = True) -> None:
        """Take back what this source asked for earlier, whoever imported it then.

        A source is known by its name alone. What was proposed outside its imports stays.
        """
        note = f"{self.report.name} was imported again, and no longer asks for this."
        if line.proposal in self._ours and line.proposal not in self._withdrawn:
            mark_withdrawn(self.act, line.proposal, note)
            self._withdrawn.add(line.proposal)
        if divergence and line.is_diverging and line.divergence:
            close_divergence(self.act, line.divergence, Closure.WITHDRAWN, note)
            line.is_diverging = False

    def with_episode(self, item: Incoming, content: Content) -> Content:
        if not item.record.episode:
            return content
        episode = keep_episode(self.act, item.locator, item.record.episode)
        return replace(content, episodes=(episode,))

    def _waits(self, item: Incoming, proposal: int, note: str = "") -> None:
        item.proposal = item.row.proposal = proposal
        item.row.outcome = "pending"
        item.row.remark(note)


def partly_superseded(item: Incoming) -> str:
    by = ", ".join(new.record.ref for new in item.successors)
    return item.record.reason or f"It is partly superseded{f' by {by}' if by else ''}."
