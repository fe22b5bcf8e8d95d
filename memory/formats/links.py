"""What must hold of a reading's refs and links, whatever its format."""

from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter

from memory.errors import Invalid, TooLarge
from memory.formats.records import Record
from memory.limits import LIMITS


def where(record: Record) -> str:
    return f"{record.file}, line {record.line}" if record.line else record.file


def check(records: list[Record]) -> None:
    by_ref: dict[str, Record] = {}
    for record in records:
        first = by_ref.setdefault(record.ref, record)
        if first is not record:
            raise Invalid(f"{where(record)}: the id {record.ref!r} is also used at {where(first)}.")
    for record in records:
        _check_targets(record, by_ref.__contains__)
    _refuse_cycle(by_ref, "replace", replacements(records))
    _refuse_cycle(by_ref, "derive from", ((r.ref, p) for r in records for p in r.derived_from))


def replacements(records: Iterable[Record]) -> Iterable[tuple[str, str]]:
    """Each (successor, predecessor), whichever of the two states it."""
    for record in records:
        yield from ((record.ref, old) for old in record.replaces)
        yield from ((new, record.ref) for new in record.replaced_by)


def find_cycle(edges: Iterable[tuple[str, str]]) -> list[str]:
    """The refs round one cycle, ending where it began; empty if there is none."""
    graph: TopologicalSorter[str] = TopologicalSorter()
    for start, end in edges:
        graph.add(end, start)
    try:
        graph.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def show_cycle(cycle: list[str]) -> str:
    return " → ".join(cycle if len(cycle) < 10 else [*cycle[:8], "…", cycle[-1]])


def _check_targets(record: Record, exists: Callable[[str], bool]) -> None:
    for name, refs in (
        ("replaces", record.replaces),
        ("is replaced by", record.replaced_by),
        ("derives from", record.derived_from),
    ):
        if len(refs) > LIMITS.links:
            raise TooLarge(
                f"{where(record)}: it {name} more than {LIMITS.links} others, the limit."
            )
        for ref in refs:
            if not exists(ref):
                raise Invalid(f"{where(record)}: it {name} {ref!r}, but no row has that id.")


def _refuse_cycle(by_ref: dict[str, Record], verb: str, edges: Iterable[tuple[str, str]]) -> None:
    if cycle := find_cycle(edges):
        shown = show_cycle(cycle)
        raise Invalid(f"{where(by_ref[cycle[0]])}: records {verb} each other in a cycle: {shown}.")
