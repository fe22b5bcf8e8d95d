"""Failures that are no fault of the request or of the code, and that get 503 with their cause."""

import errno
import os
import shutil
import time
from contextlib import suppress
from typing import NamedTuple

import psycopg
from django import db
from django.conf import settings

from memory.limits import MEGABYTE


class Outage(NamedTuple):
    code: str
    cause: str


AWAY = Outage("unavailable", "The database is not available.")
TIMED_OUT = Outage("unavailable", "The database gave up on a query that had to wait.")
DISK_FULL = Outage("disk_full", "The server's disk is full. Its operator must make room.")

# By the start of the SQLSTATE. The first that fits counts.
_STATES = {
    ("53100",): DISK_FULL,
    # A broken connection, no room for another, and a server that is shutting down.
    ("08", "53", "57P"): AWAY,
    # The server's time-outs, and a race that it would not let both sides win.
    ("57014", "55P03", "25P03", "25P04", "40001"): TIMED_OUT,
}
# PostgreSQL stops if it cannot begin another file of its write-ahead log.
LEAST_ROOM = 16 * MEGABYTE
# Another machine's disk is known only by the writes that fail.
REMEMBERED_SECONDS = 60
_full_until = 0.0


def outage_of(error: BaseException | None) -> Outage | None:
    global _full_until
    outage = _classified(error.__cause__ if isinstance(error, db.Error) else error)
    if outage is DISK_FULL:
        _full_until = time.monotonic() + REMEMBERED_SECONDS
    return DISK_FULL if outage is AWAY and _home_is_full() else outage


def is_disk_full() -> bool:
    return time.monotonic() < _full_until or _home_is_full()


def _classified(error: BaseException | None) -> Outage | None:
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if not isinstance(error, psycopg.Error):
        return None
    if (state := error.sqlstate) is None:
        is_broken = isinstance(error, psycopg.OperationalError | psycopg.InterfaceError)
        return AWAY if is_broken else None
    return next((outage for starts, outage in _STATES.items() if state.startswith(starts)), None)


def _home_is_full() -> bool:
    if not os.environ.get("DATABASE_URL"):
        with suppress(OSError):
            return shutil.disk_usage(settings.CORRIGENDA_HOME).free < LEAST_ROOM
    return False
