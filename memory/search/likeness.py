"""Statements that say nearly the same as a given one."""

import math
from collections.abc import Collection

from memory.search.bitsets import Tally
from memory.search.index import terms_at
from memory.search.meaning.vectors import probe_for
from memory.search.postings import Postings
from memory.search.question import MOST_CLAUSES, informative, rarity
from memory.search.shelves import Hit, Shelf, number_in
from memory.text.words import terms_in

# Candidates are those that share most of this many of the rarest words.
TELLTALE_WORDS = 10
CANDIDATES = 100
LEAST_LIKENESS = 0.5
LEAST_CLOSENESS = 0.65


def similar(
    project_id: int, text: str, *, limit: int, shelves: Collection[Shelf] = tuple(Shelf)
) -> list[Hit]:
    """The most alike first. The score runs up to 1, for the same words."""
    terms = informative(terms_in(text))
    asked = terms[:MOST_CLAUSES]
    postings = Postings(project_id, shelves, asked)
    sets = [postings[term] for term in postings.rarest(asked, TELLTALE_WORDS)]
    tally = Tally.of([(bits, rarity(bits.bit_count(), postings.size)) for bits in sets])
    leaders = tally.best(max(limit, CANDIDATES), tally.at_least(1, postings.searched))
    close = _close_in_meaning(project_id, text, shelves) if terms else {}
    hits = []
    for document in terms_at(project_id, [*close.keys() | map(postings.slot_at, leaders)]):
        likeness = _likeness(terms, informative(document.words.split()))
        score = max(likeness, close.get(document.slot, 0))
        if score >= LEAST_LIKENESS and document.shelf in shelves:
            hits.append(Hit(number_in(document.slot), Shelf(document.shelf), score))
    return sorted(hits, key=lambda hit: (-hit.score, hit.shelf, -hit.number))[:limit]


def _likeness(ours: list[str], theirs: list[str]) -> float:
    """Rare words get no extra weight here: they are often the very thing being corrected."""
    shared = len(set(ours).intersection(theirs))
    return shared / math.sqrt(len(ours) * len(theirs)) if shared else 0


def _close_in_meaning(project_id: int, text: str, shelves: Collection[Shelf]) -> dict[int, float]:
    probe = probe_for(project_id, text)
    nearest = probe.nearest(shelves) if probe else {}
    return {slot: min(1, cosine) for slot, cosine in nearest.items() if cosine >= LEAST_CLOSENESS}
