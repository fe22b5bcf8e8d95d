"""The record's one source of time."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_stopped: ContextVar[datetime.datetime | None] = ContextVar("stopped", default=None)


def now() -> datetime.datetime:
    return _stopped.get() or datetime.datetime.now(datetime.UTC)


@contextmanager
def stopped_at(moment: datetime.datetime) -> Iterator[None]:
    """Act as if it were `moment`, in this thread only. The example project gets its past so."""
    token = _stopped.set(moment)
    try:
        yield
    finally:
        _stopped.reset(token)
