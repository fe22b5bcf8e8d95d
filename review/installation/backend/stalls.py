"""Notices a database that takes queries and never answers, and frees the threads that wait for it.

A slow query and a stalled server look the same from one connection. So once a query has gone
unanswered for a while, a second connection asks the simplest one. No time-out on the server could
do this: a frozen server runs none, and PgBouncer holds a query before it gets there.
"""

import logging
import os
import select
import socket
import threading
import time
from contextlib import closing, suppress
from typing import Any

import psycopg
from psycopg.pq import ExecStatus, TransactionStatus

SUSPECT_SECONDS = 1.0
PROBE_SECONDS = 4

logger = logging.getLogger(__name__)

guard = threading.Lock()
# The database wrappers that have a connection of the pool, or are waiting for one.
in_use: set[Any] = set()
stalled = threading.Event()


class Watchdog(threading.Thread):
    def __init__(self, parameters: dict[str, Any]) -> None:
        super().__init__(name="watchdog", daemon=True)
        self.parameters: dict[str, Any] = parameters | {"connect_timeout": PROBE_SECONDS}
        self.stopping = threading.Event()

    def run(self) -> None:
        while not self.stopping.wait(SUSPECT_SECONDS):
            with guard:
                is_suspect = bool(_unanswered())
            if is_suspect or stalled.is_set():
                self.look()

    def look(self) -> None:
        if self._answers():
            stalled.clear()
            return
        if not stalled.is_set():
            logger.error("The database has stalled. Requests get 503 until it answers.")
        stalled.set()
        with guard:
            for wrapper in _unanswered():
                _hang_up(wrapper.connection)

    def _answers(self) -> bool:
        """A refused connection is an answer too, and reaches those who wait without our help.

        A refused query is not: PgBouncer turns new ones away, and goes on holding the first.
        """
        try:
            with closing(psycopg.connect(**self.parameters)) as probe:
                probe.pgconn.send_query(b"SELECT 1")
                poll = select.poll()
                poll.register(probe.fileno(), select.POLLIN)
                result = probe.pgconn.get_result() if poll.poll(1000 * PROBE_SECONDS) else None
                return result is not None and result.status == ExecStatus.TUPLES_OK
        except psycopg.Error as error:
            return not isinstance(error, psycopg.errors.ConnectionTimeout)


def _unanswered() -> list[Any]:
    since = time.monotonic() - SUSPECT_SECONDS
    return [each for each in in_use if each.asked_at < since and _is_waiting(each.connection)]


def _is_waiting(connection: psycopg.Connection | None) -> bool:
    return connection is None or connection.pgconn.transaction_status == TransactionStatus.ACTIVE


def _hang_up(connection: psycopg.Connection | None) -> None:
    """Its thread then gets the same error as if the server had."""
    if connection is not None:
        with (
            suppress(OSError, psycopg.Error),
            socket.socket(fileno=os.dup(connection.fileno())) as s,
        ):
            s.shutdown(socket.SHUT_RDWR)
