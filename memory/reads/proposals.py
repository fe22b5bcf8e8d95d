"""Proposals as their authors follow them: what became of each, and what its reviewer is told."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from memory.gate.assessment import Assessment, Caution, assess, assess_rules
from memory.gate.talking import open_questions
from memory.ledger.replay import problems
from memory.ledger.snapshot import snapshot
from memory.models import Actor, Comment, Entry, Project, Proposal, Status
from memory.models.numbered import row_id
from memory.permissions import Caller
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read, reading
from memory.reads.threads import comments_by_proposal


class FollowedProposal(NamedTuple):
    proposal: Proposal
    # The present state of the entry that it created.
    entry_state: str | None
    warnings: list[Caution]
    comments: list[Comment]


def get_proposal(caller: Caller, number: int) -> FollowedProposal:
    with reading(caller) as read:
        proposal = read.find(Proposal.objects.all(), number)
        return _standings(read, [proposal], assess)[0]


def standing_of(caller: Caller, proposal: Proposal) -> FollowedProposal:
    """For the reply to an act, which has checked the caller's rights and counted the request."""
    with snapshot():
        return _standings(Read(caller), [proposal], assess)[0]


def list_proposals(
    caller: Caller, portion: Portion, *, status: str | None = None, mine: bool = False
) -> Page[FollowedProposal]:
    """Newest first. One that does not match the ledger is left out."""
    with reading(caller) as read:
        project = read.project
        rows = Proposal.objects.of(project).select_related("author", "decided_by").order_by("-pk")
        if portion.start:
            rows = rows.filter(pk__lt=row_id(project.pk, portion.start))
        if status:
            rows = rows.filter(status=status)
        if mine:
            rows = rows.filter(author=caller.actor)
        page = portion.of_numbers(rows.values_list("number", flat=True))
        intact = read.intact(rows.numbered(project, page))
        return page.holding(_standings(read, intact, assess_rules))


def own_proposals(
    callers: Sequence[Caller], status: str | None, portion: Portion
) -> Page[tuple[Proposal, bool]]:
    """A person's and their assistants', newest first, each with whether it is to be withheld."""
    projects = [caller.project for caller in callers]
    people = {caller.actor.person_id for caller in callers}
    authors = list(Actor.objects.filter(person__in=people, project__in=projects))
    questions = open_questions().filter(proposal=OuterRef("pk"))
    rows = Proposal.objects.filter(author__in=authors).annotate(is_questioned=Exists(questions))
    rows = rows.select_related("project", "author", "decided_by").order_by("-filed_at", "-pk")
    with snapshot():
        page = portion.of_counted(rows.filter(status=status) if status else rows)
        altered = {p: problems(p, [row for row in page if row.project == p]) for p in projects}
    return page.holding((row, row.number in altered[row.project]) for row in page)


def _standings(
    read: Read,
    proposals: Sequence[Proposal],
    assessor: Callable[[Project, Proposal], Assessment],
) -> list[FollowedProposal]:
    created = Entry.objects.filter(pk__in=[p.entry_id for p in proposals if p.entry_id])
    states: dict[int | None, str] = dict(created.values_list("pk", "state"))
    comments = comments_by_proposal(read, proposals)
    return [
        FollowedProposal(
            p,
            states.get(p.entry_id),
            assessor(read.project, p).warnings if p.is_pending else [],
            comments[p.number],
        )
        for p in proposals
    ]


def without_proposal(project_id: int, entries: Collection[int]) -> set[int]:
    """Those of these entries that no pending proposal would change."""
    pending = Proposal.objects.filter(project=project_id, status=Status.PENDING)
    answered = pending.filter(replaces__overlap=list(entries)).values_list("replaces", flat=True)
    return set(entries).difference(*answered)
