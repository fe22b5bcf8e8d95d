"""A nested rule derives from its parent, in whichever order the two became entries."""

from collections.abc import Collection, Iterable

from memory.gate.nesting import (
    Parent,
    Placed,
    missing_parents,
    retired_quotes,
    rules_among,
    rules_below,
    titled_below,
)
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Entry, Kind, Proposal, State, graph
from memory.steps.cascading import cascade
from memory.steps.retiring import settle_retirements

AT_ONCE = 2_000


def nest(act: Act, admitted: Collection[int]) -> None:
    """Link these entries to the rules above them, and the rules below them to these."""
    numbers = sorted(admitted)
    for start in range(0, len(numbers), AT_ONCE):
        chunk = numbers[start : start + AT_ONCE]
        rules = rules_among(act.project, chunk)
        near = {rule.number: rule for rule in [*rules, *rules_below(act.project, rules)]}
        if parents := missing_parents(act.project, near.values()):
            _link(
                act, [(number, parent.number) for number, parent in parents.items()], near.values()
            )
            rules = rules_among(act.project, chunk)
        # A file that still has a retired parent may since have moved it, or renamed its heading.
        if quoted := retired_quotes(act.project, rules, act.fingerprint):
            _link(act, quoted, rules)


def unnest(act: Act, endings: Iterable[tuple[Entry, Proposal]]) -> None:
    """Before these entries take their dependents along: free those that have them as a title."""
    rules = {old.number: (old, by) for old, by in endings if by.batch_id}
    resting = graph.Dependents(act.project, rules)
    parents = [Parent(old, by, resting.directly_of(old.number)) for old, by in rules.values()]
    for number, titled in zip(rules, titled_below(act.project, parents), strict=True):
        for child in Entry.objects.by_number(act.project, titled).values():
            confirmed = events.EntryConfirmed(
                premises=[premise for premise in child.premises if premise != number],
                own_decision=child.own_decision,
                note="its file keeps it, and the rule above it is now only a title",
            )
            act.emit(child.number, confirmed)
            if child.is_suspended:
                cascade(act, [child.number])


def nest_earlier_rules(act: Act) -> None:
    """Once, for a project that was begun when a nested rule had no link to its parent."""
    nested = Entry.objects.of(act.project).filter(entry_kind=Kind.RULE, context__gt="")
    nest(act, list(nested.filter(state=State.CURRENT).values_list("number", flat=True)))
    act.head.is_nested = True
    act.head.save(update_fields=["is_nested"])


def _link(act: Act, links: list[tuple[int, int]], children: Iterable[Placed]) -> None:
    links = _without_titles(act, links)
    parents = sorted({parent for _, parent in links})
    above = Entry.objects.by_number(act.project, graph.foundations(act.project, parents))
    rests_on = {number: entry.premises for number, entry in above.items()}
    rests_on |= {child.number: child.premises for child in children}
    for child, parent in sorted(links):
        if parent not in rests_on[child] and not _leads_to(rests_on, parent, child):
            rests_on[child] = [*rests_on[child], parent]
            act.emit(child, events.EntryLinked(premises=rests_on[child]))
    linked = [above[parent] for parent in parents]
    settle_retirements(act, [parent.number for parent in linked if not parent.is_current])
    if suspended := [parent.number for parent in linked if parent.is_suspended]:
        cascade(act, suspended)


def _without_titles(act: Act, links: list[tuple[int, int]]) -> list[tuple[int, int]]:
    above = Entry.objects.numbered(act.project, {parent for _, parent in links})
    ended = above.filter(retired_proposal__batch__isnull=False).select_related("retired_proposal")
    parents = [
        Parent(old, old.retired_proposal, [child for child, to in links if to == old.number])
        for old in ended
        if old.retired_proposal
    ]
    freed = zip(parents, titled_below(act.project, parents), strict=True)
    titled = {(child, parent.old.number) for parent, children in freed for child in children}
    return [link for link in links if link not in titled]


def _leads_to(rests_on: dict[int, list[int]], start: int, goal: int) -> bool:
    seen, frontier = set[int](), {start}
    while frontier and goal not in frontier:
        seen |= frontier
        frontier = {premise for n in frontier for premise in rests_on.get(n, ())} - seen
    return bool(frontier)
