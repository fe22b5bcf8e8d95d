"""The threads of a worker that deliver messages and digests."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from django.conf import settings
from django.db import Error, connection

from memory.errors import Refusal
from memory.outbox import leases
from memory.outbox.messages import PartlyDelivered, Undelivered
from memory.reads.digest import due_readers
from review.installation import mail
from review.installation.outages import AWAY, outage_of
from review.outbox import services
from review.outbox.digests import send_digest

PAUSE_SECONDS = 1
PAUSE_AFTER_ERROR_SECONDS = 5
DIGEST_PAUSE_SECONDS = 60
# So that a receiver that hangs holds up no other.
SENDERS = 4
# Then a long backlog gives way to other destinations.
TURN_SECONDS = 10

logger = logging.getLogger(__name__)


class Courier(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="courier", daemon=True)
        self.stopping = threading.Event()
        self._senders = ThreadPoolExecutor(SENDERS, "courier")
        self._busy: dict[int | str, Future[None]] = {}
        self._digests_at = 0.0

    def run(self) -> None:
        while not self.stopping.wait(PAUSE_SECONDS):
            self._guarded(self._hand_out)
        self._senders.shutdown(cancel_futures=True)

    def stop(self) -> None:
        """Waits for the attempts that are under way, which would otherwise be made again."""
        self.stopping.set()
        self.join(leases.ATTEMPT_SECONDS)

    def _hand_out(self) -> None:
        self._busy = {key: work for key, work in self._busy.items() if not work.done()}
        for destination in leases.due():
            self._begin(destination, partial(deliver, destination, self.stopping))
        if time.monotonic() >= self._digests_at:
            self._digests_at = time.monotonic() + DIGEST_PAUSE_SECONDS
            self._begin("digests", partial(deliver_digests, self.stopping))

    def _begin(self, key: int | str, work: Callable[[], None]) -> None:
        if key not in self._busy:
            self._busy[key] = self._senders.submit(self._guarded, work)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            try:
                work()
            finally:
                connection.close()
        except Exception as error:
            if outage_of(error) is not AWAY:  # Others report that.
                logger.exception("The courier failed, and will try again.")
            self.stopping.wait(PAUSE_AFTER_ERROR_SECONDS)


def deliver(destination: int, stopping: threading.Event) -> None:
    """Send what this destination has yet to hear, in order, up to the first failure."""
    if not (lease := leases.Lease.take(destination)):
        return
    until = time.monotonic() + TURN_SECONDS
    try:
        while time.monotonic() < until and not stopping.is_set():
            if not (message := lease.next_message()):
                break
            connection.close()  # Back to the pool, while the receiver takes its time.
            try:
                services.send(lease.outbox.destination, message, lease.deadline)
            except PartlyDelivered as shortfall:
                lease.delivered(shortfall.message)
            else:
                lease.delivered()
    except Undelivered as failure:
        if failure.message != lease.outbox.problem:
            slug = lease.outbox.destination.project.slug
            logger.warning("Destination %s of %s failed. %s", destination, slug, failure.message)
        lease.failed(failure)
    except Error:
        raise
    except Exception:
        lease.failed(Undelivered("Something went wrong on the server. Its log says where."))
        raise
    finally:
        lease.release()


def deliver_digests(stopping: threading.Event) -> None:
    if not (mail.can_send() and settings.CORRIGENDA_SENDS_DIGESTS):
        return
    for person in due_readers():
        if stopping.is_set():
            return
        try:
            send_digest(person)
        except (OSError, ValueError, Refusal) as error:
            logger.warning("The digest of account %s failed: %s", person.pk, type(error).__name__)
