"""Recording checks, and closing the ones that diverged."""

from memory.ledger.append import Act
from memory.models import Check, Closure, Outcome


def note_check(
    act: Act, entry: int, outcome: Outcome, source: str, says: str, *, batch: int | None = None
) -> int:
    """`source` and `says` must have passed the text rules."""
    number = act.next_number(Check)
    data = {"entry": entry, "outcome": outcome, "batch": batch}
    act.emit("check.recorded", number, data, {"source": source, "says": says})
    return number


def close_divergence(act: Act, number: int, closure: Closure, note: str = "") -> None:
    act.emit("check.closed", number, {"closure": closure}, {"note": note})
