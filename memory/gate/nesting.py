"""A rule is nested under another if its context is the other's, followed by the other's words."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Q

from memory.formats.context.titles import quotes, titles
from memory.gate.precedents import Precedents
from memory.models import Batch, Check, Entry, Kind, Project, Proposal, State, Status
from memory.models.numbered import row_ids
from memory.models.reliance import rely_on
from memory.sql import fetch
from memory.text.contexts import CONTEXT_SEPARATOR


class Placed(NamedTuple):
    number: int
    context: str
    statement: str
    state: str
    premises: list[int]

    @property
    def nests(self) -> set[str]:
        """The contexts that the rules right below it would have."""
        above = self.context and self.context + CONTEXT_SEPARATOR
        return {above + title for title in titles(self.statement) if title}


_RULES = f"""
    SELECT DISTINCT rule.* FROM unnest(%s::text[], %s::text[]) AS wanted (place, word), LATERAL (
        SELECT {", ".join(Placed._fields)} FROM memory_entry
        WHERE entry_kind = 'rule' AND context = wanted.place AND project_id + 0 = %s
          AND NOT restated AND strpos(statement, word) > 0
        OFFSET 0
    ) AS rule
"""
_BELOW = f"""
    SELECT DISTINCT rule.* FROM unnest(%s::text[]) AS nest, LATERAL (
        SELECT {", ".join(Placed._fields)} FROM memory_entry
        WHERE entry_kind = 'rule' AND context ^@ nest AND project_id + 0 = %s AND state = 'current'
        OFFSET 0
    ) AS rule
"""


def rules_among(project: Project, numbers: Collection[int]) -> list[Placed]:
    rules = Entry.objects.numbered(project, numbers).filter(entry_kind=Kind.RULE)
    return [Placed(*row) for row in rules.filter(state=State.CURRENT).values_list(*Placed._fields)]


def rules_below(project: Project, rules: Collection[Placed]) -> list[Placed]:
    nests = list({nest for rule in rules for nest in rule.nests})
    return [Placed(*row) for row in fetch(_BELOW, [nests, project.pk])] if nests else []


def missing_parents(project: Project, rules: Collection[Placed]) -> dict[int, Placed]:
    """The parent of each of these rules that does not yet rest on it. It may be retired."""
    wanted = {place for context in {rule.context for rule in rules} for place in _places(context)}
    if not wanted:
        return {}
    by_nest = defaultdict(list)
    for row in fetch(_RULES, [*map(list, zip(*wanted, strict=True)), project.pk]):
        for nest in (candidate := Placed(*row)).nests:
            by_nest[nest].append(candidate)
    rely_on(Entry, row_ids(project.pk, (rule.number for near in by_nest.values() for rule in near)))
    found = {}
    for rule in rules:
        nearest = next((by_nest[n] for n in _prefixes(rule.context) if n in by_nest), [])
        if nearest and not any(candidate.number in rule.premises for candidate in nearest):
            found[rule.number] = max(nearest, key=lambda p: (p.state == State.CURRENT, p.number))
    return found


def retired_quotes(
    project: Project, rules: Collection[Placed], fingerprint: Callable[[str], str]
) -> list[tuple[int, int]]:
    """Each rule with a retired one that its context quotes whole, from whatever place.

    An erased one is known by its fingerprint alone.
    """
    parts = {part for rule in rules for part in rule.context.split(CONTEXT_SEPARATOR) if part}
    prints = {part: fingerprint(part) for part in parts}
    precedents, retired = Precedents(project, prints.values()), {}
    for part, words in prints.items():
        if (said := precedents.revived(words, "")) and not precedents.current(words, part):
            entry = Entry.objects.find(project, said.number)
            if entry.entry_kind == Kind.RULE and quotes(part, entry.statement or part):
                retired[part] = entry.number
    return [
        (rule.number, retired[part])
        for rule in rules
        for part in dict.fromkeys(rule.context.split(CONTEXT_SEPARATOR))
        if part in retired
    ]


def kept_below(
    project: Project, edit: Proposal, old: Entry, dependents: Sequence[int]
) -> list[int]:
    """The rules that the file of an imported edit still has, unchanged, under the edited one.

    Had it changed, moved or lost one, the same import would have reported or proposed that.
    """
    direct = Entry.objects.numbered(project, dependents).filter(premises=[old.number])
    name = Batch.objects.get(pk=edit.batch_id or 0).name
    children = {
        child.number: child
        for child in direct.filter(batch__name=name).select_related("batch").order_by("pk")
        if quotes(child.context, old.statement)
    }
    for check in Check.objects.filter(entry__in=children.values(), is_open=True):
        children.pop(check.entry.number, None)
    waiting = Proposal.objects.of(project).filter(status=Status.PENDING)
    for other in waiting.filter(replaces__overlap=list(children)):
        stays = quotes(other.context, edit.statement) or quotes(other.context, old.statement)
        for number in children.keys() & other.replaces:
            if not stays or other.statement != children[number].statement:
                del children[number]
    return list(children)


def titled_below(
    project: Project, ending: Proposal, old: Entry, rules: Collection[int]
) -> list[int]:
    """Those of these rules for which the words of `old` are a mere heading or lead-in by now.

    Their source dropped it as a statement with `ending`, and gave them this context then or later.
    """
    if not (rules and ending.batch_id) or old.erased or ending.fingerprint == old.fingerprint:
        return []
    name = Batch.objects.get(pk=ending.batch_id).name
    since = Q(batch__name=name, batch__gte=ending.batch_id)
    later = Entry.objects.numbered(project, rules).filter(since).order_by("pk")
    if not (titled := [rule for rule in later if quotes(rule.context, old.statement)]):
        return []
    # The source states them again, and that has not been accepted.
    unaccepted = Proposal.objects.of(project).filter(
        since, status__in=[Status.PENDING, Status.REFUSED]
    )
    stated = {
        title for each in unaccepted.exclude(pk=ending.pk) for title in titles(each.statement)
    }
    return [
        rule.number
        for rule in titled
        if not stated.intersection(titles(old.statement), rule.context.split(CONTEXT_SEPARATOR))
    ]


def _prefixes(context: str) -> Iterator[str]:
    """Itself, and then ever fewer of its parts."""
    while context:
        yield context
        context = context.rpartition(CONTEXT_SEPARATOR)[0]


def _places(context: str) -> Iterator[tuple[str, str]]:
    """Each context that a parent could have, with a word that its statement would."""
    for prefix in _prefixes(context):
        above, _, part = prefix.rpartition(CONTEXT_SEPARATOR)
        yield above, max(re.findall(r"\w+", part), key=len, default="")
