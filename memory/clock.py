"""The record's one source of time."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MORNING = datetime.time(8)
# One that lies further ahead was set before the clock was put back.
FURTHEST_MORNING = datetime.timedelta(days=2)

_stopped: ContextVar[datetime.datetime | None] = ContextVar("stopped", default=None)


def now() -> datetime.datetime:
    return _stopped.get() or datetime.datetime.now(datetime.UTC)


def next_morning(zone: datetime.tzinfo) -> datetime.datetime:
    """When what is sent daily, and has been sent today, is due again."""
    tomorrow = now().astimezone(zone).date() + datetime.timedelta(days=1)
    return datetime.datetime.combine(tomorrow, MORNING, zone)


@contextmanager
def stopped_at(moment: datetime.datetime) -> Iterator[None]:
    """Act as if it were `moment`, in this thread only. The example project gets its past so."""
    token = _stopped.set(moment)
    try:
        yield
    finally:
        _stopped.reset(token)
