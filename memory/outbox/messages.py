"""A message, before any service has given it a form."""

import datetime
from typing import NamedTuple

from memory.chain.checkpoints import Checkpoint
from memory.errors import Refusal
from memory.models import Project

TEST = "test"


class Place(NamedTuple):
    """Where a notice leads: an item, such as `proposal` 12, or a page, such as `queue`."""

    what: str
    number: int | None = None


class Notice(NamedTuple):
    occasion: str
    # Plain text on one line. It holds names, so no service may take it for markup.
    text: str
    place: Place
    # The start of the statement that it is about, if a lead has asked for that.
    quote: str = ""


class Message(NamedTuple):
    # The same at every attempt, so that a receiver can tell a repeat.
    id: str
    project: Project
    at: datetime.datetime
    notices: list[Notice]
    # The first and the last event that it tells of.
    events: tuple[int, int] | None = None
    checkpoint: Checkpoint | None = None


class Undelivered(Refusal):
    """Its message is shown and logged, so it quotes neither the address nor the receiver."""

    code = "undelivered"

    def __init__(self, message: str, *, retry_after: int = 0, is_final: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.is_final = is_final


class PartlyDelivered(Undelivered):
    """It is shown, and not sent again: those who have it would get it at every attempt."""
