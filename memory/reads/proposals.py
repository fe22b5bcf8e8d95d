"""Proposals as their authors follow them: what became of each, and what its reviewer is told."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memory.gate.assessment import Assessment, Caution, assess, assess_rules
from memory.ledger.replay import problems, require_intact
from memory.ledger.snapshot import snapshot
from memory.models import Entry, Project, Proposal
from memory.models.numbered import row_id
from memory.permissions import Caller
from memory.reads.reading import reading


class Standing(NamedTuple):
    proposal: Proposal
    # The present state of the entry that it created.
    entry_state: str | None
    warnings: list[Caution]


class Standings(NamedTuple):
    items: list[Standing]
    # Pass as `before` for the next page.
    next: int | None


def get_proposal(caller: Caller, number: int) -> Standing:
    with reading(caller) as read:
        proposal = Proposal.objects.find(read.project, number)
        require_intact(read.project, [proposal])
        return _standings(read.project, [proposal], assess)[0]


def standing_of(caller: Caller, proposal: Proposal) -> Standing:
    """For the reply to an act, which has checked the caller's rights and counted the request."""
    with snapshot():
        return _standings(caller.project, [proposal], assess)[0]


def list_proposals(
    caller: Caller,
    *,
    status: str | None = None,
    mine: bool = False,
    limit: int = 100,
    before: int = 0,
) -> Standings:
    """Newest first. One that does not match the ledger is left out."""
    with reading(caller) as read:
        project = read.project
        rows = Proposal.objects.of(project).select_related("author", "decided_by").order_by("-pk")
        if before:
            rows = rows.filter(pk__lt=row_id(project.pk, before))
        if status:
            rows = rows.filter(status=status)
        if mine:
            rows = rows.filter(author=caller.actor)
        found = list(rows[: limit + 1])
        altered = problems(project, found[:limit])
        intact = [proposal for proposal in found[:limit] if proposal.number not in altered]
        following = found[limit - 1].number if len(found) > limit else None
        return Standings(_standings(project, intact, assess_rules), following)


def _standings(
    project: Project,
    proposals: Sequence[Proposal],
    assessor: Callable[[Project, Proposal], Assessment],
) -> list[Standing]:
    created = Entry.objects.filter(pk__in=[p.entry_id for p in proposals if p.entry_id])
    states: dict[int | None, str] = dict(created.values_list("pk", "state"))
    return [
        Standing(p, states.get(p.entry_id), assessor(project, p).warnings if p.is_pending else [])
        for p in proposals
    ]
