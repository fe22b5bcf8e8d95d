"""The wordings of one proposal: it, its revisions, and theirs."""

from django.db.models import Q

from memory.models import Actor, Entry, Project, Proposal, graph
from memory.models.numbered import SPAN


def accepted_instead(project: Project, revised: int, author: Actor) -> list[Entry]:
    """What is said now, if one of this proposal's wordings has been accepted.

    The author's own other revisions do not count: that is how a proposal is split.
    """
    found: dict[int, Proposal] = {}
    reached = {revised}
    while reached:
        near = Proposal.objects.of(project, after=min(reached) - 1).filter(
            Q(number__in=reached) | Q(revises__in=reached)
        )
        linked = {n for proposal in near for n in (proposal.number, proposal.revises) if n}
        found |= {proposal.number: proposal for proposal in near if proposal.number in reached}
        reached = linked - reached - found.keys()
    others = (p for p in found.values() if p.number <= revised or p.author_id != author.pk)
    now = graph.successors(project, [p.entry_id % SPAN for p in others if p.entry_id])
    return list(Entry.objects.numbered(project, set().union(*now.values())).order_by("pk"))
