"""What a lead needs in order to decide an import, a re-check or a conflict."""

from typing import NamedTuple

from django.db.models import Count, QuerySet

from memory.gate.assessment import Assessment, assess_rules
from memory.gate.undeclared import suggested_rewrite, undeclared_dependents
from memory.models import Batch, Choice, Conflict, Entry, Project, Proposal, Status
from memory.permissions import visible_receipts
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read
from memory.text.values import removed_values

CHOICES_SHOWN = 20


class BatchReview(NamedTuple):
    batch: Batch
    waiting: Page[Assessment]
    # How many of its proposals have each status.
    tally: list[tuple[str, int]]
    # By proposal: the entries that have a value which it removes, and that no proposal deals with.
    echoes: dict[int, list[Entry]]


class Recheck(NamedTuple):
    entry: Entry
    # Its statement with the values that changed in the cause.
    suggestion: str | None
    is_direct: bool


class ConflictReview(NamedTuple):
    conflict: Conflict
    sides: list[Entry]
    choices: list[Choice]


def batch_review(read: Read, number: int, portion: Portion) -> BatchReview:
    batch = read.find(Batch.objects.select_related("author__person"), number)
    proposals = Proposal.objects.filter(batch=batch)
    waiting = proposals.filter(status=Status.PENDING).select_related("author").order_by("pk")
    page = portion.of_counted(waiting)
    assessed = [assess_rules(read.project, proposal) for proposal in read.intact(page)]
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
    values = [v for new in cause.successors for v in removed_values(cause.statement, new.statement)]
    return page.holding(
        Recheck(entry, suggested_rewrite(entry.statement, values), cause.number in entry.premises)
        for entry in read.load(page).values()
    )


def conflict_review(read: Read, number: int) -> ConflictReview:
    conflict = read.find(Conflict.objects.select_related("author", "closed_by"), number)
    sides = read.archived(conflict.entries)
    choices = Choice.objects.filter(
        entry__in=sides, at__gte=conflict.opened_at, receipt__in=visible_receipts(read.caller)
    )
    latest = choices.select_related("receipt__actor").order_by("-at")[:CHOICES_SHOWN]
    return ConflictReview(conflict, sides, list(latest))
