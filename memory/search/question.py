"""Reads a question as the things that it asks for, and weighs each by how rare it is."""

import math
import string
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from memory.search.postings import Postings
from memory.search.shelves import Shelf
from memory.text.language import STOP_WORDS, is_stop, stem_all
from memory.text.words import Word, joined_term, words_in

MOST_CLAUSES = 48
MOST_GUESSED_AT = 3
LONGEST_GUESSED_AT = 24
SHORTEST_PREFIX = 4
# Among shorter words, one letter's difference usually makes another word.
SHORTEST_TYPO = 5
GUESS_WEIGHT = 0.7
# Among three entries, a word that all of them hold is not yet known to be common.
IMAGINED_DOCUMENTS = 20


@dataclass(slots=True)
class Clause:
    """One thing asked for, which any of its terms satisfies."""

    terms: list[str]
    # The word as typed, where it could be misspelt or cut short.
    typed: str = ""
    weight: float = 1.0
    holders: int = field(default=0, repr=False)


@dataclass(slots=True)
class ParsedQuestion:
    words: list[Word]
    # Only those that something in the project satisfies.
    clauses: list[Clause]
    postings: Postings
    # Of all the clauses, so that matching the only known word of five is not a perfect score.
    weight: float


def read_question(project_id: int, text: str, shelves: Collection[Shelf]) -> ParsedQuestion:
    words = words_in(text)
    clauses = _clauses(words)
    postings = Postings(project_id, shelves, (term for c in clauses for term in c.terms))
    for clause in clauses:
        clause.terms = [term for term in clause.terms if term in postings]
    _guess_at([clause for clause in clauses if not clause.terms], postings)
    for clause in clauses:
        clause.holders = postings.any_of(clause.terms)
        clause.weight *= rarity(clause.holders.bit_count(), postings.size)
    known = [clause for clause in clauses if clause.terms]
    return ParsedQuestion(words, known, postings, sum(clause.weight for clause in clauses))


def rarity(holders: int, size: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (size + IMAGINED_DOCUMENTS - holders + 0.5) / (holders + 0.5))


def informative(terms: Iterable[str]) -> list[str]:
    """The distinct terms that are not stop words, or all of them if that leaves nothing."""
    distinct = list(dict.fromkeys(terms))
    return [term for term in distinct if not is_stop(term)] or distinct


def _clauses(words: list[Word]) -> list[Clause]:
    asked = informative(term for word in words for term in (*word.parts, word.whole) if term)
    clauses = {term: Clause([term]) for term in asked[:MOST_CLAUSES]}

    def also(parts: Iterable[str], term: str) -> None:
        for part in parts:
            if part in clauses and term not in clauses[part].terms and not is_stop(term):
                clauses[part].terms.append(term)

    for word in words:
        if word.whole:
            # "PostgreSQL" is fully satisfied by "postgresql".
            also(word.parts, word.whole)
        elif word.parts[0] in clauses and word.plain.isalpha() and len(word.parts) == 1:
            clauses[word.parts[0]].typed = word.plain
    for first, second in pairwise(words):
        # So is "sign up" by "signup". But "a long" is not by "along".
        if not is_stop(first.parts[-1]):
            also((*first.parts, *second.parts), joined_term([first.plain, second.plain]))
    return list(clauses.values())


def _guess_at(unknown: list[Clause], postings: Postings) -> None:
    """Let a word that the project never uses stand for those that it begins or nearly spells."""
    suspects = [c for c in unknown if SHORTEST_PREFIX <= len(c.typed) <= LONGEST_GUESSED_AT]
    del suspects[MOST_GUESSED_AT:]
    if not suspects:
        return
    typos = {
        clause.typed: set(stem_all(_one_typo_from(clause.typed))) - STOP_WORDS
        for clause in suspects
        if len(clause.typed) >= SHORTEST_TYPO
    }
    longer = postings.completions([clause.typed for clause in suspects]) - STOP_WORDS
    postings.fetch(longer.union(*typos.values()))
    for clause in suspects:
        guesses = {term for term in longer if term.startswith(clause.typed)}
        guesses.update(typos.get(clause.typed, ()))
        clause.terms = sorted(term for term in guesses if term in postings)
        if clause.terms:
            clause.weight = GUESS_WEIGHT


def _one_typo_from(word: str) -> list[str]:
    """A letter dropped, added, changed or swapped with the next. The first is rarely the one."""
    letters = string.ascii_lowercase if word.isascii() else set(word)
    guesses = [word[1] + word[0] + word[2:]]
    for cut in range(1, len(word) + 1):
        start, end = word[:cut], word[cut:]
        guesses += [start + end[1:], start + end[1:2] + end[:1] + end[2:]]
        guesses += [start + letter + rest for letter in letters for rest in (end, end[1:])]
    return guesses
