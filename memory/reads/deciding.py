"""What a lead needs in order to decide a re-check, a conflict or a motion."""

from typing import NamedTuple

from django.db.models import Q

from memory.gate.rechecking import (
    changed_premises,
    confirmable,
    digest_of,
    left_to_others,
    suspended_by,
)
from memory.gate.undeclared import rewrite_after
from memory.models import (
    Choice,
    Conflict,
    Entry,
    Fate,
    Motion,
    MotionKind,
    Person,
)
from memory.permissions import Caller, visible_receipts
from memory.reads.affected import Fallout, RetiredPremise, changes_shown, fallout_of
from memory.reads.paging import Page, Portion
from memory.reads.proposals import without_proposal
from memory.reads.reading import Read
from memory.steps.seconding import open_motions

CHOICES_SHOWN = 20


class Recheck(NamedTuple):
    entry: Entry
    # Every premise of its own that was retired, and what stands for having seen them.
    changes: list[RetiredPremise]
    seen: str
    # Its statement with the values that changed in them.
    suggestion: str | None
    fallout: Fallout
    # The reader wrote it, and another lead must confirm it.
    is_own: bool

    @property
    def can_take_rewrite(self) -> bool:
        return bool(self.changes and self.suggestion and not self.fallout.corrections)

    @property
    def is_routine(self) -> bool:
        """Nothing on the page speaks against confirming it."""
        return bool(self.changes) and not (
            self.suggestion or self.fallout.corrections or self.is_own
        )


class MotionReview(NamedTuple):
    motion: Motion
    # Whose role it would change.
    person: Person | None


class ConflictReview(NamedTuple):
    conflict: Conflict
    sides: list[Entry]
    # By side: what goes with it, if it is not kept.
    fallout: dict[int, Fallout]
    choices: list[Choice]
    # Rulings that wait for a second lead. Once it is settled, the one that was seconded.
    rulings: list[Motion]


def left_to_recheck(caller: Caller, cause: int) -> bool:
    """Whether any is still suspended that this lead could confirm, and that no proposal answers."""
    return bool(without_proposal(caller.project.pk, confirmable(caller, cause)))


def rechecks(read: Read, cause: Entry, portion: Portion) -> Page[Recheck]:
    page = portion.of_counted(suspended_by(read.project.pk, cause.number))
    entries = read.load(page)
    changed = changed_premises(read.project, entries.values())
    shown, own = changes_shown(read, changed), left_to_others(read.caller, entries)
    fallout = fallout_of(read, entries)
    return page.holding(
        Recheck(
            entry,
            shown[number],
            digest_of(changed[number]),
            _suggestion(entry, shown[number] or [RetiredPremise(cause, list(cause.successors))]),
            fallout[number],
            number in own,
        )
        for number, entry in entries.items()
    )


def _suggestion(entry: Entry, changes: list[RetiredPremise]) -> str | None:
    pairs = ((old.statement, new.statement) for old, successors in changes for new in successors)
    return rewrite_after(entry, pairs)


def conflict_review(read: Read, number: int) -> ConflictReview:
    conflict = read.find(Conflict.objects.select_related("author", "closed_by"), number)
    sides = read.archived(conflict.entries)
    choices = Choice.objects.filter(
        entry__in=sides, at__gte=conflict.opened_at, receipt__in=visible_receipts(read.caller)
    )
    latest = choices.select_related("receipt__actor").order_by("-at")[:CHOICES_SHOWN]
    fallout = fallout_of(read, (side.number for side in sides if conflict.is_open))
    rulings = Motion.objects.of(read.project).filter(kind=MotionKind.RULING, about=number)
    counting = rulings.filter(Q(is_open=True) | Q(fate=Fate.SECONDED)).order_by("pk")
    return ConflictReview(
        conflict, sides, fallout, list(latest), read.intact(counting.select_related("author"))
    )


def motion_review(read: Read, number: int) -> MotionReview:
    return reviewed(read.find(Motion.objects.select_related("author", "closed_by"), number))


def waiting_settings(read: Read) -> list[MotionReview]:
    """The changes of policy and of role that wait for a second lead."""
    motions = open_motions(read.project).filter(kind__in=[MotionKind.POLICY, MotionKind.ROLE])
    return [reviewed(motion) for motion in read.intact(motions.select_related("author"))]


def reviewed(motion: Motion) -> MotionReview:
    is_role = motion.kind == MotionKind.ROLE
    return MotionReview(motion, Person.objects.filter(pk=motion.about).first() if is_role else None)
