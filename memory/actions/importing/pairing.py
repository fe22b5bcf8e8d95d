"""Finds, for each record, the line of the previous import that it continues."""

from collections.abc import Sequence
from typing import NamedTuple

from memory.actions.importing.incoming import Incoming
from memory.errors import WrongState
from memory.formats.context import export
from memory.formats.matching import Comparable, match
from memory.formats.records import RETIRED, Reading
from memory.models import Entry, Project
from memory.models.content import Content
from memory.steps.imported import CHUNK, REMOVED, Digests, Known

_ENTRY_KEY = "entry:"


class Pairing(NamedTuple):
    pairs: dict[Incoming, Known]
    # Lines that no record continues.
    left: list[Known]


def pair(items: Sequence[Incoming], lines: Sequence[Known], digests: Digests) -> Pairing:
    pairs: dict[Incoming, Known] = {}
    # A line that was removed earlier is only taken up by what is otherwise new.
    for removed in (False, True):
        olds = [line for line in lines if (line.status == REMOVED) == removed]
        news = [item for item in items if item not in pairs] if olds else []
        found = match([old.as_line() for old in olds], [_as_line(new, digests) for new in news])
        pairs |= {news[after]: olds[before] for after, before in found.items()}
    continued = set(pairs.values())
    return Pairing(pairs, [line for line in lines if line not in continued])


def require_same_source(name: str, pairing: Pairing) -> None:
    matched = sum(line.status != REMOVED for line in pairing.pairs.values())
    before = matched + sum(line.status != REMOVED for line in pairing.left)
    if 2 * matched < before:
        raise WrongState(
            f"Only {matched:,} of the {before:,} records last imported as “{name}” are here, so "
            "this may be another file. Give it another name, or force the import.",
            field="force",
            code="different_source",
        )


def with_exported(
    project: Project,
    reading: Reading,
    items: Sequence[Incoming],
    lines: list[Known],
    digests: Digests,
) -> list[Known]:
    """For this project's own export, the entries as they were exported are the previous import."""
    by_entry = {item.record.entry: item for item in reversed(items) if item.record.entry}
    for number, item in by_entry.items():
        item.record.key = f"{_ENTRY_KEY}{number}"
    wanted = {f"{_ENTRY_KEY}{number}": number for number in sorted({*by_entry, *reading.exported})}
    # An entry that a later export left out was not deleted by anyone.
    lines = [line for line in lines if line.key in wanted or not line.key.startswith(_ENTRY_KEY)]
    for line in lines:
        wanted.pop(line.key, None)
    numbers = list(wanted.values())
    for start in range(0, len(numbers), CHUNK):
        for entry in Entry.objects.numbered(project, numbers[start : start + CHUNK]).order_by("pk"):
            lines.append(_exported(entry, by_entry.get(entry.number), reading.format, digests))
    return lines


def _exported(entry: Entry, item: Incoming | None, format: str, digests: Digests) -> Known:
    content = Content.of(entry)
    locators = [source.locator for source in content.sources]
    # An entry's premises move when they are restated, so the export's own are taken as read.
    derived_from = item.record.derived_from if item else ()
    wording, context, details = digests.of_content(content, locators, derived_from)
    status = "current"
    if item:
        as_written = item.digested(digests)
        if entry.erased:
            wording, context, details = as_written
        elif format == export.FORMAT:
            details = as_written[2]  # A context file does not carry them.
        # Only calling a current entry retired is an edit. The rest is how it stood at the time.
        if not (entry.is_current and item.status in RETIRED):
            status = item.status
    ref, key = f"entry {entry.number}", f"{_ENTRY_KEY}{entry.number}"
    return Known(ref, key, "", 0, status, wording, context, details, entry=entry.number)


def is_exported(line: Known) -> bool:
    return line.key.startswith(_ENTRY_KEY)


def _as_line(item: Incoming, digests: Digests) -> Comparable:
    wording, context, _ = item.digested(digests)
    return Comparable(wording, context, item.content.statement, digests.of_key(item.record.key))
