import time
from typing import Any

from django.core.cache.backends.db import DatabaseCache

# The clocks of two instances may be this far apart.
SKEW_SECONDS = 60


class Cache(DatabaseCache):
    """allauth keeps the times of attempts here. A clock that is put back must not prolong them."""

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        value = super().get(key, default, version)
        if key.startswith("allauth:rl:") and isinstance(value, list):
            return [attempt for attempt in value if attempt < time.time() + SKEW_SECONDS]
        return value
