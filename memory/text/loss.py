"""No silent loss: the particulars that an old statement has and a new one lacks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory.text.particulars import Sort, Term, noun_of, terms


class _Said(NamedTuple):
    """A term, and for a bare number the noun that it belongs to."""

    term: Term
    text: str
    noun: str
    # The noun stands before it, as in "Node 20", and so is no mere thing counted.
    is_named: bool

    @property
    def number(self) -> str:
        """So that "5 days" keeps a bare "5" too."""
        return self.term.key.partition(" ")[0]


def losses(olds: Iterable[str], new: str) -> list[str]:
    """Numbers, versions, dates, names, identifiers and negations that `new` drops."""
    had = [said for old in dict.fromkeys(olds) for said in _read(old)]
    has = list(_read(new))
    lost = [*_missing(had, has), *_missing_negations(had, has)]
    return list(dict.fromkeys(said.text for said in lost))


def _read(text: str) -> Iterator[_Said]:
    for term in terms(text):
        before, after = noun_of(term, text)
        noun = next((word.key for word in terms(before + after)), term.key.partition(" ")[2])
        is_named = before[:1].isupper() and term.start > 0
        yield _Said(term, before + term.text if is_named else term.text, noun, is_named)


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
