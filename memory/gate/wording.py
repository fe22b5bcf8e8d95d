"""How one statement differs from another, word by word."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from memory.gate.sameness import UNSPACED_SCRIPTS

# Times, versions and decimals stay whole; scripts without spaces go a character at a time.
# Combining marks (Arabic, Hebrew, Indic and Thai vowels, accents) stay with their word.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e"
_TOKEN = re.compile(
    rf"v?\d+(?:[.:,-]\d+)+|[{UNSPACED_SCRIPTS}]|(?:(?![{UNSPACED_SCRIPTS}])[\w{_MARKS}])+|\s+|.",
    re.DOTALL,
)
# Past this many token pairs, frequent tokens no longer anchor a match, which keeps it quick.
_THOROUGH_PAIRS = 250_000


class Piece(NamedTuple):
    old: str
    new: str

    @property
    def changed(self) -> bool:
        return self.old != self.new


def compare(old: str, new: str) -> list[Piece]:
    """Pieces whose `old` sides spell the old text, and whose `new` sides the new one."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    matcher = SequenceMatcher(
        str.isspace, before, after, autojunk=len(before) * len(after) > _THOROUGH_PAIRS
    )
    pieces: list[Piece] = []
    for _, i, j, k, m in matcher.get_opcodes():
        piece = Piece("".join(before[i:j]), "".join(after[k:m]))
        # A lone space between two changes reads better as part of one change.
        if piece.changed and len(pieces) > 1 and pieces[-1].old == pieces[-1].new == " ":
            pieces.pop()
            earlier = pieces.pop()
            piece = Piece(f"{earlier.old} {piece.old}", f"{earlier.new} {piece.new}")
        pieces.append(piece)
    return pieces


def contradicted(old: str, new: str) -> str:
    """What the new statement contradicts in the old, for an author who did not say."""
    removed = [piece.old.strip() for piece in compare(old, new) if piece.changed]
    if not removed:
        return "its details, not its words"
    summary = ", ".join(f"“{words}”" for words in removed if words) or "it was incomplete"
    return summary if len(summary) <= 200 else "most of the statement"
