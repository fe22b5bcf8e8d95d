"""Threads. A proposal's includes those of its earlier versions and of its divergence."""

from collections.abc import Sequence

from django.db.models import Q, prefetch_related_objects

from memory.gate.talking import in_threads_of
from memory.models import Check, Comment, Proposal
from memory.models.numbered import row_id
from memory.models.threads import Topic
from memory.permissions import Caller
from memory.reads.history.runs import revised_by, with_revised
from memory.reads.reading import Read, reading


def get_comments(caller: Caller, noun: str, number: int) -> list[Comment]:
    with reading(caller) as read:
        return comments_of(read, find_topic(read, noun, number))


def find_topic(read: Read, noun: str, number: int) -> Topic:
    if noun == "proposal":
        return read.find(Proposal.objects.all(), number)
    return read.find(Check.objects.all(), number)


def comments_of(read: Read, topic: Topic) -> list[Comment]:
    if isinstance(topic, Check):
        return comments_on_checks(read, [topic])
    return comments_by_proposal(read, [topic])[topic.number]


def comments_on_checks(read: Read, checks: Sequence[Check]) -> list[Comment]:
    return _comments(read, Q(divergence__in=checks))


def comments_by_proposal(read: Read, proposals: Sequence[Proposal]) -> dict[int, list[Comment]]:
    """Oldest first, with the same few queries for any number of proposals."""
    histories = versions(read, proposals)
    every = [version for history in histories.values() for version in history]
    comments = _comments(read, in_threads_of(every))
    return {
        number: [comment for comment in comments if any(_is_on(comment, v) for v in history)]
        for number, history in histories.items()
    }


def versions(read: Read, proposals: Sequence[Proposal]) -> dict[int, list[Proposal]]:
    """Each proposal with those that it revises, the latest first."""
    before = {p: row_id(read.project.pk, p.revises) if p.revises else None for p in proposals}
    earlier = with_revised(read, before.values())
    return {p.number: [p, *revised_by(earlier, revised)] for p, revised in before.items()}


def _comments(read: Read, which: Q) -> list[Comment]:
    rows = Comment.objects.filter(which).select_related("author__person", "asks")
    comments = read.intact(rows.order_by("pk"))
    prefetch_related_objects([each for each in comments if each.is_open], "proposal", "divergence")
    return comments


def _is_on(comment: Comment, proposal: Proposal) -> bool:
    if comment.proposal_id:
        return comment.proposal_id == proposal.pk
    return comment.divergence_id == proposal.answers_id
