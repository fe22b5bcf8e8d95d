"""What else a decision touches: the entries that rest on one, and the proposals that name it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Q

from memory.gate.assessment import Assessment, copies_to_suspend
from memory.gate.rechecking import Changes, left_to_others
from memory.gate.undeclared import rewrite_for, undeclared_dependents
from memory.models import Entry, Proposal, Status, graph
from memory.reads.reading import Read
from memory.text.values import Value

LISTED = 50
RESTING_SHOWN = 5
MOST_PROPOSALS = 500


class RetiredPremise(NamedTuple):
    """A retired premise, and what is said in its place."""

    premise: Entry
    successors: list[Entry]


@dataclass
class Fallout:
    """What hangs on one entry."""

    # The nearest of those that rest on it, and how many more do, at any depth.
    resting: list[Entry] = field(default_factory=list)
    more: int = 0
    # The pending proposals that would change it, and those that would rest on it.
    corrections: list[Proposal] = field(default_factory=list)
    derived: list[Proposal] = field(default_factory=list)

    @property
    def total(self) -> int:
        return len(self.resting) + self.more

    def __bool__(self) -> bool:
        return bool(self.total or self.corrections or self.derived)


@dataclass
class Affected:
    """An entry about which a lead has a choice, on accepting a proposal."""

    entry: Entry
    fallout: Fallout
    # It is suspended unless the lead says otherwise. Any other is left alone unless they do.
    is_dependent: bool
    # The dependents through which it is one, if it does not rest on the replaced entry itself.
    through: list[int]
    # The removed value that it has. With none, and no dependent, it has the very same words.
    value: str
    # Its premises that were retired earlier. Confirming it is against those too.
    changes: list[RetiredPremise]
    # The reader wrote it, and another lead must confirm it.
    is_own: bool
    can_suspend: bool
    rewrite: str | None


@dataclass
class Consequences:
    affected: list[Affected] = field(default_factory=list)
    # How many dependents there are beyond those listed and what is counted under them.
    unlisted: int = 0
    # The nested rules that acceptance confirms.
    kept: list[Entry] = field(default_factory=list)
    # Other pending proposals for the same entries, and those that would rest on them.
    rivals: list[Proposal] = field(default_factory=list)
    derived: list[Proposal] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.affected or self.kept or self.rivals or self.derived)


def fallout_of(read: Read, numbers: Iterable[int]) -> dict[int, Fallout]:
    """With the same few queries, however many entries there are."""
    found = {number: Fallout() for number in numbers}
    if not found:
        return found
    below = defaultdict(list)
    for dependent in graph.dependents(read.project, found).values():
        for premise in dependent.premises:
            below[premise].append(dependent.number)
    resting = {number: _reached(number, below) for number in found}
    loaded = read.load(n for numbers in resting.values() for n in numbers[:RESTING_SHOWN])
    for number, fallout in found.items():
        fallout.resting = [loaded[n] for n in resting[number][:RESTING_SHOWN] if n in loaded]
        fallout.more = len(resting[number]) - len(fallout.resting)
    naming = Q(replaces__overlap=list(found)) | Q(premises__overlap=list(found))
    pending = Proposal.objects.filter(naming, project=read.project, status=Status.PENDING)
    for proposal in read.intact(pending.select_related("author").order_by("pk")[:MOST_PROPOSALS]):
        for number in found.keys() & proposal.replaces:
            found[number].corrections.append(proposal)
        # The correction of a dependent outlives its premise.
        for number in found.keys() & proposal.premises:
            if not set(proposal.replaces).intersection(resting[number]):
                found[number].derived.append(proposal)
    return found


def consequences_of(read: Read, assessments: Sequence[Assessment]) -> dict[int, Consequences]:
    """By proposal."""
    project = read.project
    touched = {each.proposal.number: _touched(read, each) for each in assessments}
    named = {number for values in touched.values() for number in values}
    loaded = read.load([*sorted(named), *(n for each in assessments for n in each.kept[:LISTED])])
    olds = (old.number for each in assessments for old in each.replaces)
    fallout = fallout_of(read, [*olds, *named])
    earlier = {n: c for each in assessments for n, c in each.changed_before.items() if n in named}
    changes, own = changes_shown(read, earlier), left_to_others(read.caller, named)

    def describe(assessment: Assessment) -> Consequences:
        proposal, replaced = assessment.proposal, {old.number for old in assessment.replaces}
        dependents, copies = set(assessment.dependents), copies_to_suspend(project, assessment)
        affected = []
        for number, value in touched[proposal.number].items():
            if (entry := loaded.get(number)) is None:
                continue
            is_dependent, corrections = number in dependents, fallout[number].corrections
            is_indirect = is_dependent and replaced.isdisjoint(entry.premises)
            # What its own import proposes for it would undo any choice made here.
            sibling = next((p for p in corrections if _are_siblings(proposal, p)), None)
            can_suspend = is_dependent or (not sibling and (bool(value) or number in copies))
            rewrite = rewrite_for(entry, assessment) if can_suspend and not corrections else None
            if is_indirect and not (rewrite or changes.get(number)):
                continue  # It fares as its premise does, under which it is shown.
            if sibling and not is_dependent and _mends(sibling, entry, value):
                continue
            through = [n for n in entry.premises if n in dependents] if is_indirect else []
            affected.append(
                Affected(
                    entry,
                    fallout[number],
                    is_dependent,
                    through,
                    value,
                    changes.get(number, []),
                    is_dependent and number in own,
                    can_suspend,
                    rewrite,
                )
            )
        hanging = [fallout[number] for number in sorted(replaced) if not assessment.restates]
        rivals = (other for n in sorted(replaced) for other in fallout[n].corrections)
        return Consequences(
            affected,
            max(len(dependents) - LISTED, 0),
            [loaded[n] for n in assessment.kept[:LISTED] if n in loaded],
            [other for other in dict.fromkeys(rivals) if other != proposal],
            [*dict.fromkeys(p for each in hanging for p in each.derived if p != proposal)],
        )

    return {each.proposal.number: describe(each) for each in assessments}


def changes_shown(read: Read, changed: Mapping[int, Changes]) -> dict[int, list[RetiredPremise]]:
    """One that is withheld is left out here, and stops the act that would confirm against it."""
    named = {n for changes in changed.values() for old, now in changes.items() for n in (old, *now)}
    found = read.load(sorted(named))
    return {
        number: [
            RetiredPremise(found[old], [found[n] for n in now if n in found])
            for old, now in changes.items()
            if old in found
        ]
        for number, changes in changed.items()
    }


def _touched(read: Read, assessment: Assessment) -> dict[int, str]:
    """Each entry once, under what says most about it, with the removed value that it has."""
    touched = dict.fromkeys([*assessment.dependents[:LISTED], *assessment.same_words], "")
    for echo in undeclared_dependents(read.project, assessment):
        touched.setdefault(echo.number, echo.value)
    return {number: value for number, value in touched.items() if number not in assessment.kept}


def _are_siblings(one: Proposal, other: Proposal) -> bool:
    return one.batch_id is not None and one.batch_id == other.batch_id


def _mends(proposal: Proposal, entry: Entry, value: str) -> bool:
    if value:
        return not Value(value, "").appears_in(proposal.statement)
    return proposal.statement != entry.statement


def _reached(number: int, below: Mapping[int, Collection[int]]) -> list[int]:
    """Nearest first."""
    reached, seen = [number], {number}
    for above in reached:
        reached += (fresh := [n for n in below.get(above, ()) if n not in seen])
        seen.update(fresh)
    return reached[1:]
