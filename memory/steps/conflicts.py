"""Keeps each conflict's sides equal to the current entries that are in it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.db.models import QuerySet

from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Conflict, Entry, MotionKind, Project, State
from memory.models.content import distinct
from memory.steps.seconding import lapse
from memory.text.sameness import key_of, same


def open_conflicts(project: Project, entries: Iterable[int]) -> QuerySet[Conflict]:
    return Conflict.objects.filter(project=project, is_open=True, entries__overlap=list(entries))


def join_subjects(act: Act, subjects: Iterable[str]) -> None:
    """Put the current entries that share each of these subjects in one conflict."""
    keys = distinct(key_of(subject) for subject in subjects if subject)
    if not keys:
        return
    sharing = Entry.objects.filter(project=act.project, state=State.CURRENT, subject_key__gt="")
    by_subject = defaultdict(list)
    for number, key in sorted(
        sharing.filter(subject_key__in=keys).values_list("number", "subject_key")
    ):
        by_subject[key].append(number)
    rivals = [by_subject[key] for key in keys if len(by_subject[key]) > 1]
    if not rivals:
        return
    known = open_conflicts(act.project, (n for sides in rivals for n in sides)).filter(
        by_subject=True
    )
    conflict_of = {side: conflict for conflict in known for side in conflict.entries}
    for sides in rivals:
        conflict = next((conflict_of[side] for side in sides if side in conflict_of), None)
        if conflict is None:
            opened = events.ConflictOpened(entries=sides, by_subject=True)
            act.emit(act.next_number(Conflict), opened)
        elif conflict.entries != sides:
            _set_sides(act, conflict, sides)


def leave_conflicts(
    act: Act, retired: Mapping[int, Entry], restatements: Mapping[int, Entry]
) -> None:
    """A restatement settles nothing, so it takes the place of the old entry in its conflicts."""
    found = open_conflicts(act.project, retired).values_list("number", flat=True)
    for conflict in act.signed(Conflict, found).values():
        sides = set(conflict.entries) - retired.keys()
        for old in restatements.keys() & conflict.entries:
            if not conflict.by_subject or same(retired[old].subject, restatements[old].subject):
                sides.add(restatements[old].number)
        if conflict.is_open and sides != set(conflict.entries):
            _set_sides(act, conflict, sorted(sides))


def close_conflict(act: Act, number: int, closed: events.ConflictClosed) -> None:
    act.emit(number, closed)
    lapse(act, kind=MotionKind.RULING, about=number)


def _set_sides(act: Act, conflict: Conflict, sides: list[int]) -> None:
    if len(sides) < 2:
        return close_conflict(act, conflict.number, events.ConflictClosed())
    act.emit(conflict.number, events.ConflictChanged(entries=sides))
    return lapse(act, kind=MotionKind.RULING, about=conflict.number)
