"""What a reader must know about a current entry. Marks are worked out on each read."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class MarkKind(StrEnum):
    SUSPENDED = "suspended"
    CONTRADICTED = "contradicted"
    SOURCE_GONE = "source_gone"
    CONFLICTED = "conflicted"
    CHANGE_PENDING = "change_pending"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Mark(NamedTuple):
    kind: MarkKind
    detail: str
    # The check, proposal or conflict behind it. For a suspension, the retired entry.
    number: int
    # For a conflict: all its entries.
    sides: Sequence[int] = ()
    # How many marks of this kind the entry has. It carries only the latest few.
    of_kind: int = 1
