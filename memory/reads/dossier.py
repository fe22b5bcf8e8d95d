"""Gathers all that the review page shows about a proposal, from one snapshot."""

from contextlib import suppress
from dataclasses import dataclass, field

from django.db.models import Count

from memory.errors import Invalid
from memory.gate.amending import edited
from memory.gate.assessment import Assessment, assess
from memory.gate.talking import latest_comment
from memory.models import Batch, Check, Commit, Entry, Episode, Proposal, Status
from memory.models.content import NO_EDIT, Content, Edit, Source
from memory.permissions import Caller, Right, visible_receipts
from memory.reads.affected import Consequences, RetiredPremise, changes_shown, consequences_of
from memory.reads.claims import LastScan, last_scan
from memory.reads.history.runs import runs
from memory.reads.reading import Read, reading
from memory.reads.repeats import ShownRepeat, with_entries
from memory.search import Shelf
from memory.text.diff import Piece, changed_lines

LISTED = 50


@dataclass
class Dossier:
    # With the reader's edit, while they are making one. `asked` is always as it was filed.
    proposal: Proposal
    asked: Assessment | None = None
    # The entry that it became, or the proposal that took its place.
    became: Entry | None = None
    revision: Proposal | None = None
    batch: Batch | None = None
    assessment: Assessment | None = None
    olds: list[Entry] = field(default_factory=list)
    premises: list[Entry] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    # How its document differs from the one that the replaced entry rests on.
    document_changes: list[Piece] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    commit: Commit | None = None
    revived: Entry | None = None
    findings: list[ShownRepeat] = field(default_factory=list)
    # For an outdated proposal: the entry whose retirement overtook it.
    overtaken_by: Entry | None = None
    # Why the entries that it replaces are suspended.
    changes: list[RetiredPremise] = field(default_factory=list)
    consequences: Consequences = field(default_factory=Consequences)
    similar_entries: list[Entry] = field(default_factory=list)
    similar_proposals: list[Proposal] = field(default_factory=list)
    # {"times": 14, "readers": 3}, since the first open divergence.
    served: dict[str, int] | None = None
    last_scan: LastScan | None = None
    last_comment: int = 0
    withheld: list[str] = field(default_factory=list)
    # Entries that it would retire and that do not match the ledger. Nothing is judged by those.
    altered_olds: list[int] = field(default_factory=list)

    @property
    def old_text(self) -> str:
        return "\n".join(old.statement for old in self.olds)

    @property
    def only_old(self) -> Entry | None:
        return self.olds[0] if len(self.olds) == 1 else None

    @property
    def refilings(self) -> list[list[int]]:
        """What it could replace now: a successor of the entry that overtook it, and the rest."""
        rest = [old.number for old in self.olds if old.is_current]
        successors = self.overtaken_by.successors if self.overtaken_by else []
        return [list(dict.fromkeys([successor.number, *rest])) for successor in successors]

    @property
    def sources(self) -> list[Source]:
        """Without the excerpts that are already shown as checks."""
        seen = {(check.source, check.says) for check in self.checks}
        cited = Content.of(self.proposal).sources
        return [Source(source.locator) if source in seen else source for source in cited]

    @property
    def dropped_sources(self) -> list[str]:
        before = {source["locator"] for old in self.olds for source in old.sources}
        return sorted(before - {source.locator for source in self.sources})

    @property
    def dropped_premises(self) -> list[int]:
        return sorted({n for old in self.olds for n in old.premises} - set(self.proposal.premises))

    @property
    def has_consequences(self) -> bool:
        alike = self.similar_entries or self.similar_proposals
        return bool(self.consequences or alike or (self.served or {}).get("times"))

    @property
    def was_kept(self) -> bool:
        """Whether it was accepted as an addition, and left the entry that it would replace."""
        return bool(self.became and self.proposal.replaces and not self.became.replaces)

    @property
    def is_contradicted(self) -> bool:
        return any(check.is_open for check in self.checks)


def gather(caller: Caller, number: int, edit: Edit = NO_EDIT) -> Dossier:
    project = caller.project
    with reading(caller) as read:
        named = Proposal.objects.select_related("author__person", "decided_by", "batch", "entry")
        proposal = read.find(named, number)
        dossier = Dossier(proposal, last_scan=last_scan(proposal), withheld=read.withheld)
        dossier.batch = next(iter(read.intact(filter(None, [proposal.batch]))), None)
        replaced = proposal.replaces or (proposal.entry.replaces if proposal.entry else [])
        if proposal.is_pending:
            dossier.last_comment = latest_comment(project)
            dossier.assessment = dossier.asked = assess(project, proposal)
            # An edit that cannot stand is the form's to explain.
            with suppress(Invalid):
                if changed := edited(dossier.asked, edit):
                    dossier.proposal, dossier.assessment = changed, assess(project, changed)
            replaced = [old.number for old in dossier.assessment.replaces]
        loaded = read.load(replaced + proposal.premises)
        if altered := [number for number in replaced if number in read.altered]:
            return Dossier(proposal, withheld=read.withheld, altered_olds=altered)
        dossier.olds = [loaded.get(n) or read.get(n) for n in replaced]
        dossier.premises = [loaded[n] for n in proposal.premises if n in loaded]
        _add_evidence(read, dossier)
        dossier.checks = read.intact(dossier.checks)
        if dossier.assessment:
            _add_consequences(read, dossier, dossier.assessment)
        else:
            _add_outcome(read, dossier)
        return dossier


def _add_outcome(read: Read, dossier: Dossier) -> None:
    proposal = dossier.proposal
    if proposal.outdated_by:
        dossier.overtaken_by = next(iter(read.archived([proposal.outdated_by])), None)
    elif proposal.entry:
        dossier.became = read.load([proposal.entry.number]).get(proposal.entry.number)
    elif proposal.status in (Status.OUTDATED, Status.WITHDRAWN):
        later = Proposal.objects.of(read.project, after=proposal.number).order_by("pk")
        dossier.revision = next(iter(read.intact(later.filter(revises=proposal.number)[:1])), None)


def _add_evidence(read: Read, dossier: Dossier) -> None:
    proposal = dossier.proposal
    dossier.episodes = read.intact(Episode.objects.numbered(read.project, proposal.episodes))
    if dossier.episodes and (old := dossier.only_old) and old.episodes != proposal.episodes:
        new = dossier.episodes[-1]
        for before in read.intact(Episode.objects.numbered(read.project, old.episodes)):
            if before.title == new.title and before.text and new.text:
                dossier.document_changes = changed_lines(before.text, new.text)[:LISTED]
    dossier.commit = next(iter(read.intact(filter(None, [proposal.commit]))), None)
    checks = Check.objects.filter(entry__in=dossier.olds).select_related("author")
    if not proposal.is_pending:
        dossier.checks = list(checks.filter(pk__in=[proposal.answers_id or 0]))
        return
    dossier.checks = list(checks.filter(is_open=True).order_by("pk")[:LISTED])
    if dossier.checks:
        since = dossier.checks[0].recorded_at
        matches = checks.filter(outcome="matches", recorded_at__gt=since)
        dossier.checks += matches.order_by("-pk")[:1]
        if read.caller.may(Right.AUDIT):
            said = [n for run in runs(read, dossier.olds).values() for n in run.numbers]
            reads = visible_receipts(read.caller).filter(served__overlap=said, at__gte=since)
            dossier.served = reads.aggregate(
                times=Count("pk"), readers=Count("actor", distinct=True)
            )


def _add_consequences(read: Read, dossier: Dossier, assessment: Assessment) -> None:
    [dossier.consequences] = consequences_of(read, [assessment]).values()
    before = {old.number: assessment.changed_before.get(old.number, {}) for old in dossier.olds}
    dossier.changes = [c for changes in changes_shown(read, before).values() for c in changes]
    dossier.findings = with_entries(read, assessment.repeats)
    if assessment.revives:
        dossier.revived = next(iter(read.archived([assessment.revives])), None)
    # An entry or a proposal is listed once, in the place that says most about it.
    listed = {*assessment.dependents, *assessment.kept}
    listed.update(each.entry.number for each in dossier.consequences.affected)
    similar = (hit.number for hit in assessment.similar if hit.shelf != Shelf.PENDING)
    dossier.similar_entries = list(read.load(n for n in similar if n not in listed).values())
    pending = (hit.number for hit in assessment.similar if hit.shelf == Shelf.PENDING)
    alike = Proposal.objects.numbered(read.project, pending).filter(status=Status.PENDING)
    rivals = dossier.consequences.rivals
    dossier.similar_proposals = read.intact(p for p in alike.order_by("pk") if p not in rivals)
