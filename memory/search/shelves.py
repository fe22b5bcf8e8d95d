"""What goes into the index and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum


class Shelf(IntEnum):
    """Entries are on the first two. Pending proposals, numbered separately, are on the third."""

    CURRENT = 1
    RETIRED = 2
    PENDING = 3

    @property
    def term(self) -> str:
        """Everything on a shelf is posted under this term, and no word begins with `=`."""
        return f"=shelf:{self.value}"


ENTRIES = (Shelf.CURRENT, Shelf.RETIRED)


@dataclass(frozen=True, slots=True)
class Indexable:
    number: int
    statement: str
    context: str = ""
    subject: str = ""
    tags: Sequence[str] = ()
    locators: Sequence[str] = ()
    # The hash of the commit that it came from.
    commit: str = ""


@dataclass(frozen=True, slots=True)
class Hit:
    number: int
    shelf: Shelf
    score: float


@dataclass(frozen=True, slots=True)
class Hits:
    hits: list[Hit]
    total: int
    # The question's words that the project never uses, for which similar ones were taken.
    approximate: tuple[str, ...] = ()


def slot_of(number: int, *, pending: bool) -> int:
    """Entries and proposals share one range of slots: proposals take the negative ones."""
    return ~number if pending else number


def number_in(slot: int) -> int:
    return ~slot if slot < 0 else slot
