"""Which record of the previous import has become which record of this one."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from memory.formats.markdown import UNSPACED

# Likeness out of 100. Less is asked of a record that has stayed where it was.
ALIKE_NEARBY = 60
ALIKE_ANYWHERE = 80
# So many records in a row may be rewritten outright and still be known by their place.
REWRITTEN_RUN = 3
# These bound the work for each record, which keeps the whole near-linear.
NEIGHBOURS = 5
RAREST_WORDS = 3
COMMON_WORD = 20

_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|\w+")
_SPACE_BY_UNSPACED = re.compile(rf" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) ")


@dataclass(frozen=True, slots=True)
class Comparable:
    """A record as matching sees it. `wording` and `context` are only compared for equality."""

    wording: Hashable
    context: Hashable = ""
    text: str = ""
    key: str = ""


def wording(statement: str) -> str:
    """The statement without what wrapping changes. In code, the layout is part of the meaning."""
    text = unicodedata.normalize("NFC", statement)
    if "```" in text or "~~~" in text:
        return "\n".join(line.rstrip() for line in text.strip().split("\n") if line.strip())
    text = " ".join(text.split())
    return text if text.isascii() else _SPACE_BY_UNSPACED.sub("", text)


def are_alike(old: str, new: str) -> bool:
    """Whether the one could be an edit of the other, going by their words alone."""
    return fuzz.ratio(old, new) >= ALIKE_NEARBY


def match(old: Sequence[Comparable], new: Sequence[Comparable]) -> dict[int, int]:
    """Maps positions in `new` to positions in `old`. What is left over is new, or removed."""
    pairs = _Pairs(old, new)
    pairs.join_equal(lambda line: line.key or None)
    pairs.join_equal(lambda line: (line.wording, line.context))
    pairs.join_equal(lambda line: line.wording)
    pairs.join_alike()
    pairs.join_by_place()
    return pairs.old_of


class _Pairs:
    def __init__(self, old: Sequence[Comparable], new: Sequence[Comparable]) -> None:
        self.old, self.new = old, new
        self.old_of: dict[int, int] = {}
        self.taken: set[int] = set()

    def join(self, before: int, after: int) -> None:
        self.old_of[after] = before
        self.taken.add(before)

    def free_old(self, among: range | None = None) -> list[int]:
        among = range(len(self.old)) if among is None else among
        return [position for position in among if position not in self.taken]

    def free_new(self, among: range | None = None) -> list[int]:
        among = range(len(self.new)) if among is None else among
        return [position for position in among if position not in self.old_of]

    def join_equal(self, identity: Callable[[Comparable], Hashable]) -> None:
        waiting = defaultdict(list)
        for before in reversed(self.free_old()):
            if (value := identity(self.old[before])) is not None:
                waiting[value].append(before)
        for after in self.free_new():
            if queue := waiting.get(identity(self.new[after])):
                self.join(queue.pop(), after)

    def join_alike(self) -> None:
        nearby = set(self._nearby())
        scored = []
        for before, after in nearby.union(self._sharing_rare_words()):
            old, new = self.old[before], self.new[after]
            if old.key and new.key:
                continue
            stayed = (before, after) in nearby
            same_context = old.context == new.context
            least = ALIKE_NEARBY if stayed else ALIKE_ANYWHERE
            if score := fuzz.ratio(old.text, new.text, score_cutoff=least):
                scored.append((-(score + 10 * stayed + 5 * same_context), before, after))
        for _, before, after in sorted(scored):
            if before not in self.taken and after not in self.old_of:
                self.join(before, after)

    def join_by_place(self) -> None:
        if not self.old_of:
            return
        # A heading that was renamed for its other rules was renamed for these too.
        renamed = {(self.old[b].context, self.new[a].context) for a, b in self.old_of.items()}
        for befores, afters in list(self._gaps()):
            if len(befores) != len(afters) or len(befores) > REWRITTEN_RUN:
                continue
            for before, after in zip(befores, afters, strict=True):
                old, new = self.old[before], self.new[after]
                same_section = old.context == new.context or (old.context, new.context) in renamed
                if same_section and not (old.key and new.key):
                    self.join(before, after)

    def _gaps(self) -> Iterator[tuple[list[int], list[int]]]:
        """The unmatched records of each side between two neighbours that kept their order."""
        last_before = last_after = -1
        for before, after in [*_in_order(self.old_of), (len(self.old), len(self.new))]:
            if before - last_before > 1 and after - last_after > 1:
                befores = self.free_old(range(last_before + 1, before))
                afters = self.free_new(range(last_after + 1, after))
                if befores and afters:
                    yield befores, afters
            last_before, last_after = before, after

    def _nearby(self) -> Iterator[tuple[int, int]]:
        for befores, afters in self._gaps():
            for offset, after in enumerate(afters):
                middle = offset * len(befores) // len(afters)
                for before in befores[max(0, middle - NEIGHBOURS) : middle + NEIGHBOURS + 1]:
                    yield before, after

    def _sharing_rare_words(self) -> Iterator[tuple[int, int]]:
        holders = defaultdict(list)
        for before in self.free_old():
            for word in _words(self.old[before]):
                holders[word].append(before)
        for after in self.free_new():
            known = (holders[word] for word in _words(self.new[after]) if word in holders)
            rarest = sorted(known, key=len)[:RAREST_WORDS]
            votes = Counter(b for group in rarest if len(group) <= COMMON_WORD for b in group)
            for before, _ in votes.most_common(NEIGHBOURS):
                yield before, after


def _words(line: Comparable) -> dict[str, None]:
    return dict.fromkeys(_WORD.findall(line.text.casefold()))


def _in_order(old_of: dict[int, int]) -> list[tuple[int, int]]:
    """The longest run of pairs that is in the same order on both sides."""
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for after in sorted(old_of):
        before = old_of[after]
        length = bisect_left(ends, before)
        previous[before] = ends[length - 1] if length else None
        ends[length : length + 1] = [before]
    new_of = {before: after for after, before in old_of.items()}
    run = []
    link = ends[-1] if ends else None
    while link is not None:
        run.append((link, new_of[link]))
        link = previous[link]
    return run[::-1]
