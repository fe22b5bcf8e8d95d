"""The last verification, and what was found not to match the ledger."""

from typing import NamedTuple

from memory.ledger.replay import problems
from memory.ledger.snapshot import snapshot
from memory.ledger.verify import is_running
from memory.models import Actor, Alert, Entry, Project, Verification
from memory.permissions import Caller, Right
from memory.reads.comparisons import Compared, comparisons

SHOWN = 50


class Integrity(NamedTuple):
    verification: Verification | None
    # Events since then.
    unverified: int
    is_running: bool
    alerts: list[Alert]
    compared: Compared
    # Why each actor's row is not what the ledger says. Pages show them as the ledger has them.
    altered_actors: list[str]


def integrity(caller: Caller, head: int) -> Integrity:
    last = Verification.objects.filter(project=caller.project).first()
    alerts = standing_alerts(caller.project) if caller.may(Right.AUDIT) else []
    unverified = max(head - last.events, 0) if last else 0
    project = caller.project
    with snapshot():
        actors = problems(project, list(Actor.objects.of(project)))
    return Integrity(
        last, unverified, is_running(project), alerts, comparisons(project), list(actors.values())
    )


def standing_alerts(project: Project) -> list[Alert]:
    """The first few, checked again. One whose entry is right again is cleared."""
    alerts = list(project.alerts.order_by("entry")[:SHOWN])
    with snapshot():
        entries = Entry.objects.by_number(project, [alert.entry for alert in alerts])
        altered = problems(project, list(entries.values()))
    right = {
        number
        for number, entry in entries.items()
        if number not in altered and not (entry.erased and entry.is_current)
    }
    project.alerts.filter(entry__in=right).delete()
    return [alert for alert in alerts if alert.entry not in right]
