"""An edit in place says what its author saw, so that it undoes nobody else's change."""

from collections.abc import Mapping
from typing import Any

from memory.errors import Stale

Values = Mapping[str, Any]


def edited(now: Values, wanted: Values, seen: Values | None) -> dict[str, Any]:
    """The `wanted` values, but for those that the author left alone and another has changed.

    Refuses where both changed the same one. Call it under the lock that guards `now`.
    """
    kept = {}
    for field, value in wanted.items():
        saw = (seen or {}).get(field, now[field])
        if now[field] in (saw, value):
            kept[field] = value
        elif value != saw:
            raise Stale(
                f"This was changed to {_shown(now[field])} after you opened the page. "
                "Nothing was saved. Save again to replace it.",
                field=field,
                now=now[field],
            )
    return kept


def _shown(value: object) -> str:
    text = ", ".join(value) if isinstance(value, list) else value
    return f"“{text}”" if text else "nothing"
