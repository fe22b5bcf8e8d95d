"""What a rule can say of one name. It says None of a name that is not of its kind."""

from enum import Enum, auto
from typing import NamedTuple

from memory.drift.claims import Evidence


class Seen(Enum):
    HOLDS = auto()
    NEVER = auto()


class Untrue(NamedTuple):
    """`start` is where `name` stands in the statement."""

    name: str
    start: int
    now: str | None
    evidence: Evidence


Verdict = Seen | Untrue | None
