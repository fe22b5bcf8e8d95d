"""What accepting a proposal would do right now, and what its reviewer must know first."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from memory import search
from memory.errors import Refusal
from memory.formats.matching import are_alike
from memory.gate.grounds import Grounds
from memory.gate.inheritance import restates
from memory.gate.nesting import Parent, kept_below, titled_below
from memory.gate.precedents import Precedents, already_current, displaced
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

    @cached_property
    def losses(self) -> list[str]:
        if not (self.proposal.has_statement and self.replaces):
            return []
        return losses((old.statement for old in self.replaces), self.proposal.statement)

    @property
    def needs_acknowledgement(self) -> bool:
        return self.revives is not None or (len(self.replaces) > 1 and bool(self.losses))

    @property
    def is_routine(self) -> bool:
        """Whether it may be accepted together with the rest of its batch."""
        # One edited line of a file can stand for a whole merge.
        thins_a_merge = any(len(old.replaces) > 1 for old in self.replaces) and self.losses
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


def assess_rules(project: Project, proposal: Proposal) -> Assessment:
    return assess_all(project, [proposal])[0]


def assess_all(project: Project, proposals: Sequence[Proposal]) -> list[Assessment]:
    """All but the hints of likeness, which are no rule and which a batch does not show.

    Each is assessed as if it were the only one, with the same few queries however many there are.
    """
    assessments = assess_effects(project, proposals, Repeats(project))
    _recall_refusals(project, assessments)
    return assessments


def assess_effects(
    project: Project, proposals: Sequence[Proposal], repeats: Repeats
) -> list[Assessment]:
    """What accepting each would do, whatever was decided on its like before."""
    olds = Entry.objects.by_number(project, {n for each in proposals for n in each.replaces})
    assessments = [Assessment(each, [olds[n] for n in each.replaces]) for each in proposals]
    stating = [each for each in assessments if each.proposal.has_statement]
    repeats.expected = [each.proposal.statement for each in stating]
    precedents = Precedents(project, {each.proposal.fingerprint for each in stating}, repeats)
    grounds = Grounds(project, [Content.of(each.proposal) for each in stating])
    for assessment in stating:
        _assess_statement(project, assessment, precedents, grounds)
    _assess_doubts([each for each in assessments if each.restates])
    retiring = [each for each in assessments if each.replaces and not each.restates]
    below = graph.Dependents(project, {old.number for each in retiring for old in each.replaces})
    _assess_dependents(project, retiring, below)
    _assess_suspended(project, assessments, below)
    copies = Precedents(project, {old.fingerprint for each in retiring for old in each.replaces})
    for assessment in retiring:
        assessment.same_words = copies.with_same_words(assessment.replaces)
    return assessments


def copies_to_suspend(project: Project, assessment: Assessment) -> dict[int, int]:
    """Of the entries with the same words, those that a lead can make dependents of the old one."""
    if not (copies := assessment.same_words):
        return {}
    roots = [old.number for old in assessment.replaces] + assessment.proposal.premises
    spared = {*graph.foundations(project, roots), *assessment.dependents, *assessment.kept}
    return {number: old for number, old in copies.items() if number not in spared}


def _assess_statement(
    project: Project, assessment: Assessment, precedents: Precedents, grounds: Grounds
) -> None:
    proposal = assessment.proposal
    duplicate = precedents.duplicate(
        proposal.fingerprint, proposal.statement, proposal.context, proposal.replaces
    )
    assessment.restates = restates(proposal.statement, assessment.replaces)
    if not assessment.restates and not duplicate:
        _assess_revival(project, assessment, precedents)
    try:
        if duplicate:
            raise already_current(duplicate)
        grounds.require(Content.of(proposal), [old.number for old in assessment.replaces])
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


def _assess_dependents(
    project: Project, assessments: Sequence[Assessment], below: graph.Dependents
) -> None:
    for each in assessments:
        replaced = {old.number for old in each.replaces}
        each.dependents = [number for number in below.of(replaced) if number not in replaced]
    imported = [
        each
        for each in assessments
        if each.dependents and each.proposal.batch_id and len(each.replaces) == 1
    ]
    edits = [each for each in imported if each.proposal.has_statement]
    removals = [each for each in imported if not each.proposal.has_statement]
    for staying, alike in (kept_below, edits), (titled_below, removals):
        parents = [Parent(each.replaces[0], each.proposal, each.dependents) for each in alike]
        for each, kept in zip(alike, staying(project, parents), strict=True):
            others = set(below.directly_of(each.replaces[0].number)).difference(kept)
            each.kept, each.dependents = kept, sorted({*others, *below.of(others)})


def _assess_suspended(
    project: Project, assessments: Sequence[Assessment], below: graph.Dependents
) -> None:
    def suspended(each: Assessment) -> list[Entry | graph.Dependent]:
        dependents = (below.all[n] for n in each.dependents if below.all[n].suspended_by)
        return [*(old for old in each.replaces if old.is_suspended), *dependents]

    changes = changed_premises(project, [e for each in assessments for e in suspended(each)])
    for each in assessments:
        each.changed_before = {entry.number: changes[entry.number] for entry in suspended(each)}


def _assess_doubts(restatements: Sequence[Assessment]) -> None:
    """Any other divergence carries over."""
    answered = {each.proposal.answers_id for each in restatements} - {None}
    still_open = Check.objects.filter(is_open=True).in_bulk(answered)
    for each in restatements:
        doubts = {
            "suspended": any(old.is_suspended for old in each.replaces),
            "divergence": each.proposal.answers_id in still_open,
        }
        each.lifts = [doubt for doubt, holds in doubts.items() if holds]


def _recall_refusals(project: Project, assessments: Sequence[Assessment]) -> None:
    if not (proposals := [each.proposal for each in assessments]):
        return
    runs = graph.restated_from(
        project, {old.number for each in assessments for old in each.replaces if old.replaces}
    )
    now = {earlier: number for number, run in runs.items() for earlier in run}
    ended = {n for each in proposals if not each.fingerprint for n in each.replaces}
    ended |= {earlier for earlier, number in now.items() if number in ended}
    refused = Asked(project, Status.REFUSED)
    refused.look_up({each.fingerprint for each in proposals} - {""}, ended, now)
    latest = [max(dict(refused.like(Filing.of(p), p.fingerprint)), default=0) for p in proposals]
    found = Proposal.objects.by_number(project, latest)
    for assessment, number in zip(assessments, latest, strict=True):
        assessment.refused_before = found.get(number)
