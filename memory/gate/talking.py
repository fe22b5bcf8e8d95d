"""Who may ask for changes, whom a question waits for, and who can be given an item."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from memory.errors import Unheard
from memory.gate.rechecking import confirmable, suspended_by
from memory.gate.wordings import with_earlier_versions
from memory.models import (
    Actor,
    Assignment,
    Assistant,
    Batch,
    Check,
    Comment,
    Door,
    Entry,
    Membership,
    Motion,
    Project,
    Proposal,
    Role,
    Status,
)
from memory.models.assignments import Assignable
from memory.models.threads import Topic
from memory.permissions import Caller, Deciders, Right, memberships

TOPIC_WAITS = Q(proposal__status=Status.PENDING) | Q(divergence__is_open=True)
# `Comment.waits`, for a query.
WAITING = Q(TOPIC_WAITS, is_open=True)


def noun_of(row: Assignable) -> str:
    return str(row._meta.model_name)


def is_waiting(row: Assignable) -> bool:
    if isinstance(row, Proposal):
        return row.is_pending
    if isinstance(row, Batch):
        found = Check.objects.filter(batch=row, is_open=True)
        pending = Proposal.objects.filter(batch=row, status=Status.PENDING)
        return pending.exists() or (row.is_scan and found.exists())
    if isinstance(row, Entry):
        suspended = suspended_by(row.project_id, row.number)
        return row.ends_on is not None if row.is_current else suspended.exists()
    return row.is_open


def comments_on(topic: Topic) -> QuerySet[Comment]:
    column = "proposal" if isinstance(topic, Proposal) else "divergence"
    return Comment.objects.filter(**{column: topic}).order_by("pk")


def in_threads_of(versions: Collection[Proposal]) -> Q:
    """For comments. A proposal's thread includes that of the divergence which it answers."""
    answered = {version.answers_id for version in versions if version.answers_id}
    return Q(proposal__in=[version.pk for version in versions]) | Q(divergence__in=answered)


def latest_comment(project: Project) -> int:
    """Its number, or 0. A page that shows threads sends it back for `require_heard`."""
    return Comment.objects.of(project).order_by("pk").values_list("number", flat=True).last() or 0


def require_heard(caller: Caller, topics: Collection[Topic], last_comment: int | None) -> None:
    """Nothing is decided over what someone else has said since. A script need not say when."""
    since = Comment.objects.of(caller.project, after=last_comment or 0).exclude(author=caller.actor)
    if last_comment is None or not since.exists():
        return
    numbers = [topic.number for topic in topics if isinstance(topic, Proposal)]
    versions = list(with_earlier_versions(caller.project, numbers))
    checks = [topic for topic in topics if isinstance(topic, Check)]
    if said := since.filter(in_threads_of(versions) | Q(divergence__in=checks)).first():
        raise Unheard(
            f"{said.author} commented while you were reading. Nothing was decided. Look again."
        )


def open_questions() -> QuerySet[Comment]:
    return Comment.objects.filter(WAITING).order_by("pk")


def questions_on(topic: Topic) -> QuerySet[Comment]:
    """A proposal's include those on the divergence that it answers."""
    if isinstance(topic, Check):
        return open_questions().filter(divergence=topic)
    answered = [topic.answers_id] if topic.answers_id else []
    return open_questions().filter(Q(proposal=topic) | Q(divergence__in=answered))


def is_asked(caller: Caller, question: Comment) -> bool:
    """An assistant's owner can answer for it, unless the question is their own."""
    asked = question.asks
    return bool(asked and caller.answers_for(asked) and question.author_id != caller.actor.pk)


def may_take_back(caller: Caller, question: Comment) -> bool:
    return caller.may(Right.DECIDE) or question.author_id == caller.actor.pk


def writers(project: Project) -> QuerySet[Membership]:
    writing = memberships().filter(project=project).exclude(role=Role.AUDITOR)
    return writing.order_by("person__username")


def can_answer(project: Project, actor: Actor) -> bool:
    is_revoked = Assistant.objects.filter(pk=actor.pk, is_active=False).exists()
    return not is_revoked and writers(project).filter(person=actor.person_id or 0).exists()


def objection_to_asking(caller: Caller, topic: Topic) -> str | None:
    """Why the caller may not ask the topic's author for changes, if they may not."""
    if topic.author_id == caller.actor.pk:
        return "It is your own, so there is nobody to ask."
    if not (caller.may(Right.DECIDE) or can_decide(caller, topic, Deciders(caller.project))):
        return "Asking for changes takes someone who can decide it. You can comment."
    if not can_answer(caller.project, topic.author):
        return f"Its author, {topic.author}, cannot answer here. Decide it as it stands."
    return None


def can_decide(caller: Caller, row: Assignable, deciders: Deciders) -> bool:
    if isinstance(row, Proposal):
        return not deciders.objection(caller, row)
    if isinstance(row, Batch):
        first = Proposal.objects.filter(batch=row, status=Status.PENDING).order_by("pk").first()
        return can_decide(caller, first, deciders) if first else caller.may(Right.DECIDE)
    if isinstance(row, Entry) and not row.is_current and caller.needs_seconding:
        return caller.may(Right.DECIDE) and bool(confirmable(caller, row.number))
    is_own_motion = isinstance(row, Motion) and row.author_id == caller.actor.pk
    return caller.may(Right.DECIDE) and not is_own_motion


def item_of(row: Assignable) -> Assignable:
    """The proposals of a batch, and the findings of a scan, are one item of the queue."""
    if isinstance(row, Proposal) and row.batch:
        return row.batch
    return row.batch if isinstance(row, Check) and row.batch and row.batch.is_scan else row


def candidates(project: Project, row: Assignable) -> list[Actor]:
    """Those who can decide it. A member can also take a divergence or an expiry, and propose."""
    deciders = Deciders(project)
    takes_a_proposal = isinstance(row, Check) or (isinstance(row, Entry) and row.is_current)
    return [
        member.actor
        for member in writers(project)
        if takes_a_proposal or can_decide(Caller.of(member, Door.PAGE), row, deciders)
    ]


def assignment_of(row: Assignable) -> QuerySet[Assignment]:
    place = {"project": row.project_id, "noun": noun_of(row), "about": row.number}
    return Assignment.objects.filter(**place, is_open=True)
