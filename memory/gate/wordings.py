"""The wordings of one proposal: it, its revisions, and theirs."""

from django.db.models import Q

from memory.models import Entry, Project, Proposal, graph
from memory.models.numbered import SPAN


def accepted_instead(project: Project, revised: int) -> list[Entry]:
    """What is said now, if one of this proposal's wordings has been accepted."""
    became: dict[int, int | None] = {}
    reached = {revised}
    while reached:
        near = Proposal.objects.of(project, after=min(reached) - 1).filter(
            Q(number__in=reached) | Q(revises__in=reached)
        )
        rows = list(near.values_list("number", "revises", "entry"))
        became |= {number: entry for number, _, entry in rows if number in reached}
        reached = {n for *linked, _ in rows for n in linked if n and n not in became} - reached
    now = graph.successors(project, [entry % SPAN for entry in became.values() if entry])
    return list(Entry.objects.numbered(project, set().union(*now.values())).order_by("pk"))
