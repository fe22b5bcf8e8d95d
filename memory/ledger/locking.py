"""Waiting for a project's lock, so that no project can take up all of a worker's threads.

A few writers of each project have a seat, and wait long. The others wait briefly. Once one of those
has waited in vain the project is jammed, and until its lock moves again they do not wait at all.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, transaction
from psycopg.errors import QueryCanceled

from memory.errors import Busy, NotFound
from memory.limits import SEATS
from memory.models import Door, Head
from memory.permissions import NO_SUCH_PROJECT, Caller
from memory.sql import fetch

SEATS_FOR_A_PROJECT = 2
SEATED_SECONDS = 10.0
STANDING_SECONDS = 3.0

# Every query of the record has an index to use. Left to its statistics, which are stale after
# a large import, PostgreSQL would walk a graph of dependents by scanning the table at each step.
# And the server's own time-outs are not to end a long import or verification half-way.
SETTINGS = """
    SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
    SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0
"""
# `lock_timeout` would start again each time that the lock changes hands.
_WAIT = f"""
    {SETTINGS}; SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = %s;
    SELECT FROM memory_head WHERE project_id = %s FOR UPDATE;
    SET LOCAL statement_timeout = 0
"""

_guard = threading.Lock()
_seated: Counter[int] = Counter()
_jammed: set[int] = set()


def take_head(caller: Caller, *, waits: bool = True) -> Head:
    """Lock the project until the transaction ends, or raise `Busy`."""
    project = caller.project.pk
    if not waits:
        return _take(project, seconds=0)
    if caller.door == Door.COMMAND:
        return _take(project, seconds=None)  # It holds up nobody but its operator.
    began = time.monotonic()
    try:
        with _seat(project) as has_seat:
            head = _take(project, SEATED_SECONDS) if has_seat else _stand(project)
    except Busy:
        _jammed.add(project)
        raise
    if time.monotonic() - began < STANDING_SECONDS:
        _jammed.discard(project)
    return head


@contextmanager
def _seat(project: int) -> Iterator[bool]:
    with _guard:
        has_seat = _seated[project] < SEATS_FOR_A_PROJECT and _seated.total() < SEATS
        _seated[project] += has_seat
    try:
        yield has_seat
    finally:
        with _guard:
            _seated[project] -= has_seat


def _stand(project: int) -> Head:
    """A ledger that grows meanwhile means a burst of short acts, which is worth waiting out."""
    if project in _jammed:
        return _take(project, seconds=0)
    seq = Head.objects.filter(project=project).values_list("seq", flat=True)
    before = seq.first()
    try:
        with transaction.atomic():
            return _take(project, STANDING_SECONDS)
    except Busy:
        if seq.first() == before:
            raise
    return _take(project, SEATED_SECONDS - STANDING_SECONDS)


def _take(project: int, seconds: float | None) -> Head:
    try:
        if seconds == 0:
            fetch(SETTINGS)
        else:
            fetch(_WAIT, [int(1000 * (seconds or 0)), project])
    except OperationalError as error:
        if isinstance(error.__cause__, QueryCanceled):
            raise Busy from None
        raise
    heads = Head.objects.filter(project=project)
    if head := heads.select_for_update(skip_locked=True).first():
        return head
    # The project may have been deleted while this act waited.
    raise Busy if heads.exists() else NotFound(NO_SUCH_PROJECT)
