"""Putting altered rows back to what the signed ledger says."""

from typing import NamedTuple

from memory import clock
from memory.chain.checker import Chain
from memory.errors import Tampered
from memory.ledger import events
from memory.ledger.append import locked
from memory.ledger.replay import rewrite
from memory.ledger.snapshot import snapshot
from memory.ledger.verify import compare
from memory.models import Entry, Event, PrivateKey, Text
from memory.permissions import Caller, Right
from memory.steps.catching_up import catch_up

AT_ONCE = 2_000


class Repair(NamedTuple):
    restored: int
    # Withheld entries that no event created. Only the operator can remove them.
    strangers: list[int]


def repair(caller: Caller) -> Repair:
    """The ledger records which rows were written again, and who asked.

    Acts may have missed a row while it was altered, so what should have followed follows now.
    """
    caller.require(Right.OVERSEE)
    project, chain, began = caller.project, Chain(), clock.now()
    # The whole chain comes first: with one event hidden, a replay could revive a retired entry.
    try:
        with snapshot():
            comparison = compare(project, chain)
    except Tampered as error:
        raise Tampered(
            f"Nothing was restored, because the ledger itself is damaged. {error.message} "
            "Its operator must restore a backup."
        ) from None
    # Not `acting`, which would settle due dates from the very rows that are in doubt.
    with locked(caller) as act, act.heeding_the_ledger():
        act.caller = caller.again()
        act.caller.require(Right.OVERSEE)
        erased = Event.objects.numbered(project, chain.lingering)
        differences = list(comparison.differences())
        subjects = dict.fromkeys(found.subject for found in differences)
        subjects |= dict.fromkeys(erased.values_list("subject", flat=True))
        Text.objects.filter(event__in=erased).delete()
        for start in range(0, len(subjects), AT_ONCE):
            rows = list(subjects)[start : start + AT_ONCE]
            rewrite(project, rows)
            act.emit(1, events.LedgerRepaired(rows=rows))
        catch_up(act, [f.number for f in differences if f.model is Entry])
        PrivateKey.objects.filter(key__project=project, key__revoked_at__isnull=False).delete()
        alerts = project.alerts.filter(at__lte=began)
        alerted = alerts.values_list("entry", flat=True)
        unknown = [number for number in alerted if not comparison.has_events(Entry, number)]
        strangers = sorted(Entry.objects.by_number(project, unknown))
        alerts.exclude(entry__in=strangers).delete()
    return Repair(len(subjects), strangers)
