"""Where current entries stand in the documents that they came from, and in what order.

This names entries by number and checks nothing: what is shown of them comes from `Read.load`.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from memory.formats.context import places
from memory.models import Project
from memory.models.numbered import MAX_NUMBER, row_id, row_ids
from memory.sql import array, fetch
from memory.steps.imported import Digests
from memory.text.contexts import CONTEXT_SEPARATOR, scope_in


class Location(NamedTuple):
    number: int
    # Both are empty for an entry that was written here and is meant for no file.
    source: str
    file: str
    # The folder or globs that it covers. Empty: the whole project.
    scope: str
    # The rest of its context: headings, then any lead-in or parent bullet.
    headings: tuple[str, ...]
    on_request: bool
    # The entry whose words the file has: itself, one that it replaced, or None.
    written_as: int | None
    # Sorts locations in document order.
    position: tuple[float, float, int]
    kind: str
    length: int


class _Entry(NamedTuple):
    number: int
    context: str
    kind: str
    length: int
    proposal: int | None
    is_replacement: bool
    source: str | None
    file: str | None


class _Line(NamedTuple):
    entry: int | None
    proposal: int | None
    source_id: int
    position: int
    source: str
    file: str
    scope: str | None
    on_request: bool
    context: str


_ENTRIES = """
    SELECT number, context, entry_kind, length(statement), proposal_id - %(base)s, replaces <> '{}',
           place ->> 'source', place ->> 'file'
    FROM memory_entry WHERE state = 'current' AND
"""
_ALL = "id BETWEEN %(base)s AND %(last)s"
_NUMBERED = "id = ANY(%(ids)s::bigint[])"
_RULES_TOO = f"({_NUMBERED} OR (entry_kind = 'rule' AND {_ALL}))"

_LINES = """
    SELECT entry, proposal, source_id, position, name, file, scope, on_request, context
    FROM memory_importedline JOIN memory_importedsource ON id = source_id
    WHERE project_id = %s AND (entry = ANY(%s::int[]) OR proposal = ANY(%s::int[]))
"""
_PREDECESSORS = """
    WITH RECURSIVE walk (start, number) AS (
        SELECT number, number FROM unnest(%(start)s::int[]) AS number
      UNION
        SELECT start, unnest((SELECT replaces FROM memory_entry WHERE id = %(base)s + walk.number))
        FROM walk
    )
    SELECT start, number,
           (SELECT proposal_id - %(base)s FROM memory_entry WHERE id = %(base)s + walk.number)
    FROM walk WHERE number <> start
"""
_STATED = """
    SELECT name, ARRAY(
        SELECT coalesce(CASE WHEN proposal IS NOT NULL THEN (
            SELECT (entry_id - %(base)s)::int FROM memory_proposal WHERE id = %(base)s + proposal
        ) END, entry, 0)
        FROM memory_importedline WHERE source_id = source.id ORDER BY position
    ) || ARRAY(
        SELECT number FROM memory_entry WHERE id BETWEEN %(base)s AND %(last)s
            AND state = 'current' AND NOT place = '{}' AND place ->> 'source' = source.name
    ) FROM memory_importedsource AS source WHERE project_id = %(project)s ORDER BY id
"""
_REPLACED = """
    SELECT number, replaced_by FROM memory_entry
    WHERE project_id = %s AND decided_by_id IS NOT NULL AND replaced_by <> '{}'
"""

# An entry, the one that a file may have in its place, and the proposal that became the latter.
_Origin = tuple[int, int, int | None]


def outline(project: Project, numbers: Collection[int] | None = None) -> list[Location]:
    """The first location of each current entry, or of those with these numbers, in order."""
    first: dict[int, Location] = {}
    for location in locations(project, numbers):
        first.setdefault(location.number, location)
    return list(first.values())


def by_source(project: Project) -> dict[str, list[int]]:
    """The numbers of each source's entries, retired ones too, in nearly the order of `outline`.

    It reads numbers alone, so a large record can be cut up before it is outlined.
    """
    span = {"base": row_id(project.pk, 0), "last": row_id(project.pk, MAX_NUMBER)}
    stated = dict(fetch(_STATED, span | {"project": project.pk}, prepared=True))
    replaced_by = dict(fetch(_REPLACED, [project.pk], prepared=True)) if stated else {}
    with_a_line = set().union(*stated.values())

    def with_successors(numbers: list[int]) -> list[int]:
        found: dict[int, None] = {}
        waiting = numbers[::-1]
        while waiting:
            if (number := waiting.pop()) in replaced_by and number not in found:
                waiting += [new for new in replaced_by[number] if new not in with_a_line]
            found[number] = None
        return list(found)

    return {name: with_successors(numbers) for name, numbers in stated.items()}


def locations(
    project: Project, numbers: Collection[int] | None = None, *, and_rules: bool = False
) -> list[Location]:
    """In document order. An entry that several files state has a location in each.

    A correction stands where the words that it replaced do. An entry that no file has follows
    those with its context, or else those of the file that it is meant for, or else all others.
    """
    which = _ALL if numbers is None else _RULES_TOO if and_rules else _NUMBERED
    values = {"base": row_id(project.pk, 0), "last": row_id(project.pk, MAX_NUMBER)}
    ids = array(row_ids(project.pk, numbers or ()))
    rows = fetch(_ENTRIES + which, values | {"ids": ids}, prepared=True)
    entries = {row[0]: _Entry(*row) for row in rows}
    lines = _lines(project, [(e.number, e.number, e.proposal) for e in entries.values()])
    if start := [n for n, entry in entries.items() if entry.is_replacement and n not in lines]:
        lines |= _lines(project, fetch(_PREDECESSORS, values | {"start": start}))

    scopes = _Scopes(project)
    found = [
        _located(entries[number], line, origin, scopes)
        for number, stated in lines.items()
        for origin, line in stated
    ]
    found.sort(key=lambda location: location.position)
    found += _beside(found, [entries[number] for number in sorted(entries.keys() - lines.keys())])
    return sorted(found, key=lambda location: location.position)


def _lines(project: Project, origins: list[_Origin]) -> dict[int, list[tuple[int, _Line]]]:
    """A line learns of its accepted proposal only at the next import."""
    by_entry, by_proposal = defaultdict(list), defaultdict(list)
    for number, origin, proposal in origins:
        by_entry[origin].append((number, origin))
        if proposal:
            by_proposal[proposal].append((number, origin))
    found = defaultdict(list)
    for row in fetch(_LINES, [project.pk, array(by_entry), array(by_proposal)]):
        line = _Line(*row)
        for number, origin in by_proposal.get(row[1]) or by_entry[row[0]]:
            found[number].append((origin, line))
    return dict(found)


class _Scopes:
    """The file knows best where a rule applies, unless the entry's context is not the file's."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @functools.cached_property
    def digests(self) -> Digests:
        return Digests(self.project)

    def of(self, context: str, line: _Line) -> str:
        said = scope_in(context)
        filed = places.probable_scope(line.file, said) if line.scope is None else line.scope
        return filed if filed == said or self.digests.of(context) == line.context else said


def _located(entry: _Entry, line: _Line, origin: int, scopes: _Scopes) -> Location:
    scope = scopes.of(entry.context, line)
    on_request = line.on_request or (
        line.scope is None and places.is_probably_on_request(line.file, scope)
    )
    return Location(
        entry.number,
        line.source,
        line.file,
        scope,
        _headings(entry.context, scope),
        on_request,
        origin,
        (line.source_id, line.position, entry.number),
        entry.kind,
        entry.length,
    )


def _beside(filed: list[Location], entries: list[_Entry]) -> list[Location]:
    """Locations for the entries that no file has."""
    if not entries:
        return []
    in_section = {(each.scope, each.headings): each for each in filed}
    in_file = {(each.source, each.file): each for each in filed}
    in_both = {(each.source, each.file, each.headings): each for each in filed}
    firsts: dict[str, int] = {}
    found = []
    for entry in entries:
        source, file, scope = entry.source or "", entry.file or "", scope_in(entry.context)
        headings = _headings(entry.context, scope)
        if file:
            before = in_both.get((source, file, headings)) or in_file.get((source, file))
        else:
            before = in_section.get((scope, headings)) if entry.context else None
        first = firsts.setdefault(entry.context, entry.number)
        source_id, after = before.position[:2] if before else (math.inf, first)
        position = source_id, after + 0.5, entry.number
        scope = scope or (before.scope if before else places.folder_of(file))
        on_request = bool(file and before and before.on_request)
        where = source, file, scope, headings, on_request
        found.append(Location(entry.number, *where, None, position, entry.kind, entry.length))
    return found


@functools.lru_cache(maxsize=4096)
def _headings(context: str, scope: str) -> tuple[str, ...]:
    parts = context.split(CONTEXT_SEPARATOR) if context else []
    return tuple(parts[1:] if scope and (parts[:1] == [scope] or scope_in(context)) else parts)
