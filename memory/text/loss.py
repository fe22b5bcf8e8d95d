"""No silent loss: the particulars that an old statement has and a new one lacks."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory.text.particulars import Sort, Term, noun_of, terms

# Terms are cut at punctuation, but nobody knows an address by its "https".
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_ADDRESS = re.compile(r"(https?://[^\s<>()`]*[\w/])")
_UNBROKEN_CODE = re.compile(r"([^\s,;()\"']+)")
LONGEST_SPAN = 60


class _Said(NamedTuple):
    """A term, and for a bare number the noun that it belongs to."""

    term: Term
    text: str
    noun: str
    # The noun stands before it, as in "Node 20", and so is no mere thing counted.
    is_named: bool
    statement: str

    @property
    def number(self) -> str:
        """So that "5 days" keeps a bare "5" too."""
        return self.term.key.partition(" ")[0]


def losses(olds: Iterable[str], new: str) -> list[str]:
    """Numbers, versions, dates, names, identifiers and negations that `new` drops."""
    had = [said for old in dict.fromkeys(olds) for said in _read(old)]
    has = list(_read(new))
    lost = [*_missing(had, has), *_missing_negations(had, has)]
    keys = {said.term.key for said in lost}
    return list(dict.fromkeys(_whole(said, keys) for said in lost))


def _whole(said: _Said, lost: set[str]) -> str:
    """The address or path that a term is part of, or its code span if most of that is lost."""
    term = said.term
    if address := _around(term, _ADDRESS.finditer(said.statement)):
        return address[1]
    span = _around(term, _CODE_SPAN.finditer(said.statement))
    if not span:
        return said.text
    keys = {each.key for each in terms(span[1])}
    if len(span[1]) <= LONGEST_SPAN and 2 * len(keys & lost) > len(keys):
        return span[1].strip()
    word = _around(term, _UNBROKEN_CODE.finditer(said.statement, *span.span(1)))
    return word[1] if word and "/" in word[1] else said.text


def _around(term: Term, found: Iterable[re.Match[str]]) -> re.Match[str] | None:
    return next((each for each in found if each.start(1) <= term.start < each.end(1)), None)


def _read(text: str) -> Iterator[_Said]:
    for term in terms(text):
        before, after = noun_of(term, text)
        noun = next((word.key for word in terms(before + after)), term.key.partition(" ")[2])
        is_named = before[:1].isupper() and term.start > 0
        yield _Said(term, before + term.text if is_named else term.text, noun, is_named, text)


def _missing(had: list[_Said], has: list[_Said]) -> Iterator[_Said]:
    keys = {said.term.key for said in has}
    pairs = {(said.number, said.noun) for said in has}
    # A number that stands with one of its old nouns is spoken for, and keeps no other's.
    spoken_for = {(said.number, said.noun) for said in had if said.noun}
    free = [said for said in has if (said.number, said.noun) not in spoken_for]
    seen = set()
    for said in had:
        if said.term.sort not in (Sort.VALUE, Sort.QUALIFIER) or (said.term.key, said.noun) in seen:
            continue
        seen.add((said.term.key, said.noun))
        if " " in said.term.key:
            is_kept = said.term.key in keys
        else:
            is_kept = (said.number, said.noun) in pairs or any(
                other.number == said.number and not _are_apart(said, other) for other in free
            )
        if not is_kept:
            yield said


def _are_apart(old: _Said, new: _Said) -> bool:
    """Four workers may become four processes, but Node 20 does not become 20 minutes."""
    return bool(old.noun and new.noun) and (old.is_named or new.is_named)


def _missing_negations(had: list[_Said], has: list[_Said]) -> list[_Said]:
    """These are counted, as each one turns its own clause round."""
    before = [said for said in had if said.term.sort is Sort.NEGATION]
    after = [said.text.lower() for said in has if said.term.sort is Sort.NEGATION]
    return sorted(before, key=lambda said: said.text.lower() not in after)[len(after) :]
