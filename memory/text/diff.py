"""How one statement differs from another, word by word."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from memory.text.sameness import UNSPACED_SCRIPTS

# Accents, the vowels of Hebrew, Arabic, Indic scripts and Thai, and what restyles an emoji.
_MARKS = (
    "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0900-\u0963\u0981-\u0dff\u0e31-\u0e3a"
    "\u0e47-\u0e4e\u3099\u309a\ufe0f\u20e3\U0001f3fb-\U0001f3ff"
)
# Times, versions and decimals stay whole, and scripts without spaces go a character at a time.
# Nothing is cut that is drawn as one shape: a word of joined letters, a flag, a joined emoji.
_TOKEN = re.compile(
    r"v?\d+(?:[.:,-]\d+)+"
    rf"|(?:[^\W{UNSPACED_SCRIPTS}]|[{_MARKS}\u200c])+"
    rf"|[\U0001f1e6-\U0001f1ff]{{2}}|\S(?:[{_MARKS}]|\u200d\S)*"
)
# What a reader takes for one word: also a code span, an address, a path or a flag.
_WORD = re.compile(
    r"(?<!`)`[^`\n]+`(?!`)|https?://[^\s<>()]*[\w/]"
    rf"|(?<![\w-])-{{0,2}}[A-Za-z0-9_]++(?:[-./@'’]++[A-Za-z0-9_]++)+(?![^\W{UNSPACED_SCRIPTS}])"
    rf"|{_TOKEN.pattern}"
)
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
SUMMARY_LENGTH = 200
# Between two changes, so few letters are shared by chance: "the", "a", a bracket.
_BY_CHANCE = 3
_MANY_CHANGES = 4


class Piece(NamedTuple):
    old: str
    new: str

    @property
    def changed(self) -> bool:
        return self.old != self.new


class _Run(NamedTuple):
    """Tokens that both texts have: where they start in each, and how many there are."""

    old: int
    new: int
    length: int


def compare(old: str, new: str) -> list[Piece]:
    """Pieces whose `old` sides spell the old text, and whose `new` sides the new one."""
    return _joined(_pieces(old, new, _TOKEN))


def word_diff(old: str, new: str) -> list[Piece]:
    """As `compare`, but for reading: two texts are never aligned on a slash or a stray "the"."""
    changes: list[Piece] = []
    for piece in _joined(_pieces(old, new, _WORD)):
        if piece.changed and len(changes) > 1 and _is_chance(changes[-2], changes[-1], piece):
            piece = _spelled([changes.pop(-2), changes.pop(), piece])
        changes.append(piece)
    return _joined(part for piece in changes for part in _narrowed(piece))


def is_rewrite(pieces: list[Piece]) -> bool:
    """Whether so little is left of the old text that the two are better read one by one."""
    kept = sum(_letters(piece.old) for piece in pieces if not piece.changed)
    shorter, longer = sorted(map(_letters, _spelled(pieces)))
    changes = sum(piece.changed for piece in pieces)
    is_scattered = changes >= _MANY_CHANGES and 2 * kept <= longer
    return is_scattered or (changes > 0 and 3 * kept <= shorter)


def changed_lines(old: str, new: str) -> list[Piece]:
    """Each run of lines in which two documents differ."""
    before, after = old.splitlines(), new.splitlines()
    pieces, old_done, new_done = [], 0, 0
    for run in [*_shared(before, after), _Run(len(before), len(after), 0)]:
        pieces.append(
            Piece("\n".join(before[old_done : run.old]), "\n".join(after[new_done : run.new]))
        )
        old_done, new_done = run.old + run.length, run.new + run.length
    return [piece for piece in pieces if piece.old.split() != piece.new.split()]


def contradicted(old: str, new: str) -> str:
    """What the new statement contradicts in the old, for an author who did not say."""
    removed = [piece.old.strip() for piece in word_diff(old, new) if piece.changed]
    if not removed:
        return "its details, not its words"
    summary = ", ".join(f"“{words}”" for words in removed if words) or "it was incomplete"
    return summary if len(summary) <= SUMMARY_LENGTH else "most of the statement"


def _is_chance(before: Piece, shared: Piece, after: Piece) -> bool:
    size = _letters(shared.old)
    beside = min(max(map(_letters, change)) for change in (before, after))
    return size <= _BY_CHANCE and 2 * size <= beside


def _narrowed(piece: Piece) -> list[Piece]:
    """One name in the place of a like one: just the part of it that differs."""
    if piece.changed and all(map(_WORD.fullmatch, piece)):
        parts = compare(*piece)
        kept = sum(_letters(part.old) for part in parts if not part.changed)
        is_one_change = sum(part.changed for part in parts) == 1
        if is_one_change and 3 * kept >= min(map(_letters, piece)):
            return parts
    return [piece]


def _letters(text: str) -> int:
    """A character of a script without spaces says as much as several letters."""
    return sum(map(str.isalnum, text)) + 2 * len(_UNSPACED.findall(text))


def _spelled(pieces: Sequence[Piece]) -> Piece:
    return Piece("".join(piece.old for piece in pieces), "".join(piece.new for piece in pieces))


def _joined(pieces: Iterable[Piece]) -> list[Piece]:
    runs = groupby(filter(any, pieces), lambda piece: piece.changed)
    return [_spelled(list(alike)) for _, alike in runs]


def _pieces(old: str, new: str, unit: re.Pattern[str]) -> Iterator[Piece]:
    before, after = list(unit.finditer(old)), list(unit.finditer(new))
    old_done = new_done = 0
    for run in _shared([token[0] for token in before], [token[0] for token in after]):
        for step in range(run.length):
            was, now = before[run.old + step], after[run.new + step]
            yield from _between(old[old_done : was.start()], new[new_done : now.start()])
            yield Piece(was[0], now[0])
            old_done, new_done = was.end(), now.end()
    yield from _between(old[old_done:], new[new_done:])


def _between(old: str, new: str) -> Iterator[Piece]:
    """What lies between two shared tokens. Spacing that both sides have round it is no change."""
    start = _shared_space(old, new)
    old, new = old.removeprefix(start), new.removeprefix(start)
    end = _shared_space(old[::-1], new[::-1])[::-1]
    yield Piece(start, start)
    yield Piece(old.removesuffix(end), new.removesuffix(end))
    yield Piece(end, end)


def _shared_space(one: str, other: str) -> str:
    alike = takewhile(
        lambda pair: pair[0] == pair[1] and pair[0].isspace(), zip(one, other, strict=False)
    )
    return "".join(space for space, _ in alike)


def _shared(before: list[str], after: list[str]) -> list[_Run]:
    """The longest common subsequence: unlike difflib's matching, it has no slow inputs."""

    def fits(run: _Run, old: int, new: int) -> bool:
        tokens = before[run.old : run.old + run.length]
        return before[old : old + run.length] == tokens == after[new : new + run.length]

    runs: list[_Run] = []
    for block in LCSseq.editops(before, after).as_matching_blocks()[:-1]:
        run = _Run(block.a, block.b, block.size)
        # It takes a "the" from wherever it can. Join such a stray to a neighbour where it fits.
        while runs:
            last = runs[-1]
            if fits(last, run.old - last.length, run.new - last.length):
                run = _Run(run.old - last.length, run.new - last.length, last.length + run.length)
            elif fits(run, last.old + last.length, last.new + last.length):
                run = last._replace(length=last.length + run.length)
            else:
                break
            runs.pop()
        runs.append(run)
    return runs
