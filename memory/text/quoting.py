"""Someone's text inside what a model is told: one JSON string, which cannot start a line."""

import json
import re

from memory.text.cleaning import HIDDEN

# Statements are never cut, but what is said about them may be.
ASIDE = 240


def quoted(text: str | None, most: int | None = None) -> str:
    if text is None:
        return "(erased)"
    if most and len(text) > most:
        text = f"{text[:most]}…"
    return HIDDEN.sub(_escaped, json.dumps(text, ensure_ascii=False))


def _escaped(found: re.Match[str]) -> str:
    # Joiners are part of the spelling of Persian, of Indic scripts and of emoji.
    return found[0] if found[0] in "\u200c\u200d\ufe0f" else json.dumps(found[0])[1:-1]
