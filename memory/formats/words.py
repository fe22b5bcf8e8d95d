"""Words as readers compare them, whatever their case, accents and decoration."""

import re
import unicodedata
from functools import cache

from memory.limits import LIMITS

_PLAIN = {"‐": "-", "‑": "-", "−": "-", "’": "'", "\xa0": " ", "\u202f": " "}


def fold(text: str) -> str:
    """Lower case without accents. The length is kept, so positions hold for both texts."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def label(text: str) -> str:
    """A heading or column name as plain words: `**Superseded_By:**` is `superseded by`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    return " ".join(re.findall(r"[^\W_]+", fold(unicodedata.normalize("NFKC", spaced))))


def tidy(text: str) -> str:
    """Without what pasting brings and nobody meant: no-break spaces and detached accents."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.replace("\xa0", " "))


def any_of(phrases: str) -> str:
    """A pattern for any of the comma-separated patterns, as whole words."""
    choices = (" ".join(phrase.split()).replace(" ", r"[\s_-]+") for phrase in phrases.split(","))
    return rf"(?:{'|'.join(choice for choice in choices if choice)})(?![^\W\d_])"


def shorten(text: str, most: int | None = None) -> str:
    """Trimmed to `most` characters, or to a text's limit, after a sentence if one ends late."""
    text, most = text.strip(), most or LIMITS.text
    if len(text) <= most:
        return text
    start = text[: most - 1]
    ends = [found.end() for found in re.finditer(r"[.!?](?=\s)|。|(?=\n)", start)]
    if ends and ends[-1] > most // 3:
        return start[: ends[-1]].rstrip()
    return (start.rpartition(" ")[0] or start).rstrip() + "…"


@cache
def _fold_character(character: str) -> str:
    return _PLAIN.get(character) or unicodedata.normalize("NFD", character.lower())[0]
