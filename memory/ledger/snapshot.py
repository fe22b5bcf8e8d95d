from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from memory.ledger.locking import SETTINGS
from memory.sql import fetch


@contextmanager
def snapshot() -> Iterator[None]:
    """All queries inside see the record at one moment. Takes no lock."""
    if connection.in_atomic_block:
        yield
        return
    with transaction.atomic():
        fetch(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; {SETTINGS}")
        yield
