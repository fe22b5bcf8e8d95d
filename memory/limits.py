"""Size and rate limits. `CORRIGENDA_LIMIT_<NAME>` in the environment overrides each."""

import os
from dataclasses import dataclass, fields

from memory.errors import Invalid

MEGABYTE = 1024 * 1024
# How many of a worker's threads may wait long for projects' locks.
SEATS = 4


@dataclass
class Limits:
    text: int = 4_000
    query: int = 1_000
    draft: int = 100_000
    links: int = 100
    episode_bytes: int = MEGABYTE
    import_bytes: int = 50 * MEGABYTE
    import_records: int = 200_000
    writes_per_minute: int = 1_200
    reads_per_minute: int = 12_000
    pending_proposals: int = 1_000
    comments: int = 200
    owners: int = 200
    receipt_days: int = 400

    @classmethod
    def from_environment(cls) -> "Limits":
        chosen = {}
        for limit in fields(cls):
            variable = f"CORRIGENDA_LIMIT_{limit.name.upper()}"
            if value := os.environ.get(variable):
                if not value.isdecimal() or int(value) < 1:
                    raise Invalid(f"{variable} must be a whole number above 0, not {value!r}.")
                chosen[limit.name] = int(value)
        return cls(**chosen)


LIMITS = Limits.from_environment()
