"""Cuts a batch into groups that end the same whether carried out together or one by one.

To cut too often costs only time, so every doubt here is settled by cutting.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from django.db.models import Q

from memory.formats.context.titles import titles
from memory.gate.assessment import Assessment, assess_all
from memory.gate.nesting import Placed, rules_below
from memory.gate.repeats import retired_claim
from memory.ledger.append import Act
from memory.models import Entry, Kind, Proposal, State, Status, graph
from memory.models.entries import Stated
from memory.steps.conflicts import open_conflicts
from memory.text.contexts import CONTEXT_SEPARATOR
from memory.text.repeats import Retired, Verdict
from memory.text.sameness import normalise
from memory.text.sentences import sentences

# After a cut, only so many are assessed again, or many cuts would take quadratic time.
AHEAD_FOR_EACH = 4
FEWEST_AHEAD = 16


@dataclass
class Footprint:
    """All that accepting a proposal could touch."""

    # The words, subjects, proposals and conflicts that it could change. An entry is its words.
    changes: set[Hashable]
    # The words that stand in the contexts concerned, and so may be those of a parent.
    quotes: set[Hashable]
    # The claims that would be retired, or have another successor.
    claims: list[Retired]
    # Its effects are too rare to be worth following.
    is_unknown: bool


def in_groups(
    act: Act, assessments: Iterable[Assessment], alone: Collection[int]
) -> Iterator[list[Assessment]]:
    """Those still pending, by number, each assessed as the groups before it left the record.

    Carry out a group before asking for the next. One that is not routine comes by itself.
    """
    ahead = sorted(assessments, key=lambda each: each.proposal.number)
    waiting = [each.proposal.number for each in ahead]
    while ahead:
        usual = list(takewhile(lambda a: a.is_routine and a.proposal.number not in alone, ahead))
        group = (list(_independent(act, usual)) if len(usual) > 1 else []) or ahead[:1]
        yield group
        waiting = [number for number in waiting if number > group[-1].proposal.number]
        ahead = _assess_next(act, waiting, max(AHEAD_FOR_EACH * len(group), FEWEST_AHEAD))


def _assess_next(act: Act, numbers: Collection[int], most: int) -> list[Assessment]:
    pending = Proposal.objects.numbered(act.project, numbers).filter(status=Status.PENDING)
    return assess_all(act.project, list(pending.order_by("pk")[:most]))


def _independent(act: Act, assessments: Sequence[Assessment]) -> Iterator[Assessment]:
    """From the first, until one could affect an earlier one or be affected by it."""
    with act.heeding_the_ledger():
        surroundings = Surroundings(act, assessments)
    earlier = Footprint(set(), set(), [], is_unknown=False)
    for assessment in assessments:
        own = surroundings.footprint(assessment)
        meets = own.changes & earlier.changes or own.changes & earlier.quotes
        if own.is_unknown or meets or own.quotes & earlier.changes:
            return
        if _revives(assessment.proposal.statement, earlier.claims):
            return
        yield assessment
        earlier.changes |= own.changes
        earlier.quotes |= own.quotes
        earlier.claims += own.claims


class Surroundings:
    """The entries round some proposals, and what hangs on those, in the same few queries."""

    def __init__(self, act: Act, assessments: Sequence[Assessment]) -> None:
        project = act.project
        self.entries = {old.number: old for each in assessments for old in each.replaces}
        earlier = graph.predecessors(project, (n for n, e in self.entries.items() if e.replaces))
        new = [rule for each in assessments if (rule := _as_rule(each.proposal))]
        self.nested = rules_below(project, new)
        roots = {*self.entries, *earlier, *(rule.number for rule in self.nested)}
        self.dependents = graph.Dependents(project, roots)
        self.entries |= act.signed(Entry, {*roots, *self.dependents.all} - self.entries.keys())
        self.hanging = _hanging_on(act, list(self.entries))

    def footprint(self, assessment: Assessment) -> Footprint:
        proposal = assessment.proposal
        lineage = self._lineage(assessment.replaces)
        roots = {*(entry.number for entry in lineage), *self._nested_under(proposal)}
        numbers = roots.union(self.dependents.of(roots))
        touched: list[Stated] = [proposal, *(self.entries[n] for n in numbers if n in self.entries)]
        changes: set[Hashable] = {(Proposal, proposal.number)}
        changes.update(hung for number in numbers for hung in self.hanging.get(number, ()))
        changes.update(("subject", normalise(row.subject)) for row in touched if row.subject)
        changes |= _parts(s for row in touched for s in {row.statement, *titles(row.statement)})
        successors = (proposal.statement,) if proposal.has_statement else ()
        return Footprint(
            changes,
            _parts(row.context for row in touched),
            [retired_claim(entry.statement, successors) for entry in lineage if not entry.restated],
            is_unknown=bool(proposal.revises) or not all(map(_is_plain, lineage)),
        )

    def _lineage(self, olds: Sequence[Entry]) -> list[Entry]:
        lineage = list(olds)
        for entry in lineage:
            earlier = (self.entries[n] for n in entry.replaces if n in self.entries)
            lineage += [each for each in earlier if each not in lineage]
        return lineage

    def _nested_under(self, proposal: Proposal) -> list[int]:
        nests = tuple(new.nests) if self.nested and (new := _as_rule(proposal)) else ()
        return [rule.number for rule in self.nested if rule.context.startswith(nests)]


def _hanging_on(act: Act, entries: list[int]) -> Mapping[int, list[Hashable]]:
    """For each entry, the pending proposals and the open conflicts that name it."""
    hanging: dict[int, list[Hashable]] = defaultdict(list)
    naming = Q(replaces__overlap=entries) | Q(premises__overlap=entries)
    proposals = Proposal.objects.filter(naming, project=act.project, status=Status.PENDING)
    conflicts = open_conflicts(act.project, entries)
    for rows in (
        proposals.values_list("number", "replaces", "premises"),
        conflicts.values_list("number", "entries"),
    ):
        for number, *named in rows:
            for entry in set().union(*named):
                hanging[entry].append((rows.model, number))
    return hanging


def _as_rule(proposal: Proposal) -> Placed | None:
    if not (proposal.has_statement and proposal.entry_kind == Kind.RULE):
        return None
    return Placed(0, proposal.context, proposal.statement, State.CURRENT, proposal.premises)


def _is_plain(entry: Entry) -> bool:
    """It still has its words, brought no others back, and was not split."""
    return not (entry.erased or entry.revives or len(entry.replaced_by) > 1)


def _parts(texts: Iterable[str]) -> set[Hashable]:
    parts = {part for text in texts for part in normalise(text).split(CONTEXT_SEPARATOR)}
    return {normalise(part) for part in parts if part}


def _revives(statement: str, claims: Collection[Retired]) -> bool:
    said = sentences(statement) if claims else []
    return any(claim.repeated_by(each) is Verdict.SURE for each in said for claim in claims)
