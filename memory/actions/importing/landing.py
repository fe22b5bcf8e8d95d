"""One state of a branch, reconciled as an import is. Under a grant, most of it takes effect."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memory.actions.importing import pairing
from memory.actions.importing.commit_filer import CommitFiler
from memory.actions.importing.incoming import Incoming, stored
from memory.actions.importing.reimport import Reimport
from memory.actions.importing.report import Report
from memory.actions.importing.upgrading import keep_readings
from memory.formats.matching import wording
from memory.formats.records import DROPPED
from memory.gate.assessment import Assessment, assess_effects
from memory.gate.grants import Reach
from memory.gate.repeats import Repeats
from memory.ledger.append import Act
from memory.models import Entry, Proposal, ProposalKind, Status
from memory.models.imports import ImportedSource, Past
from memory.steps import imported
from memory.steps.accepting import carry_out
from memory.steps.imported import REMOVED, Digests, Known
from memory.syncing.deliveries import Landing

FORMAT = "git"
APPLIED, PENDING, WITHDRAWN = "applied", "pending", "withdrawn"


class SyncedChange(NamedTuple):
    outcome: str
    proposal: int
    kind: str
    commit: str
    file: str = ""
    line: int = 0
    batch: int | None = None
    # Why it waits in spite of a grant.
    note: str = ""


class Reconciling:
    def __init__(
        self,
        act: Act,
        source: ImportedSource,
        landing: Landing,
        items: Sequence[Incoming],
        granted_by: int | None,
    ) -> None:
        self.act, self.project, self.source = act, act.project, source
        self.landing, self.items, self.granted_by = landing, items, granted_by
        self.digests = Digests(act.project)
        self.lines = imported.load(source.lines.all())
        for line in self.lines:
            line.key = self.digests.of_key(line.key)
        imported.follow_up(act.project, self.lines)

    def run(self, *, must_be_the_same: bool) -> list[SyncedChange]:
        self._recognise_writes()
        paired = pairing.pair(self.items, self.lines, self.digests)
        if must_be_the_same:
            pairing.require_same_source(self.source.name, paired)
        keep_readings(self.project, self.items, paired, self.digests, self.source.settled())
        self._recognise_moves(paired.pairs)
        report = Report(self.source.name, FORMAT)
        filer = CommitFiler(self.act, report, self.landing, self.lines, self.granted_by)
        refiled = self._take_over(filer) if self.granted_by else set()
        gone = (*DROPPED, REMOVED)
        corrected = {line for line in self.lines if line.is_retired and line.status not in gone}
        still_there = (line for line in self.lines if line.status != REMOVED or line.is_overtaken)
        held = sum(bool(line.successors) for line in still_there)
        for line in paired.left:
            if line in corrected and line.successors:
                line.entry = line.successors[0]  # Its removal is now asked of what replaced it.
                line.is_contested = True
        changes = Reimport(filer, self.items, paired, self.digests)
        changes.run()

        contested = {line.proposal for line in changes.removed if line.is_contested}
        for item, line in paired.pairs.items():
            if line in corrected and item.proposal in filer.filed:
                contested.add(item.proposal)
                item.entry = item.entry or line.entry  # A further edit is contested too.
        proposals = Proposal.objects.by_number(self.project, filer.filed)
        notes: dict[int, str] = {}
        if self.granted_by:
            filed = [proposals[n] for n in sorted(proposals)]
            notes = self._apply(filed, contested, held, filer.repeats)
        self._save(changes.removed)
        withdrawn = [number for number in report.withdrawn if number not in refiled]
        return [*self._withdrawn(withdrawn), *self._filed(filer, proposals, notes, changes.removed)]

    def _recognise_writes(self) -> None:
        """A line that now has its successor's words was brought up to date, and asks nothing."""
        outdated = [line for line in self.lines if line.is_behind and line.successors]
        now = Entry.objects.by_number(self.project, (n for o in outdated for n in o.successors))
        said = {item.digested(self.digests)[0] for item in self.items}
        for line in outdated:
            for number in line.successors:
                words = self.digests.of(now[number].statement)
                if words in said and line.wording not in said and not line.is_waiting:
                    line.wording, line.text = words, now[number].statement
                    line.entry, line.successors = number, (number,)
                    line.proposal = line.divergence = None
                    line.is_edited = False
        held = {number for line in self.lines for number in line.successors}
        placed = imported.placed_in(self.project, self.source.name)
        meant = {wording(entry.statement): entry for entry in placed if entry.number not in held}
        for item in self.items if meant else ():
            if entry := meant.pop(wording(item.content.statement), None):
                item.entry = entry.number
                self.lines.append(Known.of(stored(item, self.digests), entry))

    def _recognise_moves(self, pairs: dict[Incoming, Known]) -> None:
        """The bullets under a corrected one have a new context, which their entries got first."""
        contexts = {item: item.digested(self.digests)[1] for item in pairs}
        moved = {item: line for item, line in pairs.items() if line.context != contexts[item]}
        entries = Entry.objects.by_number(self.project, (m.entry or 0 for m in moved.values()))
        for item, line in moved.items():
            entry = entries.get(line.entry or 0)
            if entry and entry.context == item.content.context and not line.is_waiting:
                line.context = contexts[item]

    def _take_over(self, filer: CommitFiler) -> set[int]:
        """What was proposed without a grant is asked for again, now that it has been reviewed."""
        waiting = {line.proposal: line for line in self.lines if line.is_waiting and line.proposal}
        rows = Proposal.objects.numbered(self.project, waiting)
        numbers = set(rows.filter(commit__granted_by=None).values_list("number", flat=True))
        for line in self.lines:
            if line.proposal in numbers:
                filer.take_back(line, divergence=False)
                line.is_waiting, line.is_overtaken = False, True
        return numbers

    def _apply(
        self,
        proposals: list[Proposal],
        contested: Collection[int | None],
        held: int,
        repeats: Repeats,
    ) -> dict[int, str]:
        """Carries out what the grant covers, and says of the rest why it waits."""
        reach = Reach(self.project, self.source.name)
        # The past was lived with, and no reader here relied on what it undid.
        is_past = self.source.past == Past.REPLAYING
        removals = sum(proposal.kind == ProposalKind.RETRACT for proposal in proposals)
        is_sweeping = 2 * removals > held and not is_past

        def objection(assessment: Assessment) -> str:
            proposal = assessment.proposal
            if proposal.number in contested:
                return "its entry was corrected here meanwhile"
            if assessment.revives and not (is_past and self._was_undone_in_git(assessment, reach)):
                return f"it brings back retired entry {assessment.revives}"
            if not reach.covers(assessment.replaces):
                return "its entry is not one of this source's own"
            if is_sweeping and proposal.kind == ProposalKind.RETRACT:
                return "the commit removes most of the source"
            if proposal.undecided:
                return "its decision record has not been decided"
            return assessment.obstacle.message if assessment.obstacle else ""

        covered: list[Assessment] = []
        notes, taken = {}, set[int]()
        for assessment in assess_effects(self.project, proposals, repeats):
            aims = {old.number for old in assessment.replaces}
            if note := objection(assessment):
                notes[assessment.proposal.number] = note
            elif taken.isdisjoint(aims):
                covered.append(assessment)
                taken |= aims
        carry_out(self.act, covered, granted_by=self.granted_by)
        return notes

    def _was_undone_in_git(self, assessment: Assessment, reach: Reach) -> bool:
        revived = Entry.objects.find(self.project, assessment.revives or 0)
        return bool(revived.retired_commit_id and revived.granted_by_id) and reach.covers([revived])

    def _save(self, removed: Sequence[Known]) -> None:
        numbers = (item.proposal or 0 for item in self.items)
        accepted = Proposal.objects.numbered(self.project, numbers).filter(status=Status.ACCEPTED)
        made = dict(accepted.filter(entry__isnull=False).values_list("number", "entry__number"))
        for item in self.items:
            item.entry = made.get(item.proposal or 0, item.entry)
        imported.save(self.source, [*(stored(i, self.digests) for i in self.items), *removed])

    def _withdrawn(self, numbers: Collection[int]) -> Iterator[SyncedChange]:
        for number, proposal in sorted(Proposal.objects.by_number(self.project, numbers).items()):
            yield SyncedChange(WITHDRAWN, number, proposal.kind, self.landing.commits[-1].id)

    def _filed(
        self,
        filer: CommitFiler,
        proposals: dict[int, Proposal],
        notes: dict[int, str],
        removed: Sequence[Known],
    ) -> Iterator[SyncedChange]:
        where = {line.proposal: (line.file, line.line) for line in removed}
        where |= {item.proposal: (item.locator, item.record.line) for item in self.items}
        for number, authored in filer.filed.items():
            outcome = APPLIED if self.granted_by and number not in notes else PENDING
            file, line = where.get(number, ("", 0))
            kind, note = proposals[number].kind, notes.get(number, "")
            yield SyncedChange(outcome, number, kind, authored.id, file, line, filer.batch, note)
