"""One sender at a time for each destination, among all workers of all instances.

A lease is a row's columns and no lock, so no connection is held while a receiver takes its time,
and PgBouncer changes nothing. Its times are the database's, on which all instances agree.
"""

import datetime
import time
import uuid
from typing import Any

from django.db.models import F
from django.db.models.functions import Coalesce, Now

from memory import clock
from memory.models import Outbox
from memory.outbox.errands import FINDINGS, Errand, message_for, next_errand
from memory.outbox.messages import Message, Undelivered
from memory.sql import fetch

# An attempt is given up well before its lease passes to another sender.
ATTEMPT_SECONDS = 10
LEASE = datetime.timedelta(seconds=2 * ATTEMPT_SECONDS)
LONGEST_PAUSE = 5 * 60
LONGEST_ASKED_PAUSE = 60 * 60
HEALTHY = {"failures": 0, "failing_since": None, "problem": "", "retry_at": None}

# A time that lies further ahead than any that we set is from before the clock was put back.
_IS_FREE = f"""NOT is_stopped
    AND (leased_until - now() BETWEEN '0' AND '{2 * LEASE.seconds} s') IS NOT TRUE
    AND (retry_at - now() BETWEEN '0' AND '{2 * LONGEST_ASKED_PAUSE} s') IS NOT TRUE"""
_DUE = f"""
    SELECT destination_id FROM memory_outbox
    JOIN (SELECT id, project_id AS project FROM memory_destination) AS d ON id = destination_id
    JOIN memory_head ON project_id = project
    WHERE {_IS_FREE} AND (
        errand IS NOT NULL OR position <> seq OR findings <> {FINDINGS}
        OR next_morning - now() NOT BETWEEN '0' AND '{clock.FURTHEST_MORNING.days} days')
    ORDER BY delivered_at NULLS FIRST
"""
_TAKE = f"""
    UPDATE memory_outbox SET lease = %s, leased_until = now() + %s
    WHERE destination_id = %s AND {_IS_FREE} RETURNING 1
"""


def due() -> list[int]:
    """The destinations that may have something to hear, and that nobody is telling."""
    return [destination for (destination,) in fetch(_DUE)]


class Lease:
    """Every write names the lease, so one that has passed to another sender changes nothing."""

    def __init__(self, destination: int, token: uuid.UUID) -> None:
        self._row = Outbox.objects.filter(pk=destination, lease=token)
        self._errand: Errand | None = None
        self.outbox: Outbox
        # By `time.monotonic`, for the message that was last given out.
        self.deadline = 0.0

    @classmethod
    def take(cls, destination: int) -> "Lease | None":
        token = uuid.uuid4()
        return cls(destination, token) if fetch(_TAKE, [token, LEASE, destination]) else None

    def next_message(self) -> Message | None:
        """The same one again, until it has been `delivered`."""
        while outbox := self._row.select_related("destination__project").first():
            self.outbox = outbox
            self._errand = Errand(**outbox.errand) if outbox.errand else next_errand(outbox)
            if self._errand is None:
                return None
            if message := message_for(outbox, self._errand):
                self.deadline = time.monotonic() + ATTEMPT_SECONDS
                return message if self._renew(errand=self._errand._asdict()) else None
            self._renew(errand=None, **self._errand.leads_to, **HEALTHY if outbox.failures else {})
        return None

    def delivered(self, problem: str = "") -> None:
        assert self._errand
        health = HEALTHY | {"problem": problem}
        self._renew(errand=None, delivered_at=Now(), **self._errand.leads_to, **health)

    def failed(self, failure: Undelivered) -> None:
        failures = self._row.values_list("failures", flat=True).first() or 0
        pause = max(
            min(2 ** min(failures, 20), LONGEST_PAUSE),
            min(failure.retry_after, LONGEST_ASKED_PAUSE),
        )
        self._row.update(
            failures=F("failures") + 1,
            failing_since=Coalesce("failing_since", Now()),
            problem=failure.message,
            retry_at=Now() + datetime.timedelta(seconds=pause),
            is_stopped=failure.is_final,
        )

    def release(self) -> None:
        self._row.update(lease=None, leased_until=None)

    def _renew(self, **columns: Any) -> bool:
        return bool(self._row.update(leased_until=Now() + LEASE, **columns))
