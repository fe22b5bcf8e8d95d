import select
from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        # The pool's own check costs every request a round trip, and after a restart it sleeps
        # for seconds between one dead connection and the next.
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool or not _has_hung_up(connection):
                return connection
            connection.close()
            self.pool.putconn(connection)


def _has_hung_up(connection: psycopg.Connection) -> bool:
    """The server has nothing else to say on an idle connection."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
