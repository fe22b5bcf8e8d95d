"""Whose turn it is. An item is in front of the people who can move it, and never waits on a bot.

The queue's query settles that for each row, from the facts about people that are gathered here.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple

from django.db.models import Q

from memory import clock
from memory.gate import talking
from memory.models import (
    Actor,
    Answer,
    Batch,
    Check,
    Comment,
    Door,
    Owner,
    Policy,
    Proposal,
    Role,
    Status,
)
from memory.models.numbered import SPAN
from memory.permissions import Caller, Deciders, memberships
from memory.reads.owners import pattern_for

# How long an item waits for an assistant's answer, or for its owner, before it is every lead's.
PATIENCE = datetime.timedelta(days=3)
# How long after a question its answer still puts the item on top for whoever asked.
REMEMBERED = datetime.timedelta(days=30)


class Turn(IntEnum):
    """An item as one person has it, in the order of their queue."""

    ASKED = 0
    # They asked, and it was answered or revised, or the assistant let its time pass.
    RETURNED = 1
    ASSIGNED = 2
    OWNED = 3
    OPEN = 4
    # They could decide it, but it is assigned to someone else or is with its owner.
    COLLEAGUE = 5
    ELSEWHERE = 6

    @property
    def is_mine(self) -> bool:
        return self <= Turn.OPEN


class Mark(NamedTuple):
    """What a question makes of a row of the queue."""

    noun: str
    id: int
    turn: Turn
    question: int


class Seat(NamedTuple):
    """A person in a project, as far as turns go."""

    actor: int
    project: int
    person: int
    role: str


def facts(callers: Sequence[Caller]) -> dict[str, Any]:
    """The values that the queue's query takes about people."""
    projects = [caller.project for caller in callers]
    team = memberships().filter(project__in=projects).exclude(role=Role.AUDITOR)
    seats = [Seat(*row) for row in team.values_list("pk", "project", "person", "role")]
    people = {caller.actor.person_id for caller in callers}
    ours = list(Actor.objects.filter(person__in=people, project__in=projects))
    return {
        "readers": [caller.actor.pk for caller in callers],
        "leading": [caller.role == Role.LEAD for caller in callers],
        "independent": [project.policy == Policy.INDEPENDENT for project in projects],
        "writers": [seat.actor for seat in seats],
        "ours": [actor.pk for actor in ours],
        "exceptions": [pk for caller in callers for pk in _exceptions(caller, seats, ours)],
        "fresh": clock.now() - PATIENCE,
        **_columns("mark", Mark._fields, _marks(callers, seats)),
        **_columns("owner", (*Seat._fields, "pattern"), _owners(callers, seats)),
    }


def holds(question: Comment, *, can_answer: bool) -> bool:
    """Whether an open question still keeps its item out of its reviewers' turn."""
    is_a_bot = bool(question.asks and question.asks.is_assistant)
    return can_answer and not (is_a_bot and question.posted_at < clock.now() - PATIENCE)


def _exceptions(caller: Caller, seats: list[Seat], ours: list[Actor]) -> Iterator[int]:
    """The authors whose proposals a lead may not decide, or someone else may."""
    deciders, in_browser = Deciders(caller.project), replace(caller, door=Door.PAGE)
    leads = [Actor(pk=s.actor, person_id=s.person) for s in seats if s.actor in deciders.leads]
    for author in [*leads, *(actor for actor in ours if actor.project_id == caller.project.pk)]:
        may_decide = not deciders.objection(in_browser, Proposal(author=author))
        if may_decide != (caller.role == Role.LEAD):
            yield author.pk


def _owners(callers: Sequence[Caller], seats: list[Seat]) -> list[tuple[Any, ...]]:
    """The reader first, and then the leads: nothing waits for another owner who cannot decide."""
    readers = {caller.actor.pk for caller in callers}
    counted = {s.actor: s for s in seats if s.actor in readers or s.role == Role.LEAD}
    owned = defaultdict(list)
    for owner in Owner.objects.filter(actor__in=counted, is_active=True).order_by("pk"):
        owned[owner.actor_id].append(owner)
    patterns = {pk: pattern_for(owned[pk]) for pk in sorted(owned, key=lambda a: a not in readers)}
    return [(*counted[pk], pattern) for pk, pattern in patterns.items() if pattern]


def _marks(callers: Sequence[Caller], seats: list[Seat]) -> list[Mark]:
    by_project = {caller.project.pk: caller for caller in callers}
    answered = Q(
        author__in=[caller.actor for caller in callers],
        answer__in=[Answer.COMMENT, Answer.PROPOSAL],
        posted_at__gt=clock.now() - REMEMBERED,
    )
    rows = Comment.objects.filter(talking.WAITING | answered, project__in=by_project)
    columns = ("proposal__batch", "divergence__batch", "asks__assistant__is_active")
    if not (details := {pk: rest for pk, *rest in rows.values_list("pk", *columns)}):
        return []
    questions = list(Comment.objects.filter(pk__in=details).select_related("asks").defer("text"))
    writing = {(seat.project, seat.person) for seat in seats}
    marks, batches = list(_revisions(questions)), defaultdict(list)
    for question in questions:
        *in_batch, is_active = details[question.pk]
        assert question.asks
        can_answer = is_active is not False and (
            (question.project_id, question.asks.person_id) in writing
        )
        turn = _turn_under(question, by_project[question.project_id], can_answer=can_answer)
        if turn is not None:
            topic = question.proposal_id or question.divergence_id or 0
            marks.append(mark := Mark(question.about[0], topic, turn, question.pk))
            if question.is_open and (batch := in_batch[0] or in_batch[1]):
                batches[batch].append(mark)
    marks += [mark for batch, own in batches.items() for mark in _of_batch(batch, own)]
    # The last for a row stands: an open question to the reader, or else one to someone else.
    marks.sort(key=lambda m: (m.turn == Turn.ASKED, m.turn == Turn.ELSEWHERE, m.question))
    return list({(mark.noun, mark.id): mark for mark in marks}.values())


def _turn_under(question: Comment, caller: Caller, *, can_answer: bool) -> Turn | None:
    if question.is_open and can_answer and talking.is_asked(caller, question):
        return Turn.ASKED
    if question.is_open and holds(question, can_answer=can_answer):
        return Turn.ELSEWHERE
    return Turn.RETURNED if question.author_id == caller.actor.pk else None


def _revisions(questions: list[Comment]) -> Iterator[Mark]:
    """A proposal that answered a question returns to whoever asked."""
    answered = [question for question in questions if question.answer == Answer.PROPOSAL]
    asked = {(question.project_id, *question.about): question.pk for question in answered}
    pending = Proposal.objects.filter(
        Q(revises__in=[number for _, _, number in asked])
        | Q(answers__in=[q.divergence_id for q in answered if q.divergence_id]),
        author__in=Actor.objects.filter(person__in={q.asks.person_id for q in answered if q.asks}),
        status=Status.PENDING,
    )
    for pk, revises, check in pending.values_list("pk", "revises", "answers"):
        for about in ("proposal", revises or 0), ("check", (check or 0) % SPAN):
            if question := asked.get((pk // SPAN, *about)):
                yield Mark("proposal", pk, Turn.RETURNED, question)


def _of_batch(batch: int, marks: list[Mark]) -> Iterator[Mark]:
    """A batch is its author's for one question, but its reviewers' while anything else is left."""
    held = [mark for mark in marks if mark.turn == Turn.ELSEWHERE]
    yield from (m._replace(noun="batch", id=batch) for m in marks if m.turn == Turn.ASKED)
    if not held:
        return
    pending = Proposal.objects.filter(batch=batch, status=Status.PENDING)
    if pending.exclude(pk__in=[m.id for m in held if m.noun == "proposal"]).exists():
        return
    findings = Check.objects.filter(batch=batch, batch__format=Batch.SCAN, is_open=True)
    answered = [number for proposal in pending for number in proposal.replaces]
    left = findings.exclude(pk__in=[m.id for m in held if m.noun == "check"])
    if not left.exclude(entry__number__in=answered).exists():
        yield held[0]._replace(noun="batch", id=batch)


def _columns(name: str, fields: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> dict[str, Any]:
    """For `unnest`."""
    return {f"{name}_{field}": [row[at] for row in rows] for at, field in enumerate(fields)}
