"""Who an actor is, by the event that brought them in. Names are shown from this, never from rows.

Any row may name an actor, so this is where all of them can reach it. An identity never changes.
"""

import functools
import json
from dataclasses import dataclass

from memory.chain.checker import open_link
from memory.chain.envelope import Link
from memory.errors import Tampered
from memory.models.numbered import SPAN
from memory.sql import fetch

_FOUNDING = """
    SELECT DISTINCT ON (subject) number, envelope, signature, salt, body
    FROM memory_event LEFT JOIN memory_text ON event_id = id
    WHERE subject IN (%s, 'project:1') AND project_id = %s ORDER BY subject, number
"""


@dataclass(frozen=True)
class Identity:
    name: str
    type: str = "person"
    person_id: int | None = None


def identity(pk: int, stored_name: str) -> Identity:
    try:
        return _signed(pk, stored_name)
    except Tampered:
        return Identity(f"actor {pk % SPAN} (name not in the ledger)")


# The stored name is part of the key because an act that is rolled back frees its numbers.
@functools.lru_cache(maxsize=4096)
def _signed(pk: int, stored_name: str) -> Identity:
    subject = f"actor:{pk % SPAN}"
    rows = fetch(_FOUNDING, [subject, pk // SPAN])
    if len(rows) == 2:
        added, created = (open_link(Link(*link), seq) for seq, *link in rows)
        vouched = (created.ledger, created.data.get("root"), subject)
        if (added.ledger, added.key, added.subject) == vouched and (text := rows[0][-1]):
            return Identity(json.loads(text)["name"], added.data["type"], added.data.get("person"))
    raise Tampered(f"No event created {subject}.")
