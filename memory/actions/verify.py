"""Verification that someone asked for from a page, which must not outlast the request."""

import threading

from django.db import connection

from memory.chain.checkpoints import Checkpoint
from memory.errors import WrongState
from memory.ledger.verify import is_running, verify
from memory.models import Head, Key, Project, Verification
from memory.permissions import Caller, Right

# A few seconds' work.
MOST_AT_ONCE = 20_000


def verify_soon(caller: Caller, checkpoint: Checkpoint | None = None) -> Verification | None:
    """The result; or None for a long ledger, whose result will be kept for the ledger page."""
    caller.require(Right.AUDIT)
    project = caller.project
    # Another ledger's checkpoint fails at the first event.
    is_foreign = checkpoint is not None and (checkpoint.ledger, checkpoint.root) != (
        str(project.ledger),
        Key.objects.find(project, Key.ROOT_NUMBER).public,
    )
    if is_foreign or Head.objects.get(project=project).seq <= MOST_AT_ONCE:
        return verify(project, checkpoint)
    if is_running(project):
        raise WrongState("A verification is already running. Wait for its result.")
    threading.Thread(target=_run, args=(project, checkpoint), name="verify", daemon=True).start()
    return None


def _run(project: Project, checkpoint: Checkpoint | None) -> None:
    try:
        verify(project, checkpoint)
    finally:
        connection.close()
