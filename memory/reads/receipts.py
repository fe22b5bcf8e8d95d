"""Writing receipts, and who may see them."""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from memory import clock
from memory.models import Entry, Project, Receipt, ReceiptKind
from memory.models.numbered import row_id
from memory.permissions import Caller, kept_since
from memory.sql import array, fetch
from memory.text.credentials import without_credentials

# There is no scheduled job. About one read in this many clears out a few old receipts instead.
PRUNE_EVERY = 256
PRUNED_AT_ONCE = 2_000

_STORE = """
    WITH receipt AS (
        INSERT INTO memory_receipt
            (id, project_id, actor_id, door, kind, at, head, asked, served, account)
        VALUES (%(id)s, %(project)s, %(actor)s, %(door)s, %(kind)s, %(at)s, %(head)s,
                %(asked)s, %(served)s::int[], %(account)s)
        RETURNING served
    )
    INSERT INTO memory_readership AS known (entry_id, actor_id, reads)
    SELECT DISTINCT %(base)s + unnest(served), %(actor)s::bigint, 1 FROM receipt ORDER BY 1
    ON CONFLICT (entry_id, actor_id) DO UPDATE SET reads = known.reads + 1
"""


class OpenReceipt:
    """A receipt in the making."""

    def __init__(self, caller: Caller, kind: ReceiptKind, head: int, asked: dict[str, Any]) -> None:
        self.id = uuid.uuid4()
        self.caller = caller
        self.kind = kind
        self.head = head
        self.asked = {
            name: _noted(value) for name, value in asked.items() if value not in (None, "", [])
        }
        self.served: list[int] = []
        self.account: dict[str, dict[int, Any]] = defaultdict(dict)

    def add(self, served: Iterable[Entry]) -> None:
        for entry in served:
            self.served.append(entry.number)
            if entry.marks:
                self.account["marks"][entry.number] = sorted({mark.kind for mark in entry.marks})

    def store(self) -> None:
        caller = self.caller
        values = {
            "id": self.id,
            "project": caller.project.pk,
            "base": row_id(caller.project.pk, 0),
            "actor": caller.actor.pk,
            "door": str(caller.door),
            "kind": str(self.kind),
            "at": clock.now(),
            "head": self.head,
            "asked": json.dumps(self.asked, default=str),
            "served": array(self.served),
            "account": json.dumps(self.account),
        }
        fetch(_STORE, values, prepared=True)
        if self.id.int % PRUNE_EVERY == 0:
            prune(caller.project)


def prune(project: Project) -> None:
    old = Receipt.objects.filter(project=project, at__lt=kept_since())
    Receipt.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:PRUNED_AT_ONCE])).delete()


def _noted(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_noted(item) for item in value]
    return without_credentials(value) if isinstance(value, str) else value
