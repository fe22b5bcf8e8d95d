"""Entries that were found not to match the ledger."""

from memory.ledger.replay import problems
from memory.ledger.snapshot import snapshot
from memory.models import Alert, Entry, Project

SHOWN = 50


def standing_alerts(project: Project) -> list[Alert]:
    """The first few, checked again. One whose entry is right again is cleared."""
    alerts = list(project.alerts.order_by("entry")[:SHOWN])
    if not alerts:
        return []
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
