"""A brief as text: entries under their headings, each heading once.

An entry starts with its number. Its further lines are indented, so that nothing in a statement
can pass for a heading or for another entry.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memory.formats.context.titles import titles
from memory.formats.words import shorten
from memory.text.contexts import CONTEXT_SEPARATOR
from memory.text.plurals import counted
from memory.text.quoting import ASIDE, quoted

MARKS_SPELT_OUT = 2
SECTION_NAME = 60
# What an entry's number and a heading's signs add to their words, or a little less.
ENTRY_FRAME, HEADING_FRAME = 5, 3


class Listing(NamedTuple):
    number: int
    statement: str
    # Its folder or globs, if any, and then its headings.
    section: tuple[str, ...]
    labels: Sequence[str] = ()
    # What its marks report. Nobody has reviewed that, so it is quoted.
    reports: Sequence[str] = ()


@dataclass
class _Section:
    title: str
    items: list["Listing | _Section"] = field(default_factory=list)
    below: dict[str, "_Section"] = field(default_factory=dict)


def section_of(scope: str, headings: tuple[str, ...]) -> tuple[str, ...]:
    return (f"For {scope}", *headings) if scope else headings


def write(listings: Iterable[Listing]) -> tuple[str, list[int]]:
    """The text, and the entries' numbers in its order. Sections of one name are joined."""
    top = _Section("")
    for listing in listings:
        section = top
        for title in listing.section:
            if title not in section.below:
                section.below[title] = _Section(title)
                section.items.append(section.below[title])
            section = section.below[title]
        section.items.append(listing)
    # An entry with no heading must not seem to stand under the last one.
    nests = {t for item in top.items if isinstance(item, Listing) for t in titles(item.statement)}
    top.items.sort(key=lambda item: isinstance(item, _Section) and item.title not in nests)
    return "\n".join(_lines(top, 1, "")), list(_numbers(top))


def _lines(section: _Section, depth: int, indent: str) -> Iterator[str]:
    entries = [at for at, item in enumerate(section.items) if isinstance(item, Listing)]
    before = None
    for at, item in enumerate(section.items):
        if isinstance(item, Listing):
            yield _entry(item, indent)
        elif isinstance(before, Listing) and item.title in titles(before.statement):
            yield from _lines(item, depth, f"{indent} ")
        elif indent or (entries and at < entries[-1]):
            # Entries of this section follow, so a heading would claim them too.
            yield f"{indent}{item.title}:"
            yield from _lines(item, depth, f"{indent} ")
        else:
            yield f"{'#' * depth} {item.title}"
            yield from _lines(item, depth + 1, "")
        before = item


def _entry(listing: Listing, indent: str) -> str:
    label = ", ".join([str(listing.number), *listing.labels])
    first, *further = listing.statement.splitlines() or [""]
    further += [f"! {quoted(report, ASIDE)}" for report in listing.reports[:MARKS_SPELT_OUT]]
    return "\n".join([f"{indent}[{label}] {first}", *(f"{indent} {f}".rstrip() for f in further)])


def _numbers(section: _Section) -> Iterator[int]:
    for item in section.items:
        yield from [item.number] if isinstance(item, Listing) else _numbers(item)


def left_out(sections: Sequence[tuple[str, ...]], room: int) -> str:
    """Names the sections of the entries that were cut, as finely as `room` allows."""
    start = f"Left out: {counted(len(sections), 'entry', 'entries')}"
    end = ". Ask with a larger `budget`, or name them in `q`."
    names: list[str] = []
    for depth in (3, 2):
        counts = Counter(section[:depth] for section in sections)
        names = [f"{_name(section)} ({count})" for section, count in counts.items()]
        if len(line := f"{start}, under {'; '.join(names)}{end}") <= room:
            return line
    for shown in range(min(len(names), room // 8), 0, -1):
        more = f" and {counted(len(names) - shown, 'more section')}" * (shown < len(names))
        if len(line := f"{start}, under {'; '.join(names[:shown])}{more}.") <= room:
            return line
    return f"{start}."


def _name(section: tuple[str, ...]) -> str:
    """A file's title says little, so only its folder and the last heading are named."""
    parts = [part for part in section[:-1] if part.startswith("For ")][:1] + list(section[-1:])
    return CONTEXT_SEPARATOR.join(shorten(part, SECTION_NAME) for part in parts) or "no heading"
