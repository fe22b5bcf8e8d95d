"""Dependents that nobody declared: other entries that repeat a value being removed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memory import search
from memory.gate.assessment import Assessment
from memory.models import Entry, Project, graph
from memory.text.loss import Value, removed_values

VALUES_SEARCHED = 6
MOST_SHOWN = 20


class Echo(NamedTuple):
    number: int
    value: str
    # The replaced entry that it would be recorded as deriving from.
    premise: int


def undeclared_dependents(project: Project, assessment: Assessment) -> list[Echo]:
    proposal = assessment.proposal
    wanted = [
        (old.number, value)
        for old in assessment.replaces
        for value in removed_values(old.statement, proposal.statement)
    ][:VALUES_SEARCHED]
    candidates = {
        hit.number
        for _, value in wanted
        for hit in search.containing(project.pk, value.old, limit=3 * MOST_SHOWN)
    }
    if not candidates:
        return []
    # What the old or the new entry rests on cannot also rest on it.
    replaced = [old.number for old in assessment.replaces]
    candidates -= graph.foundations(project, replaced + proposal.premises)
    candidates -= set(assessment.dependents)
    statements = Entry.objects.numbered(project, candidates).filter(state="current").order_by("pk")
    echoes = []
    for number, statement in statements.values_list("number", "statement"):
        for premise, value in wanted:
            if value.appears_in(statement):
                echoes.append(Echo(number, value.old, premise))
                break
    return echoes[:MOST_SHOWN]


def suggested_rewrite(statement: str, values: Sequence[Value]) -> str | None:
    """The statement with the new values in place of the old. Only ever offered, never applied."""
    swaps = sorted((value for value in values if value.new), key=lambda value: -len(value.old))
    if not swaps:
        return None
    # In one pass, so that a value just put in is not taken for one to take out.
    any_value = re.compile("|".join(f"({value.pattern})" for value in swaps), re.IGNORECASE)
    rewritten = any_value.sub(lambda found: swaps[(found.lastindex or 1) - 1].new, statement)
    return rewritten if rewritten != statement else None
