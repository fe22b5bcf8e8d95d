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
            words = ", ".join(now[field]) if isinstance(now[field], list) else now[field]
            shown = f"to “{words}”" if words else "to nothing"
            raise Stale(
                f"This was changed {shown} after you opened the page. Nothing was saved. "
                "Save again to replace it.",
                field=field,
                now=now[field],
            )
    return kept
