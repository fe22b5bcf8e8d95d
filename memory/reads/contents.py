"""The headings of an outline: source, then file or folder, then the source's own."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memory.formats.context import has_context_name
from memory.formats.context.titles import titles
from memory.models import Entry, Kind
from memory.reads.outline import Location

NO_SOURCE = "Written here"
MOST_CONTENTS = 60


class Filed(NamedTuple):
    number: int
    # The headings above it. The first `outer` name its source, and its file or folder.
    path: tuple[str, ...]
    outer: int
    scope: str


class Heading(NamedTuple):
    title: str
    depth: int
    # How many of the source's own headings it makes: none, if it names a source, file or folder.
    indent: int
    # The first entry under it, and how many come before that one.
    number: int
    offset: int = 0
    # Where a file's rules apply, unless its folder says so.
    scope: str = ""

    @property
    def is_outer(self) -> bool:
        return not self.indent


class Section(NamedTuple):
    """Entries with one context, and those of their headings that are not open yet."""

    headings: list[Heading]
    # How many of the source's own headings stand above it.
    indent: int
    entries: list[Entry]


def in_reading_order(locations: Sequence[Location]) -> list[Filed]:
    """A document keeps its order. Anything else that shares a heading is brought together."""
    firsts: dict[tuple[str, ...], int] = {}
    ranked, home = [], ("", "")
    for location in locations:
        is_loose = math.isinf(location.position[0])
        # An entry that was written here for a section of a file stands in that file.
        if location.source or is_loose:
            home = location.source, _file_or_folder(location)
        source, place = home
        outer = (source or NO_SOURCE, *([] if place.rstrip("/") in ("", source) else [place]))
        scope = "" if place.startswith(location.scope) else location.scope
        filed = Filed(location.number, outer + location.headings, len(outer), scope)
        shared = range(1, 1 + (len(filed.path) if is_loose else filed.outer))
        ranked.append(([firsts.setdefault(filed.path[:n], len(firsts)) for n in shared], filed))
    return [filed for _, filed in sorted(ranked, key=lambda pair: pair[0])]


def sections(filed: Sequence[Filed], entries: Sequence[Entry]) -> list[Section]:
    """Only `entries`, which have been checked, decide which headings are shown."""
    intact = {entry.number: entry for entry in entries}
    found: list[Section] = []
    for headings, alike in _runs([each for each in filed if each.number in intact]):
        # A rule that others are nested under is their heading already.
        said = titles(found[-1].entries[-1].statement) if found else ()
        headings = [each for each in headings if each.is_outer or each.title not in said]
        indent = len(alike[0].path) - alike[0].outer
        found.append(Section(headings, indent, [intact[each.number] for each in alike]))
    return found


def contents(filed: Sequence[Filed], offset: int) -> list[Heading]:
    """As many levels of headings as make a short list."""
    found = []
    for headings, alike in _runs(_without_titles(filed)):
        found += [heading._replace(offset=offset) for heading in headings]
        offset += len(alike)
    for deepest in (3, 2, 1):
        if len(short := [each for each in found if each.depth <= deepest]) <= MOST_CONTENTS:
            return short
    return [each for each in found if not each.depth][:MOST_CONTENTS]


def _without_titles(filed: Sequence[Filed]) -> list[Filed]:
    """A heading that has all of its file under it is the file's title, and leads nowhere else."""
    tops = defaultdict(set)
    for each in filed:
        tops[each.path[: each.outer]].add(each.path[: each.outer + 1])
    return [
        each._replace(path=file + each.path[each.outer + 1 :])
        if len(tops[file := each.path[: each.outer]]) == 1
        else each
        for each in filed
    ]


def _runs(filed: Sequence[Filed]) -> Iterator[tuple[list[Heading], list[Filed]]]:
    above: tuple[str, ...] = ()
    for path, run in groupby(filed, lambda each: each.path):
        first = (alike := list(run))[0]
        opened = [depth for depth in range(len(path)) if path[: depth + 1] != above[: depth + 1]]
        yield [_heading(first, depth) for depth in opened], alike
        above = path


def _heading(filed: Filed, depth: int) -> Heading:
    scope = filed.scope if depth == filed.outer - 1 else ""
    indent = max(depth + 1 - filed.outer, 0)
    return Heading(filed.path[depth], depth, indent, filed.number, scope=scope)


def _file_or_folder(location: Location) -> str:
    """A file of rules is worth a heading. A file that is one decision is not."""
    file = location.file
    if has_context_name(file) or (location.kind == Kind.RULE and file.endswith(".md")):
        return file
    return file[: file.rfind("/") + 1] or location.scope
