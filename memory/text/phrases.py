"""Finding words in texts, however they were saved or quoted."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from memory.text.sameness import UNSPACED_SCRIPTS, normalise

# A log may quote JSON that quotes JSON.
ESCAPE_DEPTH = 3

SIEVED_CHARACTERS = 200

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')

# With Thai, Lao, Burmese and Khmer. In these, nothing shows where a word ends.
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")

_SEPARATED_DIGITS = re.compile(r"\d[.,:]\d")

# Without its cache, which would keep long texts, and erased ones, in memory.
_normalise = normalise.__wrapped__


class Phrases:
    """Phrases to look for, whatever their case, spacing, Unicode form and JSON escaping."""

    def __init__(self, *phrases: str) -> None:
        self._phrases = [phrase for phrase in map(_normalise, phrases) if phrase]

    def are_in(self, value: Any, *, whole: bool = False) -> bool:
        """With `whole`, not as a part of a longer word or number: "room 4" in "room 42"."""
        return any(self._place(text, whole) is not None for text in _strings(value))

    def excerpt(self, value: Any, around: int = 120) -> str:
        """The words amid what surrounds them."""
        whole = self.are_in(value, whole=True)
        texts = list(_strings(value))
        found = next((text for text in texts if self.are_in(text, whole=whole)), texts[0])
        text = " ".join(found.split())
        start = max(0, (self._place(found, whole) or 0) - around)
        end = start + 3 * around
        return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))

    def sieve(self, column: str) -> tuple[str, list[Any]]:
        """SQL that lets through every text that could contain them, and few others."""
        if not self._phrases:
            return "false", []
        # Plain ASCII is found by its words. Anything else must be normalised to be judged.
        conditions = [f'lower({column} COLLATE "C") LIKE ALL(%s::text[])'] * len(self._phrases)
        conditions += [f"octet_length({column}) > length({column})", f"strpos({column}, %s) > 0"]
        return f"({' OR '.join(conditions)})", [*map(_patterns, self._phrases), "\\u"]

    def _place(self, text: str, whole: bool) -> int | None:
        for _ in range(ESCAPE_DEPTH + 1):
            plain = _normalise(text)
            for phrase in self._phrases:
                place = -1
                while (place := plain.find(phrase, place + 1)) >= 0:
                    if not (whole and (_joins(plain, place) or _joins(plain, place + len(phrase)))):
                        return place
            text, escapes = _ESCAPES.subn(lambda found: json.loads(f'"{found[0]}"'), text)
            if not escapes:
                break
        return None


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _joins(text: str, place: int) -> bool:
    """Whether one word or number runs across this place."""
    if not 0 < place < len(text):
        return False
    pair = text[place - 1 : place + 1]
    if all(unicodedata.category(character)[0] in "LMN" for character in pair):
        return not _UNSPACED.search(pair)
    return bool(_SEPARATED_DIGITS.search(text, max(place - 2, 0), place + 2))


def _patterns(phrase: str) -> list[str]:
    return [f"%{word}%" for word in re.findall("[a-z0-9]+", phrase[:SIEVED_CHARACTERS])]
