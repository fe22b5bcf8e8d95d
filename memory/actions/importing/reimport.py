"""An ordinary import: what differs from the previous one becomes proposals and divergences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from memory.actions.importing import edits
from memory.actions.importing.filer import SourceFiler, partly_superseded
from memory.actions.importing.incoming import Incoming, chunks
from memory.actions.importing.pairing import Pairing, is_exported
from memory.actions.importing.report import Row
from memory.formats.context.titles import retitled
from memory.formats.matching import wording
from memory.formats.records import DROPPED, IN_FORCE
from memory.formats.words import shorten
from memory.gate import inheritance
from memory.gate.repetition import Filing
from memory.ledger.replay import require_intact
from memory.models import Check, Entry, Outcome, Proposal, ProposalKind
from memory.models.content import Content, Draft, distinct
from memory.steps.imported import REMOVED, Digests, Known
from memory.text.diff import changed_lines, contradicted


class Reimport:
    def __init__(
        self, filer: SourceFiler, items: Sequence[Incoming], pairing: Pairing, digests: Digests
    ) -> None:
        self.filer, self.items, self.digests = filer, items, digests
        self.project = filer.act.project
        self.lines, self.left = pairing
        self.by_ref = {item.record.ref: item for item in items}
        # Entries and proposals that an unchanged record still stands for, and no other may touch.
        self.held: set[int | None] = set()
        self.held_proposals: set[int | None] = set()
        # For a record in force: those that it replaces, whose entries are still current.
        self.displaced: dict[Incoming, list[Incoming]] = defaultdict(list)
        # The same for those that were already called retired at the previous import.
        self.displaced_before: dict[Incoming, list[Incoming]] = defaultdict(list)
        self.entries: dict[int, Entry] = {}
        self.waiting: dict[int, Proposal] = {}
        # Each statement that an edit would replace, with its new words.
        self.reworded: list[tuple[str, str]] = []
        # Rows for the report, and lines to remember, of records that are no longer there.
        self.removals: list[Row] = []
        self.removed: list[Known] = []

    def run(self) -> None:
        for item, line in self.lines.items():
            self._carry_over(item, line)
        unlinked = [item for item, line in self.lines.items() if line.unlinked]
        sound = self.filer.sound_premises(unlinked, self.by_ref)
        changed = [item for item in self.items if not self._is_unchanged(item, sound)]
        self.filer.expect(entries=(i.entry for i in changed if i.entry and i.status in DROPPED))
        dropped = [item for item in changed if item.status in DROPPED and self._drop(item)]
        changed = [item for item in changed if item.status not in DROPPED]
        refiled = self.displaced.keys() - changed
        changed += [
            successor
            for successor in self.displaced
            if successor in refiled and self._refile(successor)
        ]
        for line in self.left:
            if line.status != REMOVED:
                self._withdraw(line)
        for chunk in self.filer.each(changed, "Filing"):
            self._load(chunk)
            premises = self.filer.premises(chunk, self.by_ref)
            for item in chunk:
                self._change(item, premises.get(item, []))
        self._retract_dropped(dropped)
        self._retract_removed()

    def _carry_over(self, item: Incoming, line: Known) -> None:
        """Take over what its line stood for."""
        item.entry, item.proposal, item.divergence = line.entry, line.proposal, line.divergence
        item.row.entry, item.unlinked = line.entry, line.unlinked
        if item.is_held:
            item.keep(line)
        words, context, details = item.digested(self.digests)
        item.is_forgotten = line.is_forgotten and line.wording == words
        same_ending = "ends" not in line.edited(context, details)
        if item.has_lapsed and same_ending and line.successors and line.status in IN_FORCE:
            # Its entry outlived the date, so it was extended here. The source says nothing new.
            item.status = item.record.status

    def _is_unchanged(self, item: Incoming, sound: set[int]) -> bool:
        line = self.lines.get(item)
        if item.is_held:
            self.held.add(item.entry)
            self.held_proposals.add(item.proposal)
            return True
        if line is None or line.is_overtaken:
            return False
        if item.status in DROPPED and line.status in DROPPED:
            if line.entry and not line.is_retired and (successor := item.successor_in_force):
                self.displaced_before[successor].append(item)
            return True
        words, context, details = item.digested(self.digests)
        if (line.status, line.wording) != (item.status, words) or line.edited(context, details):
            return False
        if line.decided_otherwise(item.decided(self.digests)):
            return False
        missing = sum(self.by_ref[ref].entry not in sound for ref in item.record.derived_from)
        if missing < line.unlinked:
            return False
        self.held.add(line.entry)
        self.held_proposals.add(line.proposal)
        self._describe_unchanged(item, line)
        return True

    def _describe_unchanged(self, item: Incoming, line: Known) -> None:
        if line.is_waiting:
            item.row.remark(f"Proposal {line.proposal} still waits for a decision.")
        elif line.is_retired:
            successors = " and ".join(map(str, line.successors))
            how = f"replaced by entry {successors}" if successors else "retired"
            item.row.outcome = "out_of_date"
            item.row.remark(f"Entry {line.entry} was {how} here, but the source still says it.")
        elif line.is_edited:
            item.row.outcome = "out_of_date"
            item.row.remark(f"Entry {line.entry} was accepted in other words than the source has.")

    def _withdraw(self, line: Known, *, divergence: bool = True) -> None:
        if line.proposal is None or line.proposal not in self.held_proposals:
            self.filer.take_back(line, divergence=divergence)

    def _drop(self, item: Incoming) -> bool:
        """For a record that the source calls retired: whether it has an entry to retire."""
        if line := self.lines.get(item):
            self._withdraw(line)
            item.proposal = item.divergence = None
        if not line or line.entry is None or line.is_retired or line.entry in self.held:
            item.row.outcome = "unchanged" if line and line.is_retired else "skipped"
            item.row.remark(f"The source calls it {item.status}.")
            return False
        item.divergence = self.filer.diverge(line.entry, Outcome.GONE, item.locator, _fate(item))
        if successor := item.successor_in_force:
            self.displaced[successor].append(item)
        return True

    def _refile(self, successor: Incoming) -> bool:
        """An unchanged record that waits as an addition has since been named a successor."""
        line = self.lines[successor]
        if line.is_waiting and line.entry is None and not successor.is_held:
            self.held_proposals.discard(line.proposal)
            successor.row.note = successor.record.note
            return True
        return False

    def _load(self, items: Sequence[Incoming]) -> None:
        lines = [self.lines[item] for item in items if item in self.lines]
        numbers = (line.proposal or 0 for line in lines if line.is_waiting or line.is_overtaken)
        self.waiting = Proposal.objects.by_number(self.project, numbers)
        wanted = [number for line in lines for number in line.successors]
        wanted += [number for proposal in self.waiting.values() for number in proposal.replaces]
        wanted += [old.entry or 0 for item in items for old in self._displaced_by(item)]
        self.entries = Entry.objects.by_number(self.project, wanted)
        require_intact(self.project, list(self.entries.values()))

    def _change(self, item: Incoming, premises: list[int]) -> None:
        line = self.lines.get(item)
        if line is None:
            return self._add(item, premises)
        earlier = self.waiting.get(line.proposal or 0)
        # Words that were refused, or corrected here, are not proposed again for a new heading.
        speaks = (
            line.status != item.status
            or line.decided_otherwise(item.decided(self.digests))
            or line.wording != self.digests.of(item.content.statement)
            or (earlier is not None and wording(earlier.statement) == wording(item.row.statement))
        )
        self._withdraw(line, divergence=speaks)
        if line.successors and line.entry not in self.held:
            self._edit(item, line, self._edited(item, line, earlier), premises, speaks=speaks)
        elif speaks or (line.entry and line.entry in self.held):
            item.entry = item.row.entry = item.divergence = None
            self._add(item, premises)
        else:
            self._describe_unchanged(item, line)
        return None

    def _displaced_by(self, item: Incoming) -> list[Incoming]:
        """Only a record in force has any: an undecided one retires nothing."""
        before = [old for old in self.displaced_before.get(item, ()) if old.entry not in self.held]
        return [*self.displaced.get(item, ()), *before]

    def _add(self, item: Incoming, premises: list[int]) -> None:
        displaced = self.displaced.get(item, [])
        numbers = distinct(old.entry or 0 for old in self._displaced_by(item))
        duplicate = self.filer.duplicate(item)
        if not numbers or (duplicate and duplicate not in numbers):
            return self.filer.add(item, premises)
        olds = [self.entries[number] for number in numbers]
        inherited = inheritance.replacement(self.project, Draft(item.content.statement), olds)
        content = replace(
            item.content,
            premises=distinct(n for n in premises if n not in numbers),
            subject=item.content.subject or inherited.subject,
            pinned=inherited.pinned,
        )
        filing = Filing(
            ProposalKind.REPLACE,
            content,
            numbers,
            contradicted=contradicted(olds[0].statement, content.statement),
            reason=f"{item.record.ref} replaces it in {self.filer.report.name}",
            check=displaced[0].divergence if displaced else None,
            episode=item.episode,
        )
        self.filer.ask(item, filing)
        item.row.was = olds[0].statement
        for old in displaced:
            old.row.outcome, old.row.proposal = "pending", item.proposal
        return None

    def _edit(
        self, item: Incoming, line: Known, edited: set[str], premises: list[int], *, speaks: bool
    ) -> None:
        successors = [self.entries[number] for number in line.successors]
        words = wording(item.content.statement)
        agreeing = [successor for successor in successors if wording(successor.statement) == words]
        old = (agreeing or successors)[0]
        if agreeing:
            item.stand_for(old.number)
        elif (
            speaks
            and (duplicate := self.filer.duplicate(item))
            and duplicate not in line.successors
        ):
            # It now repeats another entry, so its own has lost its source.
            self.left.append(line)
            return item.stand_for(duplicate, f"Entry {duplicate} already says this.")
        statement = item.content.statement if speaks and not agreeing else old.statement
        if statement == old.statement and self._only_follows_parent(item, old):
            edited -= {"context"}
        draft = edits.draft(statement, item, old, edited, premises)
        if statement != old.statement:
            self._reword(item, old, draft)
        elif edits.DECISION in edited and (before := edits.document_before(item, old)) is not None:
            self._redecide(item, old, self._inherit(item, draft, old), before)
        elif not inheritance.changes_nothing(content := self._inherit(item, draft, old), [old]):
            self._restate(item, old, content)
        elif not agreeing:
            self._describe_unchanged(item, line)
        if line.status != item.status and item.status != "current" and statement == old.statement:
            undecided = item.status == "pending"
            says = "It is no longer decided." if undecided else partly_superseded(item)
            item.divergence = self.filer.diverge(old.number, Outcome.DIFFERS, item.locator, says)
            item.row.outcome = "pending"
            item.row.remark(f"{says} A divergence waits in the queue.")
        return None

    def _only_follows_parent(self, item: Incoming, old: Entry) -> bool:
        """Accepting its parent's edit gives it this context, so it needs no proposal of its own."""
        context = old.context
        for before, after in self.reworded if old.premises else ():
            context = retitled(context, before, after)
        return context == item.content.context

    def _edited(self, item: Incoming, line: Known, earlier: Proposal | None) -> set[str]:
        _, context, details = item.digested(self.digests)
        edited = line.edited(context, details)
        if item.unlinked < line.unlinked:
            edited.add(edits.LINKS)
        if line.decided_otherwise(item.decided(self.digests)) or (earlier and earlier.episodes):
            edited.add(edits.DECISION)
        if earlier and earlier.has_statement:
            base = self.entries[(earlier.replaces or line.successors)[0]]
            edited |= edits.still_asked(Content.of(earlier), Content.of(base), item)
        return edited

    def _restate(self, item: Incoming, old: Entry, content: Content) -> None:
        what = "its context" if content.context != old.context else "its details"
        reason, note = f"{what} changed in {item.locator}", f"Only {what} changed."
        if linked := " and ".join(str(n) for n in content.premises if n not in old.premises):
            reason = f"{item.locator} says that it derives from entry {linked}"
            note = f"It is proposed to derive from entry {linked}."
        undecided = item.status == "pending"
        filing = Filing(
            ProposalKind.REPLACE, content, [old.number], what, reason, undecided=undecided
        )
        self.filer.ask(item, filing)
        item.row.remark(note)
        item.row.entry, item.row.was = old.number, old.statement

    def _redecide(self, item: Incoming, old: Entry, content: Content, before: str) -> None:
        """The statement is only the decision's opening, and the change lies further down."""
        says, removed = edits.differences(before, item.record.episode)
        item.divergence = self.filer.diverge(old.number, Outcome.DIFFERS, item.locator, says)
        filing = Filing(
            ProposalKind.REPLACE,
            content,
            [old.number],
            contradicted=removed,
            reason=f"its decision was edited in {item.locator}",
            check=item.divergence,
            undecided=item.status == "pending",
            episode=item.episode,
        )
        self.filer.ask(item, filing)
        item.row.remark("Its decision was edited further down.")
        item.row.entry, item.row.changes = old.number, changed_lines(before, item.record.episode)

    def _inherit(
        self, item: Incoming, draft: Draft, old: Entry, check: Check | None = None
    ) -> Content:
        content = inheritance.replacement(self.project, draft, [old], check)
        if content.has_evidence or inheritance.changes_nothing(content, [old]):
            return content
        return replace(content, sources=item.content.sources)

    def _reword(self, item: Incoming, old: Entry, draft: Draft) -> None:
        self.reworded.append((old.statement, draft.statement))
        check = Check(outcome=Outcome.DIFFERS, source=item.locator, says=draft.statement)
        item.divergence = self.filer.diverge(old.number, Outcome.DIFFERS, check.source, check.says)
        filing = Filing(
            ProposalKind.REPLACE,
            self._inherit(item, draft, old, check),
            [old.number],
            contradicted=contradicted(old.statement, draft.statement),
            reason=f"it was edited in {item.locator}",
            check=item.divergence,
            undecided=item.status == "pending",
            episode=item.episode,
        )
        self.filer.ask(item, filing)
        item.row.entry, item.row.was = old.number, old.statement

    def _retract_dropped(self, items: Sequence[Incoming]) -> None:
        """Those that no successor's proposal has taken over."""
        self.filer.expect(entries=(item.entry for item in items if item.entry))
        for item in items:
            item.row.remark(_fate(item))
            if item.row.proposal is None and item.entry:
                reason = f"{item.locator} no longer holds it. {_fate(item)}"
                item.proposal = self._retract(item.entry, reason, item.divergence)
                item.row.outcome, item.row.proposal = "pending", item.proposal

    def _retract_removed(self) -> None:
        kept = {item.entry for item in self.items if item.status not in DROPPED}
        for chunk in chunks(self.left, "Filing", self.filer.progress):
            self.filer.expect(entries=(line.entry for line in chunk if line.entry))
            for line in chunk:
                if line.status == REMOVED:
                    if line.is_overtaken and line.entry not in kept:
                        self._remove(line)
                    elif line.is_waiting or line.is_diverging or is_exported(line):
                        self.removed.append(line)
                elif line.entry not in kept and line.status not in DROPPED:
                    kept.add(line.entry or 0)
                    self._remove(line)

    def _remove(self, line: Known) -> None:
        if line.entry is None or line.is_retired:
            return
        file = line.file or self.filer.report.name
        line.status = REMOVED
        line.divergence = self.filer.diverge(line.entry, Outcome.GONE, file)
        line.proposal = self._retract(line.entry, f"it was removed from {file}", line.divergence)
        self.removed.append(line)
        # A line number now means another line.
        ref = line.ref or f"entry {line.entry}"
        ref = ref if line.key else f"{ref} (removed)"
        note = "It was removed from the source."
        self.removals.append(
            Row(ref, "pending", line.entry, line.proposal, (), note, was=line.text)
        )

    def _retract(self, entry: int, reason: str, check: int | None) -> int:
        filing = Filing(ProposalKind.RETRACT, replaces=[entry], reason=shorten(reason), check=check)
        return self.filer.propose(filing)[0]


def _fate(item: Incoming) -> str:
    by = ", ".join(item.row.replaced_by)
    return f"The source now calls it {item.status}{f' by {by}' if by else ''}."
