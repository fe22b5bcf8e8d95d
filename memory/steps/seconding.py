"""Under independent review, what is no proposal but still takes two leads."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Fate, Motion, MotionKind, Project


def open_motions(project: Project) -> QuerySet[Motion]:
    return Motion.objects.of(project).filter(is_open=True).order_by("pk")


def move(
    act: Act,
    kind: MotionKind,
    *,
    about: int = 0,
    choice: str = "",
    kept: Sequence[int] = (),
    note: str = "",
) -> Motion | None:
    """Second another lead's motion for just this, and return it; or else leave one of one's own.

    A lead has one motion on a matter, so a change of mind withdraws the earlier.
    """
    motions = list(open_motions(act.project).filter(kind=kind, about=about))
    own = next((motion for motion in motions if motion.author_id == act.caller.actor.pk), None)
    alike = next((m for m in motions if (m.choice, m.kept) == (choice, list(kept))), None)
    if own and own is alike:
        return None
    if own:
        close(act, own, Fate.WITHDRAWN)
    if alike:
        close(act, alike, Fate.SECONDED)
    else:
        opened = events.MotionOpened(kind=kind, about=about, choice=choice, kept=kept, note=note)
        act.emit(act.next_number(Motion), opened)
    return alike


def show_erasure(act: Act, noun: str, number: int, note: str) -> None:
    """An erasure cannot wait for a second lead, so it waits to be seen by one."""
    if act.caller.needs_seconding:
        opened = events.MotionOpened(kind=MotionKind.ERASURE, about=number, choice=noun, note=note)
        act.emit(act.next_number(Motion), opened)


def close(act: Act, motion: Motion, fate: Fate) -> None:
    act.emit(motion.number, events.MotionClosed(fate=fate))


def lapse(act: Act, **which: Any) -> None:
    """Close the motions that have been overtaken. An erasure never is."""
    numbers = open_motions(act.project).values_list("number", flat=True)
    for motion in act.signed(Motion, numbers).values():
        is_meant = all(getattr(motion, name) == value for name, value in which.items())
        if motion.is_open and is_meant and motion.kind != MotionKind.ERASURE:
            with act.heeding_the_ledger():
                close(act, motion, Fate.LAPSED)
