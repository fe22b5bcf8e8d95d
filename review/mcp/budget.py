"""How the text of a recall shares its budget: entries get what the other lines do not need."""

# The first line, and the lines that say what was left out.
FRAME = 220
# One part in this many is kept for notices of changes, substitutions and withheld entries.
PARTS = 10


def for_entries(budget: int) -> int:
    return max(budget - FRAME - budget // PARTS, 1)


def to_hold(characters: int) -> int:
    """A budget whose share for entries is at least this."""
    return (characters + FRAME) * PARTS // (PARTS - 1) + 1
