"""A lineage: the entries that replacements and revivals join, and the steps between them."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memory.models import Entry, Project, Proposal, State
from memory.models.numbered import row_id
from memory.reads.reading import Read
from memory.sql import fetch


class Member(NamedTuple):
    """An entry's place in its lineage, without its text: enough to order and count thousands."""

    since: datetime.datetime
    number: int
    replaces: list[int]
    replaced_by: list[int]
    revives: int | None
    state: str
    restated: bool
    # Nobody here, if an adopted source made the decision.
    decided_by: int | None

    @property
    def was_changed(self) -> bool:
        """An expiry was foreseen, and a restatement keeps the words, so neither is a change."""
        return self.state in (State.SUPERSEDED, State.RETRACTED) and not self.restated

    @property
    def neighbours(self) -> list[int]:
        return [*self.replaces, *self.replaced_by, *filter(None, [self.revives])]


class Step(NamedTuple):
    """How one entry came to be said."""

    entry: Entry
    # What it replaced. Several is a merge.
    before: list[Entry]
    # The accepted proposal, if there was one.
    proposal: Proposal | None

    @property
    def is_split(self) -> bool:
        return any(len(old.replaced_by) > 1 for old in self.before)

    @property
    def is_restatement(self) -> bool:
        return bool(self.before) and all(old.restated for old in self.before)


# A revival points backwards only, so `revived` maps each entry to those that brought it back.
_WALK = """
    WITH RECURSIVE revived AS (
        SELECT jsonb_object_agg(revives, numbers) AS by FROM (
            SELECT revives, array_agg(number)::text AS numbers FROM memory_entry
            WHERE revives IS NOT NULL AND id BETWEEN %(base)s AND %(base)s + 2147483647
            GROUP BY revives
        ) AS revivals
    ), walk (number) AS (
        SELECT unnest(%(start)s::int[])
      UNION
        SELECT unnest(
            (SELECT replaces || replaced_by || array_remove(ARRAY[revives], NULL)
             FROM memory_entry WHERE id = %(base)s + walk.number)
            || ((SELECT by FROM revived) ->> walk.number::text)::int[]
        ) FROM walk
    )
    SELECT since, number, replaces, replaced_by, revives, state, restated,
           CASE WHEN NOT retired_on_adoption THEN decided_by_id END
    FROM memory_entry WHERE id = ANY(ARRAY(SELECT %(base)s + number FROM walk))
"""


def lineages(project: Project, numbers: Sequence[int]) -> list[list[Member]]:
    """The lineages of these entries, each once and oldest first. One query."""
    rows = fetch(_WALK, {"start": list(numbers), "base": row_id(project.pk, 0)})
    unplaced = {member.number: member for member in map(Member._make, rows)}
    joined = defaultdict(list)
    for member in unplaced.values():
        for other in member.neighbours:
            joined[member.number].append(other)
            joined[other].append(member.number)
    found = []
    for number in numbers:
        lineage, frontier = [], [number]
        while frontier:
            if placed := unplaced.pop(frontier.pop(), None):
                lineage.append(placed)
                frontier += joined[placed.number]
        if lineage:
            found.append(sorted(lineage))
    return found


def count_changes(lineage: Iterable[Member]) -> int:
    """A merge retires several entries, and is one change."""
    return len({tuple(m.replaced_by) or m.number for m in lineage if m.was_changed})


def count_reversals(lineage: Iterable[Member]) -> int:
    return sum(member.revives is not None for member in lineage)


def steps(read: Read, members: Sequence[Member]) -> list[Step]:
    entries = read.load(n for member in members for n in (member.number, *member.replaces))
    shown = [entries[member.number] for member in members if member.number in entries]
    accepted = Proposal.objects.filter(pk__in=[e.proposal_id for e in shown if e.proposal_id])
    proposals: dict[int | None, Proposal] = {each.pk: each for each in read.intact(accepted)}
    return [
        Step(e, [entries[n] for n in e.replaces if n in entries], proposals.get(e.proposal_id))
        for e in shown
    ]
