"""Statements that say nearly the same as a given one."""

import math
from collections.abc import Collection

from memory.search.finding import tally_of
from memory.search.index import terms_at
from memory.search.postings import Postings
from memory.search.question import MOST_CLAUSES, rarity, telling
from memory.search.shelves import Hit, Shelf, number_in
from memory.search.words import terms_in

CANDIDATES = 100
LEAST_LIKENESS = 0.5


def similar(
    project_id: int, text: str, *, limit: int, shelves: Collection[Shelf] = tuple(Shelf)
) -> list[Hit]:
    """The most alike first. The score runs up to 1, for the same words."""
    terms = telling(terms_in(text))
    asked = terms[:MOST_CLAUSES]
    postings = Postings(project_id, shelves, asked)
    sets = [postings[term] for term in asked if term in postings]
    tally = tally_of([(bits, rarity(bits.bit_count(), postings.size)) for bits in sets])
    leaders = tally.best(max(limit, CANDIDATES), tally.at_least(1, postings.searched))
    hits = [
        Hit(number_in(document.slot), Shelf(document.shelf), likeness)
        for document in terms_at(project_id, list(map(postings.slot_at, leaders)))
        if (likeness := _likeness(terms, telling(document.words.split()))) >= LEAST_LIKENESS
    ]
    return sorted(hits, key=lambda hit: (-hit.score, hit.shelf, -hit.number))[:limit]


def _likeness(ours: list[str], theirs: list[str]) -> float:
    """Rare words get no extra weight here: they are often the very thing being corrected."""
    shared = len(set(ours).intersection(theirs))
    return shared / math.sqrt(len(ours) * len(theirs)) if shared else 0
