"""What the page of an item shows of the people around it: its thread, and its assignee."""

import datetime
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from memory.gate import talking
from memory.models import Actor, Assignment, Comment, Look, Proposal
from memory.models.assignments import Assignable
from memory.models.threads import Topic
from memory.permissions import Caller, Right
from memory.reads.reading import Read, reading
from memory.reads.threads import comments_of, versions
from memory.reads.turns import PATIENCE, holds


class Revision(NamedTuple):
    before: Proposal
    after: Proposal

    @property
    def at(self) -> datetime.datetime:
        return self.after.filed_at

    @property
    def changes(self) -> list[tuple[str, str, str]]:
        """The label, the old text and the new text of each part that differs."""
        if self.before.erased or self.after.erased:
            return []
        pairs = zip(_parts(self.before), _parts(self.after), strict=True)
        return [(label, old, new) for (label, old), (_, new) in pairs if old != new]


@dataclass
class Conversation:
    noun: str
    topic: Topic
    # In the order in which they happened.
    posts: list[Comment | Revision]
    # From the last earlier version that the reader opened, or else from the one before.
    revision: Revision | None
    has_looked: bool
    questions: list[Comment]
    is_asked: bool
    # Whether the questions keep the item out of its reviewers' turn, and for an assistant how long.
    is_held: bool
    held_until: datetime.datetime | None
    can_ask: bool
    can_take_back: bool
    withheld: list[str]


class Holder(NamedTuple):
    """Who has an item, and what the reader can do about that."""

    noun: str
    item: Assignable
    assignment: Assignment | None
    candidates: list[Actor]
    can_release: bool


def conversation(caller: Caller, topic: Topic) -> Conversation:
    """Also notes that the caller has looked at a pending proposal."""
    with reading(caller) as read:
        history = versions(read, [topic])[topic.number] if isinstance(topic, Proposal) else []
        revisions = [Revision(before, after) for after, before in itertools.pairwise(history)]
        looked = _looked_at(caller, history)
        last_seen = next((version for version in history[1:] if version.pk in looked), None)
        questions = read.intact(talking.questions_on(topic).select_related("author", "asks"))
        asked = questions[-1].asks if questions else None
        can_answer = bool(asked and talking.can_answer(read.project, asked))
        posts: list[Comment | Revision] = [*comments_of(read, topic), *reversed(revisions)]
        found = Conversation(
            talking.noun_of(topic),
            topic,
            posts=sorted(posts, key=lambda p: p.at if isinstance(p, Revision) else p.posted_at),
            revision=Revision(last_seen or history[1], history[0]) if revisions else None,
            has_looked=last_seen is not None,
            questions=questions,
            is_asked=any(talking.is_asked(caller, question) for question in questions),
            is_held=any(holds(question, can_answer=can_answer) for question in questions),
            held_until=questions[-1].posted_at + PATIENCE if asked and asked.is_assistant else None,
            can_ask=talking.is_waiting(topic) and not talking.objection_to_asking(caller, topic),
            can_take_back=all(talking.may_take_back(caller, question) for question in questions),
            withheld=read.withheld,
        )
    if isinstance(topic, Proposal) and topic.is_pending and topic.pk not in looked:
        Look.objects.bulk_create([Look(actor=caller.actor, proposal=topic)], ignore_conflicts=True)
    return found


def holder(read: Read, row: Assignable) -> Holder | None:
    """None once it no longer waits."""
    caller, item = read.caller, talking.item_of(row)
    if not talking.is_waiting(row):
        return None
    held = next(iter(read.intact(talking.assignment_of(item).select_related("assignee"))), None)
    leads = caller.may(Right.DECIDE)
    candidates = talking.candidates(read.project, item) if leads else []
    others = [actor for actor in candidates if not held or actor != held.assignee]
    # With nobody to choose but oneself, there is nothing to assign.
    choices = [] if candidates == [caller.actor] and not held else others
    can_release = bool(held and (leads or held.assignee == caller.actor))
    return Holder(talking.noun_of(item), item, held, choices, can_release)


def _looked_at(caller: Caller, history: list[Proposal]) -> set[int]:
    looks = Look.objects.filter(actor=caller.actor, proposal__in=history)
    own = {version.pk for version in history if version.author_id == caller.actor.pk}
    return own.union(looks.values_list("proposal", flat=True))


def _parts(proposal: Proposal) -> Iterator[tuple[str, str]]:
    def entries(numbers: list[int]) -> str:
        return ", ".join(f"entry {number}" for number in numbers)

    cited = [": ".join(filter(None, (s["locator"], s["excerpt"]))) for s in proposal.sources]
    yield "Statement", proposal.statement
    yield "Change", f"{proposal.kind} {entries(proposal.replaces)}".strip()
    yield "Reason", proposal.reason
    yield "Contradicted", proposal.contradicted
    yield "Context", proposal.context
    yield "Subject", proposal.subject
    yield "Kind", proposal.entry_kind
    yield "Tags", ", ".join(proposal.tags)
    yield "Ending", proposal.ends_value and f"{proposal.ends_kind}: {proposal.ends_value}"
    yield "Sources", "\n".join(cited)
    yield "Rests on", entries(proposal.premises)
    yield "Episodes", ", ".join(map(str, proposal.episodes))
    yield "File", " ".join(proposal.place.get(part, "") for part in ("file", "heading")).strip()
