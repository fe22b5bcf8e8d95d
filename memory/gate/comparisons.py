"""Which failed comparisons a lead has explained. Only a signed event counts."""

import datetime
from typing import NamedTuple

from memory.chain.checker import Broken, open_link
from memory.chain.envelope import Link
from memory.ledger.events import ComparisonExplained
from memory.ledger.projection import SignedEvent
from memory.models import Actor, Event, Project


class Explanation(NamedTuple):
    # Its last event's number and hash.
    checkpoint: tuple[int, str]
    note: str
    by: Actor
    at: datetime.datetime | None
    event: int


def explanations(project: Project) -> list[Explanation]:
    events = Event.objects.filter(
        project=project, subject="ledger:1", type=ComparisonExplained.TYPE
    ).order_by("number")
    found = []
    for seq, *link in events.values_list(
        "number", "envelope", "signature", "text__salt", "text__body"
    ):
        try:
            signed = SignedEvent.stored(project.pk, open_link(Link(*link), seq), Link(*link))
        except Broken:
            continue
        if isinstance(said := signed.payload, ComparisonExplained):
            by = Actor.objects.find(project, signed.envelope.actor)
            found.append(Explanation((said.seq, said.hash), said.note, by, signed.at, seq))
    return found
