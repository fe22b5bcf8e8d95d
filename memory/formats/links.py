"""What must hold of a reading's refs and links, whatever its format."""

from collections.abc import Callable, Iterable
from contextlib import suppress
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
    _hold_back_cycles(by_ref, list(replacements(records)))
    if cycle := find_cycle((r.ref, premise) for r in records for premise in r.derived_from):
        raise Invalid(
            f"{where(by_ref[cycle[0]])}: records derive from each other in a cycle: "
            f"{show_cycle(cycle)}."
        )


def replacements(records: Iterable[Record]) -> Iterable[tuple[str, str]]:
    """Each (successor, predecessor), whichever of the two states it."""
    for record in records:
        yield from ((record.ref, old) for old in record.replaces)
        yield from ((new, record.ref) for new in record.replaced_by)


def find_cycle(edges: Iterable[tuple[str, str]]) -> list[str]:
    """The refs round one cycle, ending where it began; empty if there is none."""
    try:
        _graph(edges).prepare()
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


def _hold_back_cycles(by_ref: dict[str, Record], edges: list[tuple[str, str]]) -> None:
    """Nobody can tell which of these records stands, so each waits for a person."""
    caught = _after_a_cycle(edges) & _after_a_cycle([(old, new) for new, old in edges])
    for record in (by_ref[ref] for ref in caught):
        record.status = "pending"
        record.replaces = tuple(ref for ref in record.replaces if ref not in caught)
        record.replaced_by = tuple(ref for ref in record.replaced_by if ref not in caught)
    for new, old in dict.fromkeys(edges):
        for ref in {new, old} if {new, old} <= caught else ():
            by_ref[ref].remark(f"{new} replaces {old} in a cycle of replacements.")


def _after_a_cycle(edges: list[tuple[str, str]]) -> set[str]:
    """The refs that are on a cycle, or that one leads to."""
    graph = _graph(edges)
    with suppress(CycleError):
        graph.prepare()
    left = {ref for edge in edges for ref in edge}
    while ready := graph.get_ready():
        graph.done(*ready)
        left.difference_update(ready)
    return left


def _graph(edges: Iterable[tuple[str, str]]) -> TopologicalSorter[str]:
    graph: TopologicalSorter[str] = TopologicalSorter()
    for start, end in edges:
        graph.add(end, start)
    return graph
