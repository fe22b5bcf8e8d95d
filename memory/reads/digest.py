"""What is new to a person since their last digest: numbers and counts, never anyone's text.

Their bookmark holds, for each project, the head that was read and the items that waited.
"""

import datetime
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db.models import IntegerField, QuerySet
from django.db.models.functions import Cast, Substr

from memory import clock
from memory.ledger import events
from memory.models import Door, Event, Head, Person, Project, Proposal, Status
from memory.models.numbered import row_id
from memory.permissions import Caller, callers
from memory.reads import queue

VERSION = 1
RETRY = datetime.timedelta(minutes=15)
OUTCOMES = (events.ProposalAccepted, events.ProposalRefused, events.ProposalOutdated)


class News(NamedTuple):
    project: Project
    # How many items wait for this person, and how many of those no digest has counted before.
    waiting: int
    new: int
    # The numbers of their own and their assistants' proposals, by what became of them.
    outcomes: dict[str, list[int]]


def choose_digest(person: Person, wanted: bool) -> None:
    """The first digest counts all that waits, and reports the decisions made from now on."""
    if wanted == person.wants_digest:
        return
    marks = {str(mine.project.pk): {"head": _head(mine)} for mine in callers(person, Door.PAGE)}
    person.wants_digest, person.digest_bookmark = wanted, _bookmark(marks)
    person.digest_due_at = person.digest_failed_at = None
    person.save(
        update_fields=["wants_digest", "digest_bookmark", "digest_due_at", "digest_failed_at"]
    )


def readers() -> QuerySet[Person]:
    return Person.objects.filter(wants_digest=True, is_active=True).exclude(email="").order_by("pk")


def due_readers() -> QuerySet[Person]:
    """Those whose morning has come, and whose news nobody has taken today."""
    now = clock.now()
    return readers().exclude(digest_due_at__range=(now, now + clock.FURTHEST_MORNING))


@contextmanager
def taking_news(person: Person) -> Iterator[list[News]]:
    """Gives each piece of news once, however many ask at a time, unless the block fails."""
    before = person.digest_bookmark
    news, after = _read(person)
    row = Person.objects.filter(pk=person.pk)
    zone = next((mine.project.zone for mine in callers(person, Door.COMMAND)), datetime.UTC)
    taken = {"digest_due_at": clock.next_morning(zone), "digest_failed_at": None}
    if not row.filter(digest_bookmark=before).update(digest_bookmark=after, **taken):
        yield []
        return
    try:
        yield news if any(part.new or part.outcomes for part in news) else []
    except Exception:
        failed = {"digest_due_at": clock.now() + RETRY, "digest_failed_at": clock.now()}
        row.filter(digest_bookmark=after).update(digest_bookmark=before, **failed)
        raise


def _read(person: Person) -> tuple[list[News], dict[str, Any]]:
    news, marks = [], {}
    for caller in callers(person, Door.COMMAND):
        key = str(caller.project.pk)
        mark = person.digest_bookmark.get("projects", {}).get(key, {})
        waiting, head = _waiting(caller), _head(caller)
        marks[key] = {"head": head, "waiting": sorted(waiting)}
        new = waiting.difference(mark.get("waiting", []))
        outcomes = _outcomes(caller, after=mark.get("head", 0), until=head)
        if waiting or outcomes:
            news.append(News(caller.project, len(waiting), len(new), outcomes))
    return news, _bookmark(marks)


def _bookmark(marks: dict[str, Any]) -> dict[str, Any]:
    return {"version": VERSION, "projects": marks}


def _head(caller: Caller) -> int:
    return Head.objects.get(project=caller.project).seq


def _waiting(caller: Caller) -> set[str]:
    items = queue.waiting([caller], limit=sys.maxsize)
    return {f"{item.what}:{item.number}" for item in items if item.turn.is_mine}


def _outcomes(caller: Caller, *, after: int, until: int) -> dict[str, list[int]]:
    """By the ledger and not the clock, so that a decision still being committed is not missed."""
    project = caller.project
    decisions = Event.objects.filter(
        pk__gt=row_id(project.pk, after),
        pk__lte=row_id(project.pk, until),
        type__in=[outcome.TYPE for outcome in OUTCOMES],
    ).exclude(actor=caller.actor)
    numbers = decisions.values(about=Cast(Substr("subject", len("proposal:") + 1), IntegerField()))
    mine = Proposal.objects.of(project).filter(number__in=numbers, author__person=caller.person)
    outcomes = defaultdict(list)
    for proposal in mine.only("number", "status", "edited", "outdated_by").order_by("status", "pk"):
        outcomes[_outcome(proposal)].append(proposal.number)
    return dict(outcomes)


def _outcome(proposal: Proposal) -> str:
    if proposal.status == Status.OUTDATED and proposal.outdated_by is None:
        return "taken up in other words"
    return f"{proposal.status} with an edit" if proposal.edited else proposal.status
