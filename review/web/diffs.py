"""What changed in a text, as HTML. Markdown stays as written, since every character counts here."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from django.utils.safestring import SafeString

from memory.text.diff import Piece, is_rewrite, word_diff
from review.web.markup import as_text, visible

# Up to this length, a text is taken in at a glance even if all of it is struck out.
SHORT = 60
# A cut-off row keeps this many characters on each side of a change.
NEAR = 50

_CODE = re.compile(r"(?<![`~])(`++|~~~++).+?(?<![`~])\1(?![`~])", re.DOTALL)


class _Side:
    """One of the two texts, written out from its start a stretch at a time."""

    def __init__(self, text: str) -> None:
        self.characters = enumerate(text)
        self.code = {place for span in _CODE.finditer(text) for place in range(*span.span())}

    def take(self, length: int) -> str:
        html = ""
        stretch = islice(self.characters, length)
        for is_code, run in groupby(stretch, lambda each: each[0] in self.code):
            words = visible("".join(character for _, character in run))
            html += f'<code class="raw">{words}</code>' if is_code else words
        return html


def verbatim(text: str) -> SafeString:
    """A text that is yet to be accepted: every character, with code in a fixed font."""
    return as_text([_whole(text)])


def diff(old: str, new: str, side: str = "both") -> SafeString:
    """`old` with its deletions, `new` with its insertions, or `both` in one line."""
    pieces = word_diff(old, new)
    if max(len(old), len(new)) > SHORT and is_rewrite(pieces):
        return as_text(_changed(_whole(old), _whole(new), side, ' class="whole"'))
    return as_text(_word_by_word(pieces, _Side(old), _Side(new), side))


def struck(text: str, names: Iterable[str]) -> SafeString:
    """A text with these names struck out. Like a diff, a cut-off row of it still reaches them."""
    pattern = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    parts = re.split(f"({pattern})", text) if pattern else [text]
    pieces = [Piece(part, "" if at % 2 else part) for at, part in enumerate(parts)]
    return as_text(_word_by_word(pieces, _Side(text), _Side(text), "old"))


def _word_by_word(pieces: list[Piece], old: _Side, new: _Side, side: str) -> Iterator[str]:
    shown, other = (old, new) if side == "old" else (new, old)
    for piece in pieces:
        if piece.changed:
            yield from _changed(old.take(len(piece.old)), new.take(len(piece.new)), side)
            continue
        other.take(length := len(piece.old))
        if length > 3 * NEAR and len(pieces) > 1:
            start, end = piece.old.find(" ", NEAR), piece.old.rfind(" ", 0, -NEAR)
            if 0 < start < end:
                yield shown.take(start)
                yield f'<span class="far"><span>{shown.take(end - start)}</span></span>'
                length -= end
        yield shown.take(length)


def _changed(removed: str, added: str, side: str, attributes: str = "") -> Iterator[str]:
    if removed and side != "new":
        yield f"<del{attributes}>{removed}</del>"
    if added and side != "old":
        yield f"<ins{attributes}>{added}</ins>"


def _whole(text: str) -> str:
    return _Side(text).take(len(text))
