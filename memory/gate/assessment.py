"""What accepting a proposal would do right now, and what its reviewer must know first."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memory import search
from memory.errors import Refusal
from memory.formats.matching import are_alike
from memory.gate.grounds import require_grounds
from memory.gate.inheritance import restates
from memory.gate.nesting import kept_below, titled_below
from memory.gate.precedents import Precedents, already_current, displaced, with_same_words
from memory.gate.rechecking import Changes, changed_premises
from memory.gate.repeats import Repeat, Repeats
from memory.gate.repetition import Asked, Filing
from memory.models import Check, Entry, Project, Proposal, ProposalKind, Status, graph
from memory.models.content import Content
from memory.search import Hit, Shelf
from memory.text.loss import losses
from memory.text.sameness import same

SIMILAR_SHOWN = 5


class Caution(NamedTuple):
    """A warning, as the API calls it."""

    kind: str
    detail: str


@dataclass
class Assessment:
    proposal: Proposal
    # What acceptance would retire. For an `add`, the successors of the entry that it revives.
    replaces: list[Entry]
    restates: bool = False
    revives: int | None = None
    # The other retired claims that it may repeat.
    repeats: list[Repeat] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)
    refused_before: Proposal | None = None
    similar: list[Hit] = field(default_factory=list)
    # The entries that acceptance would suspend.
    dependents: list[int] = field(default_factory=list)
    # For those of them, and of the entries replaced, that are suspended already: what changed.
    changed_before: dict[int, Changes] = field(default_factory=dict)
    # The nested rules that its file keeps under the new words. Acceptance confirms them.
    kept: list[int] = field(default_factory=list)
    # The other current entries with the words that it retires, each with the entry it copies.
    same_words: dict[int, int] = field(default_factory=dict)
    # The doubts that a restatement would lift from the old words: "suspended", "divergence".
    lifts: list[str] = field(default_factory=list)
    # Why it cannot be accepted at the moment.
    obstacle: Refusal | None = None

    @property
    def needs_acknowledgement(self) -> bool:
        return self.revives is not None or (len(self.replaces) > 1 and bool(self.losses))

    @property
    def is_routine(self) -> bool:
        """Whether it may be accepted together with the rest of its batch."""
        # One edited line of a file can stand for a whole merge.
        thins_a_merge = self.losses and any(len(old.replaces) > 1 for old in self.replaces)
        doubtful = self.proposal.undecided or self.lifts or thins_a_merge
        return not (self.needs_acknowledgement or self.obstacle or doubtful)

    @property
    def is_unrelated(self) -> bool:
        """Whether its words only took the old ones' place in a file, and need not replace them."""
        proposal = self.proposal
        if not (proposal.batch_id and proposal.has_statement and len(proposal.replaces) == 1):
            return False
        return not are_alike(self.replaces[0].statement, proposal.statement)

    @property
    def stakes(self) -> set[tuple[str, object]]:
        """What a reviewer must have been shown. An edit that adds to it takes a second look."""
        listed: dict[str, Iterable[object]] = {
            "replaces": (old.number for old in self.replaces),
            "revives": filter(None, [self.revives]),
            "repeats": (repeat.retired for repeat in self.repeats),
            "losses": self.losses if self.needs_acknowledgement else (),
            "dependents": self.dependents,
            "same_words": self.same_words,
            "lifts": self.lifts,
        }
        return {(name, item) for name, items in listed.items() for item in items}

    @property
    def discards(self) -> list[str]:
        """A merge has one ending and one subject, so the other entries' go."""
        new, found = self.proposal, []
        for old in self.replaces if len(self.replaces) > 1 else ():
            if old.ends_kind != new.ends_kind or not same(old.ends_value, new.ends_value):
                found.append(f"the ending “{old.ends_value}” of entry {old.number}")
            if old.subject and not same(old.subject, new.subject):
                found.append(f"the subject “{old.subject}” of entry {old.number}")
        return found

    @property
    def warnings(self) -> list[Caution]:
        found = []
        if self.revives:
            found.append(Caution("revival", f"This brings back retired entry {self.revives}."))
        found += [Caution("repeat", _may_repeat(repeat)) for repeat in self.repeats]
        if self.losses:
            found.append(Caution("loss", f"The new statement drops: {', '.join(self.losses)}."))
        if self.discards:
            found.append(Caution("loss", f"The merge discards {', '.join(self.discards)}."))
        if "suspended" in self.lifts:
            detail = "This keeps the words of a suspended entry, so accepting it serves them again."
            found.append(Caution("restatement", detail))
        if "divergence" in self.lifts:
            detail = "This answers a divergence but keeps the words. Accepting it closes that."
            found.append(Caution("restatement", detail))
        found += [
            Caution("same_words", f"Entry {number} has the words of entry {old}, and would stay.")
            for number, old in self.same_words.items()
        ]
        if refused := self.refused_before:
            detail = f"The same was refused as proposal {refused.number}: {refused.note}"
            found.append(Caution("refused_before", detail))
        names = {Shelf.CURRENT: "Entry", Shelf.RETIRED: "Retired entry", Shelf.PENDING: "Proposal"}
        found += [
            Caution("similar", f"{names[h.shelf]} {h.number} is similar.") for h in self.similar
        ]
        if self.obstacle:
            found.append(Caution("blocked", self.obstacle.message))
        return found

    @property
    def digest(self) -> str:
        """Stands for what the reviewer saw. Acceptance is refused if it has changed since."""
        seen = (
            self.proposal.filed_hash,
            [entry.number for entry in self.replaces],
            self.revives,
            [repeat.retired for repeat in self.repeats],
            self.losses,
            self.refused_before and self.refused_before.number,
            sorted(hit.number for hit in self.similar if hit.shelf != Shelf.PENDING),
            self.dependents,
            self.lifts,
            Content.of(self.proposal),
            self.changed_before,
            self.kept,
            self.same_words,
        )
        return hashlib.sha256(repr(seen).encode()).hexdigest()[:32]


def assess(project: Project, proposal: Proposal) -> Assessment:
    """The whole assessment of a pending proposal."""
    assessment = assess_rules(project, proposal)
    if proposal.statement and not assessment.restates:
        known = {assessment.revives, *(entry.number for entry in assessment.replaces)}
        known.update(repeat.retired for repeat in assessment.repeats)
        hits = search.similar(project.pk, proposal.statement, limit=SIMILAR_SHOWN + len(known) + 1)
        assessment.similar = [
            hit
            for hit in hits
            if (
                hit.number != proposal.number
                if hit.shelf == Shelf.PENDING
                else hit.number not in known
            )
        ][:SIMILAR_SHOWN]
    return assessment


def assess_rules(
    project: Project, proposal: Proposal, repeats: Repeats | None = None
) -> Assessment:
    """All but the hints of likeness, which are no rule and which a batch does not show.

    A batch shares its `repeats`, for as long as nothing retires.
    """
    assessment = assess_effects(project, proposal, repeats)
    refused = Asked(project, Status.REFUSED)
    runs = graph.restated_from(project, proposal.replaces)
    now = {earlier: number for number, run in runs.items() for earlier in run}
    refused.look_up({proposal.fingerprint} - {""}, () if proposal.fingerprint else now, now)
    if earlier := dict(refused.like(Filing.of(proposal), proposal.fingerprint)):
        assessment.refused_before = Proposal.objects.find(project, max(earlier))
    return assessment


def assess_effects(project: Project, proposal: Proposal, repeats: Repeats | None) -> Assessment:
    """What accepting it would do, whatever was decided on its like before."""
    assessment = Assessment(proposal, _entries(project, proposal.replaces))
    if proposal.has_statement:
        _assess_statement(project, assessment, repeats)
    if suspended := [old for old in assessment.replaces if old.is_suspended]:
        assessment.changed_before = changed_premises(project, suspended)
    if assessment.restates:
        assessment.lifts = _doubts(proposal, assessment.replaces)
    elif assessment.replaces:
        _assess_dependents(project, assessment)
        assessment.same_words = with_same_words(project, assessment.replaces)
    return assessment


def copies_to_suspend(project: Project, assessment: Assessment) -> dict[int, int]:
    """Of the entries with the same words, those that a lead can make dependents of the old one."""
    if not (copies := assessment.same_words):
        return {}
    roots = [old.number for old in assessment.replaces] + assessment.proposal.premises
    spared = {*graph.foundations(project, roots), *assessment.dependents, *assessment.kept}
    return {number: old for number, old in copies.items() if number not in spared}


def _assess_statement(project: Project, assessment: Assessment, repeats: Repeats | None) -> None:
    proposal = assessment.proposal
    precedents = Precedents(project, [proposal.fingerprint], repeats)
    duplicate = precedents.duplicate(
        proposal.fingerprint, proposal.statement, proposal.context, proposal.replaces
    )
    assessment.restates = restates(proposal.statement, assessment.replaces)
    if not assessment.restates and not duplicate:
        _assess_revival(project, assessment, precedents)
    assessment.losses = losses((old.statement for old in assessment.replaces), proposal.statement)
    try:
        if duplicate:
            raise already_current(duplicate)
        require_grounds(project, Content.of(proposal), [old.number for old in assessment.replaces])
    except Refusal as refusal:
        assessment.obstacle = refusal


def _assess_revival(project: Project, assessment: Assessment, precedents: Precedents) -> None:
    proposal, olds = assessment.proposal, assessment.replaces
    if revived := precedents.brought_back(proposal.fingerprint, Content.of(proposal), olds):
        assessment.revives = revived.number
        # A commit's files have said already what it replaces.
        if proposal.kind == ProposalKind.ADD and not proposal.commit_id:
            assessment.replaces = displaced(
                project, revived, proposal.fingerprint, proposal.context
            )
    repeats = {each.retired: each for each in precedents.repeats.of(proposal.statement, olds)}
    assessment.repeats = [repeats[number] for number in repeats if number != assessment.revives]


def _may_repeat(repeat: Repeat) -> str:
    now = f" Entry {' and '.join(map(str, repeat.now))} replaced it." if repeat.now else ""
    return (
        f"This {'repeats' if repeat.is_sure else 'may repeat'} retired entry {repeat.retired}.{now}"
    )


def _assess_dependents(project: Project, assessment: Assessment) -> None:
    proposal, olds = assessment.proposal, assessment.replaces
    replaced = {old.number for old in olds}
    falling = {n: d for n, d in graph.dependents(project, replaced).items() if n not in replaced}
    if falling and proposal.batch_id and len(olds) == 1:
        staying = kept_below if proposal.has_statement else titled_below
        assessment.kept = staying(project, proposal, olds[0], list(falling))
    if assessment.kept:
        direct = [n for n, d in falling.items() if olds[0].number in d.premises]
        others = set(direct) - set(assessment.kept)
        falling = {n: falling[n] for n in sorted({*others, *graph.dependents(project, others)})}
    assessment.dependents = list(falling)
    suspended = [dependent for dependent in falling.values() if dependent.suspended_by]
    assessment.changed_before |= changed_premises(project, suspended)


def _doubts(proposal: Proposal, entries: Sequence[Entry]) -> list[str]:
    """Any other divergence carries over."""
    answered = Check.objects.filter(pk=proposal.answers_id or 0, is_open=True)
    doubts = {
        "suspended": any(entry.is_suspended for entry in entries),
        "divergence": proposal.answers_id and answered.first(),
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def _entries(project: Project, numbers: Sequence[int]) -> list[Entry]:
    found = Entry.objects.by_number(project, numbers) if numbers else {}
    return [found[number] for number in numbers]
