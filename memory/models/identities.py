"""Who an actor is, by the event that brought them in. Names are shown from this, never from rows.

Any row may name an actor, so this is where all of them can reach it. An identity never changes.
"""

import functools
import json
from dataclasses import dataclass, replace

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
# Gives a row if someone else had an assistant of this name first.
_OWNER_OF_NAMESAKE = """
    SELECT id, name FROM memory_actor
    WHERE project_id = %(project)s AND type = 'person' AND person_id = %(owner)s AND EXISTS (
        SELECT FROM memory_actor
        WHERE project_id = %(project)s AND id < %(pk)s AND type = 'assistant'
          AND lower(name) = lower(%(name)s) AND person_id <> %(owner)s
    )
"""


@dataclass(frozen=True)
class Identity:
    name: str
    type: str = "person"
    person_id: int | None = None
    # An assistant's owner, where the name alone would be taken for an earlier assistant's.
    whose: str = ""

    def __str__(self) -> str:
        return f"{self.whose}’s {self.name}" if self.whose else self.name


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
            who = Identity(json.loads(text)["name"], added.data["type"], added.data.get("person"))
            return _told_apart(pk, who) if who.type == "assistant" else who
    raise Tampered(f"No event created {subject}.")


def _told_apart(pk: int, who: Identity) -> Identity:
    asked = {"project": pk // SPAN, "pk": pk, "name": who.name, "owner": who.person_id}
    for row in fetch(_OWNER_OF_NAMESAKE, asked):
        if row[0] != pk and (owner := identity(*row)).person_id == who.person_id:
            return replace(who, whose=owner.name)
    return who
