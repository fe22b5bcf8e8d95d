"""A rule is nested under another if its context is the other's, followed by the other's words."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Q

from memory.formats.context.titles import quotes, titles
from memory.gate.precedents import Precedents
from memory.models import Batch, Check, Entry, Kind, Project, Proposal, State, Status
from memory.models.numbered import number_of, row_ids
from memory.models.reliance import rely_on
from memory.sql import fetch
from memory.text.contexts import CONTEXT_SEPARATOR


class Placed(NamedTuple):
    number: int
    context: str
    statement: str
    state: str
    premises: list[int]

    @classmethod
    def of(cls, rule: Entry) -> "Placed":
        return cls(rule.number, rule.context, rule.statement, rule.state, rule.premises)

    @property
    def nests(self) -> set[str]:
        """The contexts that the rules right below it would have."""
        above = self.context and self.context + CONTEXT_SEPARATOR
        return {above + title for title in titles(self.statement) if title}


class Parent(NamedTuple):
    """An entry that an imported proposal retires, and the entries that rest on it."""

    old: Entry
    ending: Proposal
    below: Collection[int]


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


def kept_below(project: Project, parents: Sequence[Parent]) -> list[list[int]]:
    """For each: the rules that the file of its edit still has, unchanged, under the edited one.

    Had it changed, moved or lost one, the same import would have reported or proposed that.
    """
    if not parents:
        return []
    direct = Q(premises__len=1, premises__overlap=[parent.old.number for parent in parents])
    names, rules = _imported_below(project, parents, direct)
    doubted = Check.objects.filter(entry__in=rules.values(), is_open=True)
    reported = {number_of(check.entry_id) for check in doubted}
    waiting = Proposal.objects.of(project).filter(status=Status.PENDING)
    changes = defaultdict(list)
    for other in waiting.filter(replaces__overlap=list(rules)):
        for number in other.replaces:
            changes[number].append(other)

    def is_kept(rule: Entry, old: Entry, edit: Proposal) -> bool:
        return (
            rule.premises == [old.number]
            and names[rule.batch_id] == names[edit.batch_id]
            and quotes(rule.context, old.statement)
            and rule.number not in reported
            and all(
                other.statement == rule.statement
                and (quotes(other.context, edit.statement) or quotes(other.context, old.statement))
                for other in changes[rule.number]
            )
        )

    return [
        [n for n in sorted(rules.keys() & below) if is_kept(rules[n], old, edit)]
        for old, edit, below in parents
    ]


def titled_below(project: Project, parents: Sequence[Parent]) -> list[list[int]]:
    """For each: the rules for which its words are a mere heading or lead-in by now.

    Its ending dropped it as a statement, and the source gave them this context then or later.
    """
    dropped = [parent for parent in parents if _was_dropped(parent)]
    first = min((parent.ending.batch_id or 0 for parent in dropped), default=0)
    names, rules = _imported_below(project, dropped, Q(batch__gte=first))

    def titled(parent: Parent) -> list[int]:
        old, ending, below = parent
        name, since = names[ending.batch_id], ending.batch_id or 0
        later = [
            rule
            for rule in (rules[number] for number in sorted(rules.keys() & below))
            if names[rule.batch_id] == name and (rule.batch_id or 0) >= since
            if quotes(rule.context, old.statement)
        ]
        if not later:
            return []
        # The source states them again, and that has not been accepted.
        unaccepted = Proposal.objects.of(project).filter(
            batch__name=name, batch__gte=since, status__in=[Status.PENDING, Status.REFUSED]
        )
        stated = {t for each in unaccepted.exclude(pk=ending.pk) for t in titles(each.statement)}
        stated.intersection_update(titles(old.statement))
        return [r.number for r in later if stated.isdisjoint(r.context.split(CONTEXT_SEPARATOR))]

    return [titled(parent) if _was_dropped(parent) else [] for parent in parents]


def _was_dropped(parent: Parent) -> bool:
    old, ending, below = parent
    is_reworded = ending.fingerprint != old.fingerprint
    is_named = old.number in ending.replaces  # and not merely displaced by a revival
    return bool(below and ending.batch_id and is_named and is_reworded and not old.erased)


def _imported_below(
    project: Project, parents: Collection[Parent], which: Q
) -> tuple[dict[int | None, str], dict[int, Entry]]:
    """The source's name for each batch concerned, and the entries below that those brought."""
    if not parents:
        return {}, {}
    batches = Batch.objects.filter(pk__in={parent.ending.batch_id for parent in parents})
    names: dict[int | None, str] = {batch.pk: batch.name for batch in batches}
    brought = Entry.objects.filter(which, batch__name__in=set(names.values()))
    rules = brought.select_related("batch").by_number(
        project, {number for parent in parents for number in parent.below}
    )
    return names | {rule.batch.pk: rule.batch.name for rule in rules.values() if rule.batch}, rules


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
