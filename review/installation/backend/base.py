import select
import time
from collections.abc import Callable
from typing import Any

import psycopg
from django.db import OperationalError
from django.db.backends.postgresql import base, operations

from review.installation.backend import stalls

RUNS_BEFORE_PREPARING = 2
# A plan that is made while a table is small is kept when it has grown, so it must use an index.
KEPT_PLANS = "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off"


class DatabaseOperations(operations.DatabaseOperations):
    def last_executed_query(self, cursor: Any, sql: str, params: Any) -> str:
        """The driver does not keep the text of a statement that it had prepared before."""
        return super().last_executed_query(cursor, sql, params) or sql


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    # By `time.monotonic`, for the watchdog.
    asked_at = 0.0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._execute)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if stalls.stalled.is_set():
            raise psycopg.OperationalError("The database has stalled.")
        self.asked_at = time.monotonic()
        with stalls.guard:
            stalls.in_use.add(self)
        try:
            return self._live_connection(conn_params)
        except BaseException:
            self._unwatch()
            raise

    def _configure_connection(self, connection: psycopg.Connection) -> bool:
        super()._configure_connection(connection)  # type: ignore[misc]
        if _is_direct(connection):
            connection.prepare_threshold = RUNS_BEFORE_PREPARING
            connection.execute(KEPT_PLANS)
        return True

    def _live_connection(self, conn_params: dict[str, Any]) -> Any:
        # The pool's own check costs every request a round trip, and after a restart it sleeps
        # for seconds between one dead connection and the next.
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool or not _has_hung_up(connection):
                return connection
            connection.close()
            self.pool.putconn(connection)

    def _close(self) -> None:
        self._unwatch()
        super()._close()  # type: ignore[misc]

    def _unwatch(self) -> None:
        with stalls.guard:
            stalls.in_use.discard(self)

    def _execute(self, execute: Callable[..., Any], *query: Any) -> Any:
        self.asked_at = time.monotonic()
        try:
            return execute(*query)
        except OperationalError as error:
            lost_a_race = isinstance(error.__cause__, psycopg.errors.SerializationFailure)
            if not (lost_a_race and self.autocommit):
                raise
        # A lone statement runs at the server's default level, and behind PgBouncer no session
        # can be set to another. Our transactions name theirs, at which it only has to wait.
        with self.wrap_database_errors, self.connection.transaction():
            return execute(*query)


def _is_direct(connection: psycopg.Connection) -> bool:
    """A pooler, behind which nothing outlives a transaction, makes up the process id it gives."""
    [(pid,)] = connection.execute("SELECT pg_backend_pid()")
    return bool(pid == connection.info.backend_pid)


def _has_hung_up(connection: psycopg.Connection) -> bool:
    """The server has nothing else to say on an idle connection."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
