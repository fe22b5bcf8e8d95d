"""A run: the entries that restatements join. They have the same words, and are one statement."""

import datetime
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from memory.models import Entry, Project, Proposal
from memory.models.numbered import number_of, row_id
from memory.reads.reading import Read
from memory.sql import fetch

_WALK = """
    WITH RECURSIVE walk (start, number) AS (
        SELECT number, number FROM unnest(%(start)s::int[]) AS number
      UNION
        SELECT start, unnest((SELECT {} FROM memory_entry AS e WHERE id = %(base)s + walk.number))
        FROM walk
    )
    SELECT start, number FROM walk
"""
_ONWARDS = "CASE WHEN restated THEN replaced_by END"
_BACKWARDS = """ARRAY(
    SELECT old FROM unnest(e.replaces) AS old
    WHERE (SELECT restated FROM memory_entry WHERE id = %(base)s + old))"""
_RUN = f"{_ONWARDS} || {_BACKWARDS}"
_EARLIER = "replaces || array_remove(ARRAY[revives], NULL)"


class Run(NamedTuple):
    # Oldest first, without those that do not match the ledger.
    entries: list[Entry]

    @property
    def first(self) -> Entry:
        return self.entries[0]

    @property
    def last(self) -> Entry:
        """What became of this entry became of the statement."""
        return self.entries[-1]

    @property
    def numbers(self) -> list[int]:
        return [entry.number for entry in self.entries]


def runs(read: Read, entries: Sequence[Entry]) -> dict[int, Run]:
    """The run of each of these entries, which come from `Read.archived`."""
    known = {entry.number: entry for entry in entries}
    joined = [entry.number for entry in entries if entry.restated or entry.replaces]
    pairs = _walk(read.project, _RUN, joined)
    members = {number: {number} for number in known}
    for start, number in pairs:
        members[start].add(number)
    known |= {e.number: e for e in read.archived(n for _, n in pairs if n not in known)}
    return {
        start: Run(sorted((known[n] for n in numbers if n in known), key=_place))
        for start, numbers in members.items()
    }


def run_numbers(project: Project, number: int) -> list[int]:
    return [member for _, member in _walk(project, _RUN, [number])]


def with_restatements(project: Project, numbers: Iterable[int]) -> set[int]:
    """These entries, and the later ones of their runs."""
    return {number for _, number in _walk(project, _ONWARDS, numbers)}


def with_predecessors(project: Project, numbers: Iterable[int]) -> set[int]:
    """These entries, and all that they replaced or brought back, at any distance."""
    return {number for _, number in _walk(project, _EARLIER, numbers)}


def with_revised(read: Read, ids: Collection[int | None]) -> dict[int, Proposal]:
    """By number: these proposals, and those that they revise, at any distance."""
    found: dict[int, Proposal] = {}
    wanted = set(filter(None, map(number_of, ids)))
    while wanted:
        rows = Proposal.objects.numbered(read.project, wanted).prefetch_related("author")
        found |= {proposal.number: proposal for proposal in read.intact(rows)}
        wanted = {found[n].revises or 0 for n in wanted if n in found} - {0, *found}
    return found


def revised_by(proposals: dict[int, Proposal], id: int | None) -> list[Proposal]:
    """That proposal and those that it revises, the latest first, from what `with_revised` gave."""
    chain, number = [], number_of(id)
    while number in proposals:
        chain.append(proposals[number])
        number = proposals[number].revises
    return chain


def _place(entry: Entry) -> tuple[bool, datetime.datetime, int]:
    return not entry.restated, entry.since, entry.number


def _walk(project: Project, step: str, numbers: Iterable[int]) -> list[tuple[int, int]]:
    values = {"start": list(numbers), "base": row_id(project.pk, 0)}
    return fetch(_WALK.format(step), values) if values["start"] else []
