"""Cuts a text into sentences, and reads each as the words that carry its claim."""

import re
from collections.abc import Iterator, Set
from functools import cached_property
from typing import NamedTuple

from memory.text import vocabulary
from memory.text.language import is_stop
from memory.text.particulars import NEGATION, Sort, terms
from memory.text.sameness import UNSPACED_SCRIPTS
from memory.text.words import term_for, terms_in

# A line break inside a wrapped paragraph ends nothing. One before a bullet, a heading or a row
# does, and so does one between a short line and a capital.
_BREAK = re.compile(
    r"""(?<!^\d)(?<!^\d\d)(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\b(?:Mrs|e\.g|i\.e))[.!?]["”’)*_]{0,3}(?=\s)
      | [。！？]
      | \n(?=[^\S\n]*+(?:[\n|#>`]|[-*+•]\s|\d+[.)]\s))
      | (?<![^\n]{60})\n(?![^\S\n]*+[a-z\d])""",
    re.VERBOSE | re.MULTILINE,
)
_MARKUP = re.compile(r"[\s#>]*+(?:(?:[-*+•]|\d+[.)])\s++)?")
# What runs on for longer is no sentence, and is taken a stretch at a time, by lines if it has any.
_STRETCH = re.compile(
    r"\S.{0,600}(?<=\S)(?=[^\S\n]*+(?:\n|\Z))|\S.{0,600}(?<=\S)(?!\S)|\S{1,600}", re.DOTALL
)
_CLAUSE_BREAK = re.compile(
    r"[,;:]\s|[，；：—]|\s\(|(?<!\()\)|(?=\b(?:instead|rather)\s)"
    rf"|\b(?:{'|'.join(vocabulary.CONJUNCTIONS)})\s"
)
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_USED_TO = re.compile(r"(?<!\bis )(?<!\bare )(?<!\bbe )\bused to\b")
_ALIKE = {
    term_for(spelling): term_for(usual)
    for spelling, usual in (vocabulary.NUMBERS | vocabulary.UNITS).items()
    if spelling.isascii()
}
_DENIALS = vocabulary.NEGATIONS | vocabulary.REFUSALS
_EMPTY = frozenset(map(term_for, vocabulary.FILLERS | vocabulary.CONJUNCTIONS | _DENIALS))

Phrase = tuple[str, ...]


class Span(NamedTuple):
    start: int
    end: int


def spans(text: str) -> Iterator[Span]:
    """Where each sentence stands, without the bullet or the spacing round it."""
    start = 0
    for end in [*(found.end() for found in _BREAK.finditer(text)), len(text)]:
        if markup := _MARKUP.match(text, start, end):
            yield from (Span(*found.span()) for found in _STRETCH.finditer(text, markup.end(), end))
        start = end


def sentences(text: str) -> list["Sentence"]:
    return [Sentence(text[start:end]) for start, end in spans(text)]


class _Clause(NamedTuple):
    words: frozenset[str]
    denies: bool
    hindsight: frozenset[str]


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        # Every stem in order, with "five seconds" and "5s" made alike.
        self.stems = _stems(text)
        self.order = [stem for stem in self.stems if not (is_stop(stem) or stem in _EMPTY)]
        self.words = frozenset(self.order)
        self._spaced = f" {' '.join(self.stems)} "

    def says(self, phrase: Phrase) -> bool:
        return f" {' '.join(phrase)} " in self._spaced

    def denies(self, words: Set[str]) -> bool:
        """Whether the clause that has most of these words is negative."""
        return max(self._clauses, key=lambda clause: len(clause.words & words)).denies

    def hindsight(self, words: Set[str]) -> set[str]:
        """The words by which the clauses that have any of these speak of the past."""
        return {word for each in self._clauses if each.words & words for word in each.hindsight}

    @cached_property
    def values(self) -> dict[Phrase, str]:
        """Its numbers, names and identifiers, each with how it is written."""
        written = (term.text for term in terms(self.text) if term.sort is Sort.VALUE)
        return {phrase: text for text in written if (phrase := _stems(text))}

    @cached_property
    def _clauses(self) -> list[_Clause]:
        return list(map(_clause, _CLAUSE_BREAK.split(self.text.lower().replace("’", "'"))))


def _stems(text: str) -> Phrase:
    # In lower case, "TypeScript" is one word and not two. Without spaces, each character is one.
    spaced = _UNSPACED.sub(r" \g<0> ", text.lower())
    return tuple(_ALIKE.get(term, term) for term in terms_in(spaced))


def _clause(text: str) -> _Clause:
    plain = {word.strip('*_.!?"“”') for word in text.split()}
    denies = any(word in _DENIALS or word.endswith("n't") for word in plain)
    hindsight = vocabulary.HINDSIGHT.intersection(plain).union(_USED_TO.findall(text))
    return _Clause(frozenset(_stems(text)), denies or bool(NEGATION.search(text)), hindsight)
