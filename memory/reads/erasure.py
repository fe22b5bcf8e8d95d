from memory.gate.erasure import Erasure, survey
from memory.ledger.snapshot import snapshot
from memory.permissions import Caller, Right


def preview(caller: Caller, noun: str, number: int, phrase: str = "") -> Erasure:
    """`phrase` is something more to look for: the name or number that is the real secret."""
    caller.require(Right.DECIDE)
    with snapshot():
        return survey(caller.project, noun, number, phrase)
