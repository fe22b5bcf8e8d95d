"""How one statement differs from another, word by word."""

import re
from collections.abc import Iterator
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
SUMMARY_LENGTH = 200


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
    pieces = (piece for piece in _pieces(old, new) if any(piece))
    return [
        Piece(*map("".join, zip(*alike, strict=True)))
        for _, alike in groupby(pieces, lambda piece: piece.changed)
    ]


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
    removed = [piece.old.strip() for piece in compare(old, new) if piece.changed]
    if not removed:
        return "its details, not its words"
    summary = ", ".join(f"“{words}”" for words in removed if words) or "it was incomplete"
    return summary if len(summary) <= SUMMARY_LENGTH else "most of the statement"


def _pieces(old: str, new: str) -> Iterator[Piece]:
    before, after = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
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
