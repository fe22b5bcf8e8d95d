"""No silent loss: the particulars that an old statement has and a new one lacks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from memory.text.diff import Piece, compare
from memory.text.particulars import HAN_NUMERAL, LETTER, Sort, Term, terms
from memory.text.sameness import UNSPACED_SCRIPTS
from memory.text.vocabulary import FUNCTION_WORDS

_LABEL = re.compile(rf"({LETTER}+)(?:[:= ]{{1,3}}| (?:is|are|of|to) )$")
_COUNTED = re.compile(rf" ({LETTER}+)|[{UNSPACED_SCRIPTS}]{{1,2}}")


class Value(NamedTuple):
    """Something that a replacement removes, and what stands in its place, if anything."""

    old: str
    new: str

    @property
    def pattern(self) -> str:
        """Finds it whole: "24 hours" is not in "124 hours", nor "五日" in "十五日"."""
        before = rf"(?<!{LETTER})(?<!\d[.,:])" if re.match(LETTER, self.old[0]) else ""
        if re.match(HAN_NUMERAL, self.old):
            before = f"(?<!{HAN_NUMERAL})"
        after = rf"(?!{LETTER}|[.,:]\d)" if re.match(LETTER, self.old[-1]) else ""
        return before + re.escape(self.old) + after

    def appears_in(self, text: str) -> bool:
        return re.search(self.pattern, text, re.IGNORECASE) is not None


def losses(olds: Iterable[str], new: str) -> list[str]:
    """Numbers, versions, dates, names, identifiers and negations that `new` drops."""
    had = [term for old in dict.fromkeys(olds) for term in terms(old)]
    has = list(terms(new))
    lost = [*_missing(had, has), *_missing_negations(had, has)]
    return list(dict.fromkeys(term.text for term in lost))


def removed_values(old: str, new: str) -> list[Value]:
    """The values that a replacement removes, in the form in which other entries would say them."""
    had, has = list(terms(old)), list(terms(new))
    lost = [term for term in _missing(had, has) if term.sort is Sort.VALUE]
    gained = [term for term in _missing(has, had) if term.sort is Sort.VALUE]
    pieces = compare(old, new)
    if not lost:
        return _swapped_word(pieces)
    gone, come = (
        _by_piece(lost, (p.old for p in pieces)),
        _by_piece(gained, (p.new for p in pieces)),
    )
    values = []
    for term in lost:
        # Where one value took the place of one other, that is the rewrite to suggest.
        places = [place for place, there in gone.items() if term in there]
        rivals = {other for place in places for other in gone[place]}
        successors = {other.text for place in places for other in come.get(place, ())}
        successor = successors.pop() if len(rivals) == len(successors) == 1 else ""
        if term.start == 0 and term.text.isalpha() and not successor:
            continue  # What a statement is about is not a value that it gives.
        before, after = _surroundings(term, old)
        values.append(Value(before + term.text + after, successor and before + successor + after))
    return values


def _missing(had: list[Term], has: list[Term]) -> Iterator[Term]:
    # "5 days" keeps a bare "5" too.
    seen = {key for term in has for key in (term.key, term.key.partition(" ")[0])}
    for term in had:
        if term.sort in (Sort.VALUE, Sort.QUALIFIER) and term.key not in seen:
            seen.add(term.key)
            yield term


def _missing_negations(had: list[Term], has: list[Term]) -> list[Term]:
    """These are counted, as each one turns its own clause round."""
    before = [term for term in had if term.sort is Sort.NEGATION]
    after = [term.text.lower() for term in has if term.sort is Sort.NEGATION]
    return sorted(before, key=lambda term: term.text.lower() not in after)[len(after) :]


def _by_piece(found: list[Term], texts: Iterable[str]) -> dict[int, list[Term]]:
    """For each piece of a comparison, by its place: those of the terms that reach into it."""
    ends = list(accumulate(map(len, texts)))
    within: dict[int, list[Term]] = {}
    for term in found:
        for place in range(bisect_right(ends, term.start), bisect_left(ends, term.end) + 1):
            within.setdefault(place, []).append(term)
    return within


def _surroundings(term: Term, text: str) -> tuple[str, str]:
    """A bare number is everywhere, so it takes a neighbour along: "retry: 2", "4 workers"."""
    if not term.text.isdecimal():
        return "", ""
    label = _LABEL.search(text[max(0, term.start - 40) : term.start])
    counted = _COUNTED.match(text, term.end)
    before = label[0] if label and label[1].lower() not in FUNCTION_WORDS else ""
    after = counted[0] if counted and (counted[1] or "").lower() not in FUNCTION_WORDS else ""
    is_named = before[:1].isupper() or before.rstrip().endswith((":", "="))
    return (before, "") if is_named or not after else ("", after)


def _swapped_word(pieces: list[Piece]) -> list[Value]:
    """A correction of a single word is about that word, whatever it is: blue became green."""
    changes = [piece for piece in pieces if piece.changed]
    if len(changes) == 1 and all(word.isalpha() and len(word) > 1 for word in changes[0]):
        old, new = changes[0]
        is_plain = all(term.sort is Sort.PLAIN for term in terms(old))
        if is_plain and old.lower() not in (*FUNCTION_WORDS, new.lower()):
            return [Value(old, new)]
    return []
