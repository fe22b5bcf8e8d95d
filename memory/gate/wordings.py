"""The wordings of one proposal: it, its revisions, and theirs. At most one becomes current.

The exception is a split. Where the author of a proposal, or of an earlier version of it, revises it
several times, those revisions are its parts, and each has wordings of its own.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from memory.models import Actor, Entry, Project, Proposal, ProposalKind, Status, graph
from memory.models.numbered import SPAN


class _Version(NamedTuple):
    number: int
    revises: int | None
    author: int
    # Who answers for its author.
    person: int | None


def accepted_instead(project: Project, revised: int, author: Actor) -> list[Entry]:
    """What is said now, if another wording of this author's new revision has been accepted."""
    if not (earlier := _histories(project, [revised]).get(revised)):
        return []
    history = [*earlier, _Version(0, revised, author.pk, author.person_id)]
    family = Proposal.objects.numbered(project, _revised_from(project, history[0].number))
    became = {proposal.number: proposal.entry_id % SPAN for proposal in family if proposal.entry_id}
    theirs = _histories(project, became)
    now = graph.successors(project, [became[n] for n in became if _rivals(history, theirs[n])])
    return list(Entry.objects.numbered(project, set().union(*now.values())).order_by("pk"))


def left_behind(project: Project, accepted: Sequence[Proposal]) -> Iterator[tuple[Proposal, int]]:
    """Each pending addition that is another wording of one of these, with that one's number."""
    pending = Proposal.objects.of(project).filter(status=Status.PENDING)
    revisions = pending.filter(batch=None, revises__isnull=False).values_list("number", flat=True)
    histories = _histories(project, [*revisions, *(p.number for p in accepted if p.revises)])
    for number in (p.number for p in accepted if p.has_statement and p.number in histories):
        others = [n for n, history in histories.items() if _rivals(histories[number], history)]
        for other in pending.filter(kind=ProposalKind.ADD).numbered(project, others).order_by("pk"):
            yield other, number


def with_earlier_versions(project: Project, numbers: Iterable[int]) -> QuerySet[Proposal]:
    return Proposal.objects.numbered(project, _histories(project, numbers))


def _rivals(one: Sequence[_Version], other: Sequence[_Version]) -> bool:
    """Whether two histories have one original, and did not part at a split."""
    if one[0] != other[0]:
        return False
    writers = set()
    for ours, theirs in zip(one, other, strict=False):
        if ours != theirs:
            return not (ours.author == theirs.author and ours.person in writers)
        writers.add(ours.person)
    return True


def _histories(project: Project, numbers: Iterable[int]) -> dict[int, list[_Version]]:
    """For these and for all that they revise: the versions from the original to that one."""
    found: dict[int, _Version] = {}
    wanted = set(numbers)
    while wanted:
        columns = "number", "revises", "author", "author__person"
        rows = [
            _Version(*row)
            for row in Proposal.objects.numbered(project, wanted).values_list(*columns)
        ]
        found |= {row.number: row for row in rows}
        wanted = {row.revises for row in rows if row.revises} - found.keys()
    histories: dict[int, list[_Version]] = {}
    for number, version in sorted(found.items()):
        histories[number] = [*histories.get(version.revises or 0, []), version]
    return histories


def _revised_from(project: Project, original: int) -> Collection[int]:
    family, reached = set[int](), {original}
    while reached:
        family |= reached
        later = Proposal.objects.of(project, after=min(reached)).filter(revises__in=reached)
        reached = set(later.values_list("number", flat=True)) - family
    return family
