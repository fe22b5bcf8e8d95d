"""Turns text into terms, the same way for statements and for questions."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memory.text.language import is_abbreviation, stem

LONGEST_TERM = 48

# Thai, Lao, Myanmar, Khmer, kana, Chinese characters and Hangul: no spaces, or attached particles.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
)
# The vowel signs of Indian scripts belong to their word, though `\w` leaves them out.
_RUN = rf"(?:[^\W_{_UNSPACED}]++|[\u0900-\u0963\u0966-\u0dff])+"
_WORD = re.compile(
    r"[A-Za-z]+(?= )|"  # What follows would find these too, at half the speed.
    rf"[{_UNSPACED}]+|{_RUN}(?:(?:[-.']|_+|(?<=\d)[:,](?=\d)){_RUN})*(?:\+\+|#(?!\w))?"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_PIECE = re.compile(r"(?:[^-._',]|(?<=\d)\.(?=\d))+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
# "PEP241", "v4" and "24h" are a word and a number. "S3", "EC2" and "k8s" are names.
_WORD_AND_NUMBER = re.compile(r"([a-z]{3,}|v)(\d[\d.]*)|(\d[\d.:]*)([a-z]+)").fullmatch
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_CLITIC = re.compile(r"^(?:[cdjlmnst]|qu)'(?=\w\w)|'(?:s|re|ll|ve|d|m)$", re.IGNORECASE)
_CAPITALS = re.compile("[A-Z]{2,}")
# Accents, Hebrew and Arabic vowel points, the Arabic stretch, and characters that cannot be seen.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0640\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]"
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"}
    # Arabic and Persian keyboards type these differently.
    | {"ك": "ک", "ي": "ی", "ى": "ی", "ة": "ه"}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}
)


class Word(NamedTuple):
    """What stands between spaces or slashes: `getUserName`, `stand-up`, `09:00`, `会議`."""

    # In lower case and without punctuation, but not stemmed.
    plain: str
    parts: tuple[str, ...]
    # The parts as one term, where there are several: what `getusername` would give.
    whole: str = ""
    # Other terms that should find it.
    spellings: tuple[str, ...] = ()

    @property
    def abbreviations(self) -> list[str]:
        """Such as IT and WHO. No other term has capitals."""
        return [spelling for spelling in self.spellings if spelling.isupper()]


def words_in(text: str) -> list[Word]:
    return list(map(_read, _WORD.findall(_without_accents(text))))


def terms_in(text: str) -> list[str]:
    return [part for word in words_in(text) for part in word.parts]


def term_for(plain: str) -> str:
    return stem(plain[:LONGEST_TERM])


def joined_term(pieces: Sequence[str]) -> str:
    """The term for the pieces written as one word. But "1-2" is not "12"."""
    plain = "".join(pieces)
    return term_for("-".join(pieces) if plain.isdecimal() else plain)


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).replace("’", "'").replace("\u2010", "-")


@lru_cache(maxsize=30_000)
def _read(written: str) -> Word:
    if written.isascii() and written.isalpha() and written[1:].islower():
        return Word(written.lower(), (term_for(written.lower()),))
    if _IS_UNSPACED(written):
        pairs = tuple(map("".join, pairwise(written)))
        return (
            Word(written, pairs, spellings=tuple(written)) if pairs else Word(written, (written,))
        )
    pieces = _pieces(written)
    plain = "".join(pieces)
    parts = tuple(map(term_for, pieces))
    # "3.11" finds "3.11.2".
    spellings = [part.rpartition(".")[0] for part in parts if part.count(".") == 2]
    spellings += filter(is_abbreviation, _CAPITALS.findall(written.replace(".", "")))
    if len(pieces) == 1:
        return Word(plain, parts, spellings=tuple(spellings))
    if len(pieces) > 2:
        spellings += map(joined_term, pairwise(pieces))
    whole = joined_term(pieces)
    return Word(plain, parts, whole, (whole, *spellings))


def _pieces(written: str) -> list[str]:
    joined = _THOUSANDS.sub("", _CLITIC.sub("", written)).replace("'", "")
    pieces: list[str] = []
    for piece in _PIECE.findall(joined):
        for hump in _CAMEL_HUMP.split(piece):
            lower = hump.casefold().translate(_PLAIN_LETTERS)
            split = _WORD_AND_NUMBER(lower)
            pieces += filter(None, split.groups()) if split else [lower]
    # "9:00" is "09:00".
    return [piece.removeprefix("0") if piece[2:3] == ":" else piece for piece in pieces]
