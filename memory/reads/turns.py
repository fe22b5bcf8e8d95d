"""Whose turn it is. An item is in front of the people who can move it, and never waits on a bot.

The queue's query settles that for each row, from the facts about people that are gathered here.
"""

import datetime
import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple

from django.db.models import Q
from django.db.models.functions import Coalesce

from memory import clock
from memory.gate import talking
from memory.models import (
    Actor,
    Answer,
    Batch,
    Comment,
    Door,
    Owner,
    Policy,
    Proposal,
    Role,
    Status,
)
from memory.models.assignments import ASSIGNABLE
from memory.models.numbered import SPAN
from memory.permissions import Caller, Deciders, memberships
from memory.reads.findings import unanswered
from memory.reads.owners import pattern_for
from memory.sql import fetch

# How long an item waits for an assistant's answer, or for its owner, before it is every lead's.
PATIENCE = datetime.timedelta(days=3)
# How long after a question its answer still puts the item on top for whoever asked.
REMEMBERED = datetime.timedelta(days=30)
NOUNS = tuple(ASSIGNABLE)

# An assignment is left out once its proposal or divergence is decided, and once its assignee has
# made a ruling, which then waits for another lead.
_FACTS = f"""SELECT
    ARRAY(SELECT json_build_array(id, person_id) FROM memory_actor
          WHERE person_id = ANY(%(people)s::bigint[]) AND project_id = ANY(%(projects)s::bigint[])),
    ARRAY(SELECT json_build_array(noun, item, assignee_id)
          FROM memory_assignment a, LATERAL (SELECT project_id * {SPAN} + about) AS it (item)
          WHERE is_open AND project_id = ANY(%(projects)s::bigint[]) AND CASE noun
              WHEN 'proposal' THEN (SELECT status = 'pending' FROM memory_proposal WHERE id = item)
              WHEN 'check' THEN (SELECT is_open FROM memory_check WHERE id = item)
              WHEN 'conflict' THEN NOT EXISTS (
                  SELECT FROM memory_motion
                  WHERE is_open AND (kind, about, author_id) = ('ruling', a.about, assignee_id))
              ELSE true END),
    ARRAY(SELECT json_build_array(actor_id, path, tag) FROM memory_owner
          WHERE is_active AND project_id = ANY(%(projects)s::bigint[]) ORDER BY id),
    ARRAY(SELECT id FROM memory_comment WHERE project_id = ANY(%(projects)s::bigint[]) AND (
              is_open OR author_id = ANY(%(readers)s::bigint[]) AND posted_at > %(since)s
                  AND answer IN ('{Answer.COMMENT}', '{Answer.PROPOSAL}')))
"""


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


def key_of(noun: str, id: int) -> int:
    """One number for a row of any table, so that the query can look for it in a list."""
    return id * len(NOUNS) + NOUNS.index(noun)


class Mark(NamedTuple):
    """What a question makes of a row of the queue."""

    key: int
    turn: Turn
    question: int


class Turns:
    """The facts about people that say whose turn an item is, for one person in their projects.

    The navigation of every page asks, so a project that uses none of this pays little for it.
    """

    def __init__(self, callers: Sequence[Caller]) -> None:
        self.callers = {caller.project.pk: caller for caller in callers}
        self.readers = [caller.actor.pk for caller in callers]
        people = [caller.actor.person_id for caller in callers]
        values = {"projects": list(self.callers), "people": people, "readers": self.readers}
        [(ours, assigned, owned, asked)] = fetch(
            _FACTS, values | {"since": clock.now() - REMEMBERED}, prepared=True
        )
        # The reader's actors: themselves, and their assistants.
        self.ours = [Actor(pk=pk, project_id=pk // SPAN, person_id=person) for pk, person in ours]
        # By the key of a row.
        self.marks = self._marks(asked)
        self.assignees: dict[int, int] = {
            key_of(noun, pk): actor for noun, pk, actor in assigned if actor in self._writers
        }
        # For each owner who counts, one pattern for all that they own.
        self.patterns = self._patterns(owned)

    def values(self) -> dict[str, Any]:
        """What the queue's query takes."""
        callers, owners = self.callers.values(), [self._writers[pk] for pk in self.patterns]
        marked = {turn: [k for k, m in self.marks.items() if m.turn == turn] for turn in Turn}
        return {
            "readers": self.readers,
            "leading": [caller.role == Role.LEAD for caller in callers],
            "independent": [caller.project.policy == Policy.INDEPENDENT for caller in callers],
            "ours": [actor.pk for actor in self.ours],
            "exceptions": [pk for caller in callers for pk in self._exceptions(caller)],
            "asked": marked[Turn.ASKED],
            "held": marked[Turn.ELSEWHERE],
            "returned": marked[Turn.RETURNED],
            "assigned": [key for key, actor in self.assignees.items() if actor in self.readers],
            "given": [key for key, actor in self.assignees.items() if actor not in self.readers],
            "owners": list(self.patterns),
            "owner_projects": [pk // SPAN for pk in self.patterns],
            "owner_people": [owner.person for owner in owners],
            "owner_patterns": list(self.patterns.values()),
            "fresh": clock.now() - PATIENCE,
        }

    @functools.cached_property
    def _writers(self) -> dict[int, Any]:
        team = memberships().filter(project__in=self.callers).exclude(role=Role.AUDITOR)
        return {row.pk: row for row in team.values_list("pk", "person", "role", named=True)}

    def _exceptions(self, caller: Caller) -> Iterator[int]:
        """The authors whose proposals a lead may not decide, or someone else may."""
        deciders, in_browser = Deciders(caller.project), replace(caller, door=Door.PAGE)
        ours = [actor for actor in self.ours if actor.project_id == caller.project.pk]
        for author in [*ours, *(Actor(pk=pk) for pk in deciders.leads)]:
            may_decide = not deciders.objection(in_browser, Proposal(author=author))
            if may_decide != (caller.role == Role.LEAD):
                yield author.pk

    def _patterns(self, owned: list[tuple[int, str, str]]) -> dict[int, str]:
        """Nothing waits for an owner who cannot decide, so such a one counts only as the reader."""
        by_actor = defaultdict(list)
        for actor, path, tag in owned:
            seat = self._writers.get(actor)
            if seat and (actor in self.readers or seat.role == Role.LEAD):
                by_actor[actor].append(Owner(path=path, tag=tag))
        return {actor: found for actor, own in by_actor.items() if (found := pattern_for(own))}

    def _marks(self, ids: list[int]) -> dict[int, Mark]:
        if not ids:
            return {}
        rows = Comment.objects.filter(talking.WAITING | Q(is_open=False), pk__in=ids).annotate(
            batch=Coalesce("proposal__batch", "divergence__batch"),
            still_waits=talking.TOPIC_WAITS,
            is_active=Coalesce("asks__assistant__is_active", True),
        )
        questions = list(rows.select_related("asks").defer("text"))
        writing = {(pk // SPAN, seat.person) for pk, seat in self._writers.items()}
        marks, batches = list(_revisions(questions)), defaultdict(list)
        for question in questions:
            assert question.asks
            is_here = (question.project_id, question.asks.person_id) in writing
            caller = self.callers[question.project_id]
            turn = _turn_under(question, caller, can_answer=is_here and question.is_active)
            if turn is not None:
                topic = key_of(
                    question.about[0], question.proposal_id or question.divergence_id or 0
                )
                marks.append(Mark(topic, turn, question.pk))
                if question.still_waits and question.batch:
                    batches[question.batch].append((question, turn))
        marks += [mark for batch, own in batches.items() for mark in _of_batch(batch, own)]
        # The last for a row stands: an open question to the reader, or else one to someone else.
        marks.sort(key=lambda m: (m.turn == Turn.ASKED, m.turn == Turn.ELSEWHERE, m.question))
        return {mark.key: mark for mark in marks}


def holds(question: Comment, *, can_answer: bool) -> bool:
    """Whether an open question still keeps its item out of its reviewers' turn."""
    is_a_bot = bool(question.asks and question.asks.is_assistant)
    return can_answer and not (is_a_bot and question.posted_at < clock.now() - PATIENCE)


def _turn_under(question: Comment, caller: Caller, *, can_answer: bool) -> Turn | None:
    if question.is_open and can_answer and talking.is_asked(caller, question):
        return Turn.ASKED
    if question.is_open and holds(question, can_answer=can_answer):
        return Turn.ELSEWHERE
    return Turn.RETURNED if question.author_id == caller.actor.pk else None


def _revisions(questions: Sequence[Comment]) -> Iterator[Mark]:
    """A proposal that answered a question returns to whoever asked."""
    answered = [question for question in questions if question.answer == Answer.PROPOSAL]
    if not answered:
        return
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
                yield Mark(key_of("proposal", pk), Turn.RETURNED, question)


def _of_batch(batch: int, asked: Sequence[tuple[Comment, Turn]]) -> Iterator[Mark]:
    """A batch is its author's for one question, but its reviewers' while anything else is left."""
    key, held = key_of("batch", batch), [q for q, turn in asked if turn == Turn.ELSEWHERE]
    yield from (Mark(key, turn, question.pk) for question, turn in asked if question not in held)
    pending = Proposal.objects.filter(batch=batch, status=Status.PENDING)
    if not held or pending.exclude(pk__in=[q.proposal_id or 0 for q in held]).exists():
        return
    left = set(unanswered(Batch.objects.get(pk=batch)))
    if not left - {q.divergence.entry_id % SPAN for q in held if q.divergence}:
        yield Mark(key, Turn.ELSEWHERE, held[0].pk)
