"""Dependents that nobody declared: other entries that repeat a value being removed."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memory import search
from memory.gate.assessment import Assessment
from memory.models import Entry, Project, State, graph
from memory.text.particulars import STEP_NUMBER
from memory.text.values import Value, removed_values

VALUES_SEARCHED = 12
MOST_SHOWN = 30
# A name or a word that more entries have is the project's vocabulary.
MOST_FOR_A_WORD = 12


class Echo(NamedTuple):
    number: int
    value: str
    # The replaced entry that it would be recorded as deriving from.
    premise: int


def undeclared_dependents(project: Project, assessment: Assessment) -> list[Echo]:
    """Those that have the rarest of the removed values come first."""
    proposal = assessment.proposal
    wanted = [
        (old, value)
        for old in assessment.replaces
        for value in _worth_searching(removed_values(old.statement, proposal.statement))
    ][:VALUES_SEARCHED]
    replaced = [old.number for old in assessment.replaces]
    spellings = [value.spellings for _, value in wanted]
    candidates = search.containing(project.pk, spellings, limit=5 * MOST_SHOWN) - {*replaced}
    if not candidates:
        return []
    # What the old or the new entry rests on cannot also rest on it.
    candidates -= graph.foundations(project, replaced + proposal.premises)
    candidates -= set(assessment.dependents)
    current = Entry.objects.numbered(project, candidates).filter(state=State.CURRENT)
    statements = dict(current.order_by("pk").values_list("number", "statement"))
    echoes: dict[int, Echo] = {}
    for found in sorted((_echoes(old, value, statements) for old, value in wanted), key=len):
        for echo in found:
            echoes.setdefault(echo.number, echo)
    return list(echoes.values())[:MOST_SHOWN]


def _worth_searching(values: list[Value]) -> list[Value]:
    """Beside a flag or a path that goes, the names that merely go with it are its topic."""
    return [value for value in values if value.is_distinctive] or values


def _echoes(old: Entry, value: Value, statements: dict[int, str]) -> list[Echo]:
    numbers = [number for number, text in statements.items() if value.appears_in(text)]
    if not value.is_distinctive:
        if len(numbers) > MOST_FOR_A_WORD:
            return []
        topic = value.topic_in(old.statement)
        numbers = [number for number in numbers if topic & value.topic_in(statements[number])]
    return [Echo(number, value.old, old.number) for number in numbers]


def rewrite_after(entry: Entry, changes: Iterable[tuple[str, str]]) -> str | None:
    """What an entry could say once each of these old statements has become the new one."""
    changes = [(old, new) for old, new in changes if new]
    if len(changes) == 1 and changes[0][0] == entry.statement != changes[0][1]:
        return changes[0][1]
    values = [value for old, new in changes for value in removed_values(old, new)]
    return suggested_rewrite(entry.statement, values)


def rewrite_for(entry: Entry, assessment: Assessment) -> str | None:
    new = assessment.proposal.statement
    return rewrite_after(entry, ((old.statement, new) for old in assessment.replaces))


def suggested_rewrite(statement: str, values: Sequence[Value]) -> str | None:
    """The statement with the new values in place of the old. A lead decides on it."""
    swaps = sorted((value for value in values if value.new), key=lambda value: -len(value.old))
    if not swaps:
        return None
    # In one pass, so that a value just put in is not taken for one to take out.
    rewritten = re.sub(
        "|".join([STEP_NUMBER, *(f"({value.pattern})" for value in swaps)]),
        lambda found: swaps[found.lastindex - 1].new if found.lastindex else found[0],
        statement,
        flags=re.IGNORECASE,
    )
    return rewritten if rewritten != statement else None
