"""What a destination is to be told next, and the message that tells it."""

import datetime
import uuid
from contextlib import suppress
from typing import Any, NamedTuple

from memory import clock
from memory.chain.checkpoints import Checkpoint
from memory.errors import Tampered
from memory.ledger import events
from memory.ledger.snapshot import snapshot
from memory.models import Entry, Event, Head, Occasion, Outbox, Project, State
from memory.models.imports import ImportedSource
from memory.models.numbered import row_id
from memory.outbox.messages import Message, Notice, Place
from memory.outbox.notices import notices
from memory.permissions import Caller
from memory.reads.exports.ledger import checkpoint
from memory.reads.waiting import NOTICE
from memory.sql import fetch
from memory.text.plurals import counted

# A sync that has sent nothing for so long was cut off.
SYNC_PATIENCE = datetime.timedelta(minutes=2)
LEDGER = Place("ledger")

# What checking the ledger of `project` has found. These are no events: the chain may be broken.
FINDINGS = """jsonb_strip_nulls(jsonb_build_object(
    'alert', (SELECT max(id) FROM memory_alert WHERE project_id = project),
    'comparison', (SELECT max(id) FROM memory_failedcomparison WHERE project_id = project),
    'verification', (SELECT md5(problem) FROM memory_verification
                     WHERE project_id = project AND problem <> '')))"""


class Errand(NamedTuple):
    """One step onward for an outbox. It is stored as JSON, and holds nobody's text."""

    id: str
    at: str
    # The columns of the outbox, once it is done.
    leads_to: dict[str, Any]
    checkpoint: dict[str, Any] | None = None


def next_errand(outbox: Outbox) -> Errand | None:
    project = outbox.destination.project
    with snapshot():
        if (found := findings(project)) != outbox.findings:
            return _errand({"findings": found})
        head = Head.objects.get(project=project).seq
        if outbox.position != head and (end := _end_of_next(project, outbox.position, head)):
            return _errand({"position": end})
    if clock.now() < outbox.next_morning <= clock.now() + clock.FURTHEST_MORNING:
        return None
    day = {"daily_at": str(clock.now()), "next_morning": str(clock.next_morning(project.zone))}
    if Occasion.CHECKPOINT in _occasions(outbox):
        with suppress(Tampered):  # The message says so.
            return _errand(day)._replace(checkpoint=checkpoint(Caller.system(project))._asdict())
    return _errand(day)


def message_for(outbox: Outbox, errand: Errand) -> Message | None:
    """None where there is nothing that this destination asks to hear."""
    destination, project = outbox.destination, outbox.destination.project
    message = Message(errand.id, project, datetime.datetime.fromisoformat(errand.at), [])
    with snapshot():
        match errand.leads_to:
            case {"position": last}:
                span = outbox.position + 1, last
                told = notices(project, *span, destination.occasions, quotes=destination.quotes)
                at = Event.objects.find(project, last).recorded_at if told else message.at
                message = message._replace(events=span, at=at)
            case {"findings": found}:
                told = _alarms(project, outbox.findings, found)
            case _:
                signed = Checkpoint(**errand.checkpoint) if errand.checkpoint else None
                told = [_of_checkpoint(signed), *_expiring(project, outbox.daily_at)]
                message = message._replace(checkpoint=signed)
    wanted = [notice for notice in told if notice.occasion in _occasions(outbox)]
    return message._replace(notices=wanted) if wanted else None


def findings(project: Project) -> dict[str, Any]:
    query = f"SELECT {FINDINGS}::json FROM (SELECT %s::bigint) AS one (project)"
    return dict(fetch(query, [project.pk])[0][0])


def new_id() -> str:
    return f"msg_{uuid.uuid4().hex}"


def _occasions(outbox: Outbox) -> set[str]:
    """In an archived project nothing waits for anyone, and every day would have the same head."""
    wanted = set(outbox.destination.occasions)
    if outbox.destination.project.is_archived:
        return wanted - {Occasion.WAITING, Occasion.CHECKPOINT}
    return wanted


def _errand(leads_to: dict[str, Any]) -> Errand:
    return Errand(new_id(), clock.now().isoformat(), leads_to)


def _end_of_next(project: Project, after: int, head: int) -> int | None:
    """The last event of the next act, or of all the acts of a sync. None while that goes on."""
    end, syncer = _act(project, after, head)
    while syncer and end < head:
        further, same = _act(project, end, head)
        if same != syncer:
            return end
        end = further
    now = clock.now()
    unfinished = ImportedSource.objects.filter(
        project=project, is_unfinished=True, synced_at__range=(now - SYNC_PATIENCE, now)
    )
    return None if syncer and unfinished.exists() else end


def _act(project: Project, after: int, head: int) -> tuple[int, int | None]:
    """Where the next act ends, and whose sync it is part of. Its events share their time."""
    later = Event.objects.of(project, after=after).order_by("pk")
    others = later.exclude(recorded_at=later.values("recorded_at")[:1])
    end = min((others.values_list("number", flat=True).first() or head + 1) - 1, head)
    commits = later.filter(pk__lte=row_id(project.pk, end), type=events.CommitRecorded.TYPE)
    return end, commits.values_list("actor", flat=True).first()


def _alarms(project: Project, before: dict[str, Any], found: dict[str, Any]) -> list[Notice]:
    """A finding that has gone away is no news."""
    texts = []
    if found.get("verification") not in (None, before.get("verification")):
        texts.append("The ledger failed its verification.")
    if found.get("comparison", 0) > before.get("comparison", 0):
        texts.append("The ledger does not hold a checkpoint that it was compared with.")
    if found.get("alert", 0) > before.get("alert", 0):
        altered = counted(project.alerts.count() or 1, "entry", "entries")
        texts.append(f"Withheld for not matching the signed ledger: {altered}.")
    return [Notice(Occasion.INTEGRITY, text, LEDGER) for text in texts]


def _of_checkpoint(signed: Checkpoint | None) -> Notice:
    text = (
        f"The ledger stands at event {signed.seq:,}. Keep this to check it against later."
        if signed
        else "No checkpoint could be signed today."
    )
    return Notice(Occasion.CHECKPOINT, text, LEDGER)


def _expiring(project: Project, told: datetime.datetime | None) -> list[Notice]:
    """These come to wait with the calendar, and not with an event."""
    today = project.today()
    soon = Entry.objects.filter(
        project=project, state=State.CURRENT, ends_on__range=(today, today + NOTICE)
    )
    if told:
        # One that was added since may have been that near its end from the start.
        soon = soon.exclude(
            ends_on__lte=told.astimezone(project.zone).date() + NOTICE, since__lt=told
        )
    match list(soon.values_list("number", "ends_on")):
        case []:
            return []
        case [(number, day)]:
            text, place = f"Entry {number} ends after {day}.", Place("expiry", number)
        case many:
            text, place = f"{len(many):,} entries end within a week.", Place("queue")
    return [Notice(Occasion.WAITING, text, place)]
