"""The thread that embeds what writers have added, so that they never wait for the model."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.db import Error, connection

from memory.search.meaning import vectors
from memory.search.meaning.model import SETTING, Model, Unavailable

BATCH = 200
PAUSE_SECONDS = 1
PAUSE_AFTER_ERROR_SECONDS = 15
THREAD_NAME = "search-by-meaning"
# Any number that no other advisory lock uses.
_TURN = int.from_bytes(b"meaning")

logger = logging.getLogger(__name__)


def start_background_work() -> None:
    """Turn on search by meaning in this process, if a model is chosen. Returns at once."""
    name = os.environ.get(SETTING, "").strip()
    if name and not any(thread.name == THREAD_NAME for thread in threading.enumerate()):
        Embedder(name).start()


class Embedder(threading.Thread):
    def __init__(self, model_name: str) -> None:
        super().__init__(name=THREAD_NAME, daemon=True)
        self.model_name = model_name
        self.stopping = threading.Event()
        self._model: Model | None = None
        self._has_checked_indexes = False

    def run(self) -> None:
        pause = 0
        while not self.stopping.wait(pause):
            try:
                self.catch_up()
                pause = PAUSE_SECONDS
            except Unavailable as error:
                logger.error("%s is set, but search goes by words alone: %s", SETTING, error)
                return
            except Error as error:
                # The database's own message could quote a statement.
                logger.warning("Search by meaning will try again after: %s", type(error).__name__)
                pause = PAUSE_AFTER_ERROR_SECONDS
            finally:
                connection.close()

    def catch_up(self) -> None:
        """Embed all that is waiting, unless another process is doing so."""
        if self._model is None:
            vectors.install_extension()
            self._model = vectors.model_in_use = Model(self.model_name)
        if self._has_checked_indexes and not vectors.unembedded(self._model, 1):
            return
        with _turn() as is_ours:
            if is_ours:
                self._embed_all(self._model)

    def _embed_all(self, model: Model) -> None:
        if not self._has_checked_indexes:
            # A restored database has vectors and no indexes.
            vectors.build_indexes(model, vectors.projects())
            self._has_checked_indexes = True
        done, next_refresh = 0, BATCH
        while not self.stopping.is_set() and (waiting := vectors.unembedded(model, BATCH)):
            vectors.build_indexes(model, {project_id for project_id, _, _ in waiting})
            stored = sum(
                vectors.store(model, project_id, slot, text, model.embed(text))
                for project_id, slot, text in waiting
            )
            if not stored:
                return
            done += stored
            if done >= next_refresh:
                vectors.refresh_statistics()
                next_refresh = done * 4


@contextmanager
def _turn() -> Iterator[bool]:
    """Whether this process may work. The lock lasts for a transaction, to suit PgBouncer.

    That transaction has its own connection, so that each vector commits as soon as it is stored.
    """
    with closing(connection.copy()) as holder:
        holder.set_autocommit(False)
        try:
            with holder.cursor() as cursor:
                cursor.execute(f"SELECT pg_try_advisory_xact_lock({_TURN})")
                (is_ours,) = cursor.fetchone()
            yield is_ours
        finally:
            holder.rollback()
