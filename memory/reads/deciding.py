"""What a lead needs in order to decide an import, a re-check, a conflict or a motion."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Count, QuerySet

from memory.gate.assessment import Assessment, assess_rules
from memory.gate.rechecking import Changes, changed_premises, digest_of, left_to_others
from memory.gate.repeats import Repeats
from memory.gate.undeclared import suggested_rewrite, undeclared_dependents
from memory.models import (
    Batch,
    Choice,
    Conflict,
    Entry,
    Motion,
    MotionKind,
    Person,
    Project,
    Proposal,
    Status,
)
from memory.permissions import visible_receipts
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read
from memory.steps.seconding import open_motions
from memory.text.values import removed_values

CHOICES_SHOWN = 20


class BatchReview(NamedTuple):
    batch: Batch
    waiting: Page[Assessment]
    # How many of its proposals have each status.
    tally: list[tuple[str, int]]
    # By proposal: the entries that have a value which it removes, and that no proposal deals with.
    echoes: dict[int, list[Entry]]


class RetiredPremise(NamedTuple):
    """A retired premise, and what is said in its place."""

    premise: Entry
    successors: list[Entry]


class Recheck(NamedTuple):
    entry: Entry
    # Every premise of its own that was retired, and what stands for having seen them.
    changes: list[RetiredPremise]
    seen: str
    # Its statement with the values that changed in them.
    suggestion: str | None
    # The pending proposals that would replace or retire it.
    answers: list[Proposal]
    # The reader wrote it, and another lead must confirm it.
    is_own: bool


class MotionReview(NamedTuple):
    motion: Motion
    # Whose role it would change.
    person: Person | None


class ConflictReview(NamedTuple):
    conflict: Conflict
    sides: list[Entry]
    choices: list[Choice]
    # Rulings that wait for a second lead.
    rulings: list[Motion]


def batch_review(read: Read, number: int, portion: Portion) -> BatchReview:
    batch = read.find(Batch.objects.select_related("author__person"), number)
    proposals = Proposal.objects.filter(batch=batch)
    waiting = proposals.filter(status=Status.PENDING).select_related("author").order_by("pk")
    page = portion.of_counted(waiting)
    intact = read.intact(page)
    repeats = Repeats(read.project, (proposal.statement for proposal in intact))
    assessed = [assess_rules(read.project, proposal, repeats) for proposal in intact]
    olds = read.load(old.number for each in assessed for old in each.replaces)
    shown = [each for each in assessed if all(old.number in olds for old in each.replaces)]
    tally = proposals.values_list("status").annotate(Count("pk")).order_by("status")
    return BatchReview(batch, page.holding(shown), list(tally), _echoes(read, shown, waiting))


def _echoes(
    read: Read, shown: list[Assessment], waiting: QuerySet[Proposal]
) -> dict[int, list[Entry]]:
    found = {
        each.proposal.number: [echo.number for echo in undeclared_dependents(read.project, each)]
        for each in shown
    }
    numbers = {number for echoes in found.values() for number in echoes}
    if not numbers:
        return {}
    mended = waiting.filter(replaces__overlap=list(numbers)).values_list("replaces", flat=True)
    loaded = read.load(numbers.difference(*mended))
    return {number: [loaded[n] for n in echoes if n in loaded] for number, echoes in found.items()}


def suspended_by(project: Project, cause: int) -> QuerySet[Entry, int]:
    suspended = Entry.objects.filter(project=project, suspended_by=cause)
    return suspended.order_by("number").values_list("number", flat=True)


def rechecks(read: Read, cause: Entry, portion: Portion) -> Page[Recheck]:
    page = portion.of_counted(suspended_by(read.project, cause.number))
    entries = read.load(page)
    changed = changed_premises(read.project, entries.values())
    shown, own = changes_shown(read, changed), left_to_others(read.caller, entries)
    pending = Proposal.objects.filter(project=read.project, status=Status.PENDING)
    naming = pending.filter(replaces__overlap=list(entries)).select_related("author")
    answers = read.intact(naming.order_by("pk"))
    return page.holding(
        Recheck(
            entry,
            shown[number],
            digest_of(changed[number]),
            _suggestion(entry, shown[number] or [RetiredPremise(cause, list(cause.successors))]),
            [proposal for proposal in answers if number in proposal.replaces],
            number in own,
        )
        for number, entry in entries.items()
    )


def changes_shown(read: Read, changed: Mapping[int, Changes]) -> dict[int, list[RetiredPremise]]:
    """One that is withheld is left out here, and stops the act that would confirm against it."""
    named = {n for changes in changed.values() for old, now in changes.items() for n in (old, *now)}
    found = read.load(sorted(named))
    return {
        number: [
            RetiredPremise(found[old], [found[n] for n in now if n in found])
            for old, now in changes.items()
            if old in found
        ]
        for number, changes in changed.items()
    }


def _suggestion(entry: Entry, changes: list[RetiredPremise]) -> str | None:
    pairs = ((old.statement, new.statement) for old, successors in changes for new in successors)
    return suggested_rewrite(entry.statement, [v for pair in pairs for v in removed_values(*pair)])


def conflict_review(read: Read, number: int) -> ConflictReview:
    conflict = read.find(Conflict.objects.select_related("author", "closed_by"), number)
    sides = read.archived(conflict.entries)
    choices = Choice.objects.filter(
        entry__in=sides, at__gte=conflict.opened_at, receipt__in=visible_receipts(read.caller)
    )
    latest = choices.select_related("receipt__actor").order_by("-at")[:CHOICES_SHOWN]
    rulings = open_motions(read.project).filter(kind=MotionKind.RULING, about=number)
    return ConflictReview(
        conflict, sides, list(latest), read.intact(rulings.select_related("author"))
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
