"""What a lead must have seen, and who they must be, to say that a suspended entry still holds."""

import hashlib
from collections.abc import Collection, Mapping, Sequence

from django.db.models import QuerySet

from memory.models import Actor, Entry, Project, graph
from memory.models.graph import Dependent
from memory.models.numbered import row_id
from memory.permissions import Caller

# Each of an entry's retired premises, with the current entries that it has become.
Changes = Mapping[int, Sequence[int]]


def suspended_by(project_id: int, cause: int) -> QuerySet[Entry, int]:
    suspended = Entry.objects.filter(project=project_id, suspended_by=cause)
    return suspended.order_by("number").values_list("number", flat=True)


def confirmable(caller: Caller, cause: int) -> set[int]:
    """Of the entries that this one suspended, those that this lead could confirm now."""
    direct = suspended_by(caller.project.pk, cause).filter(premises__contains=[cause])
    rests_on = dict(direct.values_list("number", "premises"))
    premises = Entry.objects.numbered(caller.project, set().union(*rests_on.values()))
    suspended = set(premises.filter(suspended_by__isnull=False).values_list("number", flat=True))
    # Any other is served again, or comes up, once what it rests on has been decided.
    first = {number for number in rests_on if suspended.isdisjoint(rests_on[number])}
    return first - left_to_others(caller, first)


def changed_premises(
    project: Project, entries: Collection[Entry | Dependent]
) -> dict[int, Changes]:
    now = graph.successors(project, {premise for entry in entries for premise in entry.premises})
    return {
        entry.number: {p: now.get(p, []) for p in entry.premises if now.get(p) != [p]}
        for entry in entries
    }


def digest_of(changes: Changes) -> str:
    """Stands for what the lead saw. Confirming is refused if it has changed since."""
    return hashlib.sha256(repr(sorted(changes.items())).encode()).hexdigest()[:32]


def left_to_others(caller: Caller, numbers: Collection[int]) -> set[int]:
    """Under independent review: those that the caller or their assistants wrote, or restated."""
    if not (numbers and caller.needs_seconding):
        return set()
    runs = graph.restated_from(caller.project, numbers)
    entries = Entry.objects.by_number(caller.project, {n for run in runs.values() for n in run})
    ours = Actor.objects.of(caller.project).filter(person=caller.person)
    authors = {row_id(caller.project.pk, actor.number) for actor in ours}
    return {n for n, run in runs.items() if any(entries[e].author_id in authors for e in run)}
