"""Reads a question as the things that it asks for, and weighs each by how rare it is."""

import math
import string
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from memory.search.postings import Postings
from memory.search.references import referred_to
from memory.search.shelves import Shelf
from memory.text.language import STOP_WORDS, is_stop, stem_all
from memory.text.words import Word, joined_term, term_for, words_in

MOST_CLAUSES = 48
MOST_GUESSED_AT = 3
LONGEST_GUESSED_AT = 24
SHORTEST_PART = 4
# Hebrew and Arabic leave their vowels out.
SHORTEST_PART_FROM_THE_RIGHT = 3
# Among shorter words, one letter's difference usually makes another word.
SHORTEST_TYPO = 5
GUESS_WEIGHT = 0.7
# Among three entries, a word that all of them hold is not yet known to be common.
IMAGINED_DOCUMENTS = 20


@dataclass(slots=True)
class Clause:
    """One thing asked for, which any of its terms satisfies."""

    terms: list[str]
    # The word as typed, where it could be misspelt or part of a longer one.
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
    # The words that stand for others, which they nearly spell, begin or end.
    guessed_at: list[str]


def read_question(project_id: int, text: str, shelves: Collection[Shelf]) -> ParsedQuestion:
    words = words_in(text)
    clauses = _clauses(text, words)
    postings = Postings(project_id, shelves, (term for c in clauses for term in c.terms))
    for clause in clauses:
        clause.terms = [term for term in clause.terms if term in postings]
    unknown = [clause for clause in clauses if not clause.terms]
    _guess_at(unknown, postings)
    for clause in clauses:
        clause.holders = postings.any_of(clause.terms)
        clause.weight *= rarity(clause.holders.bit_count(), postings.size)
    known = [clause for clause in clauses if clause.terms]
    weight = sum(clause.weight for clause in clauses)
    return ParsedQuestion(words, known, postings, weight, [c.typed for c in unknown if c.terms])


def rarity(holders: int, size: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (size + IMAGINED_DOCUMENTS - holders + 0.5) / (holders + 0.5))


def informative(terms: Iterable[str]) -> list[str]:
    """The distinct terms that are not stop words, or all of them if that leaves nothing."""
    distinct = list(dict.fromkeys(terms))
    return [term for term in distinct if not is_stop(term)] or distinct


def _clauses(text: str, words: list[Word]) -> list[Clause]:
    is_shouted = text.isupper() and len(words) > 2
    asked = informative(
        term
        for word in words
        for term in (*word.parts, word.whole, *(() if is_shouted else word.abbreviations))
        if term
    )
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
    for typed in text.split()[:MOST_CLAUSES]:
        # And every word of "jobs/scheduler.py" is by an entry that cites that file.
        for reference in referred_to(typed):
            also((t for word in words_in(typed) for t in (*word.parts, word.whole)), reference)
    return list(clauses.values())


def _guess_at(unknown: list[Clause], postings: Postings) -> None:
    """Let a word that the project never uses stand for those it nearly spells, begins or ends."""
    suspects = [c for c in unknown if _is_worth_a_guess(c.typed)]
    del suspects[MOST_GUESSED_AT:]
    if not suspects:
        return
    typos = {
        clause.typed: set(stem_all(_one_typo_from(clause.typed))) - STOP_WORDS
        for clause in suspects
        if len(clause.typed) >= SHORTEST_TYPO
    }
    stems = {c.typed: s for c in suspects if _is_worth_a_guess(s := term_for(c.typed))}
    longer = postings.longer_than({*stems.values(), *(c.typed for c in suspects)}) - STOP_WORDS
    postings.fetch(longer.union(*typos.values()))
    for clause in suspects:
        end = stems.get(clause.typed, clause.typed)
        guesses = {t for t in longer if t.startswith(clause.typed) or t.endswith(end)}
        guesses.update(typos.get(clause.typed, ()))
        clause.terms = sorted(term for term in guesses if term in postings)
        if clause.terms:
            clause.weight = GUESS_WEIGHT


def _is_worth_a_guess(word: str) -> bool:
    from_the_right = word and unicodedata.bidirectional(word[0]) in ("R", "AL")
    shortest = SHORTEST_PART_FROM_THE_RIGHT if from_the_right else SHORTEST_PART
    return shortest <= len(word) <= LONGEST_GUESSED_AT


def _one_typo_from(word: str) -> list[str]:
    """A letter dropped, added, changed or swapped with the next. The first is rarely the one."""
    letters = string.ascii_lowercase if word.isascii() else set(word)
    guesses = [word[1] + word[0] + word[2:]]
    for cut in range(1, len(word) + 1):
        start, end = word[:cut], word[cut:]
        guesses += [start + end[1:], start + end[1:2] + end[:1] + end[2:]]
        guesses += [start + letter + rest for letter in letters for rest in (end, end[1:])]
    return guesses
