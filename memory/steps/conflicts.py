"""Keeps each conflict's sides equal to the current entries that are in it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Conflict, Entry, Project, State
from memory.models.content import distinct
from memory.text.sameness import key_of, same


def open_conflicts(project: Project, entries: Iterable[int]) -> QuerySet[Conflict]:
    return Conflict.objects.filter(project=project, is_open=True, entries__overlap=list(entries))


def join_subjects(act: Act, subjects: Iterable[str]) -> None:
    """Put the current entries that share each of these subjects in one conflict."""
    keys = {key_of(subject) for subject in subjects if subject}
    if not keys:
        return
    sharing = Entry.objects.filter(project=act.project, state=State.CURRENT, subject_key__gt="")
    by_subject = defaultdict(list)
    for number, key in sorted(
        sharing.filter(subject_key__in=keys).values_list("number", "subject_key")
    ):
        by_subject[key].append(number)
    rivals = [sides for sides in by_subject.values() if len(sides) > 1]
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
            act.emit(conflict.number, events.ConflictChanged(entries=sides))


def leave_conflicts(act: Act, retired: Sequence[int]) -> None:
    gone = set(retired)
    for conflict in open_conflicts(act.project, gone).order_by("pk"):
        _set_sides(act, conflict, [side for side in conflict.entries if side not in gone])


def pass_on_conflicts(act: Act, olds: Sequence[Entry], new: int, subject: str) -> None:
    """A restatement settles nothing, so it takes the place of the old entry in its conflicts."""
    replaced = {old.number for old in olds}
    kept = {old.number for old in olds if same(old.subject, subject)}
    for conflict in open_conflicts(act.project, replaced).order_by("pk"):
        passing = kept if conflict.by_subject else replaced
        if passing.intersection(conflict.entries):
            sides = distinct(new if side in passing else side for side in conflict.entries)
            _set_sides(act, conflict, sorted(sides))


def _set_sides(act: Act, conflict: Conflict, sides: list[int]) -> None:
    if len(sides) > 1:
        act.emit(conflict.number, events.ConflictChanged(entries=sides))
    else:
        act.emit(conflict.number, events.ConflictClosed())
