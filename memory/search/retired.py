"""The retired entries that a sentence could be repeating."""

import math
from collections.abc import Sequence
from functools import lru_cache

from memory.search.bitsets import Tally
from memory.search.postings import Postings
from memory.search.question import informative, rarity
from memory.search.shelves import Shelf, number_in
from memory.search.sql import run
from memory.text.vocabulary import NUMBERS
from memory.text.words import term_for, words_in

TERMS_KEPT = 256
# What a candidate needs, as a share of the best one's points.
LEAST_POINTS = 0.5

_OTHER_SPELLING = {
    term_for(one): term_for(other)
    for word, digits in NUMBERS.items()
    for one, other in [(word, digits), (digits, word)]
    if word != digits
}


def has_retired(project_id: int) -> bool:
    sql = "SELECT 1 FROM search_posting WHERE project_id = %(project)s AND term = %(term)s LIMIT 1"
    return bool(run(sql, {"project": project_id, "term": Shelf.RETIRED.term}))


def nearest_retired(project_id: int, sentences: Sequence[str], *, limit: int) -> list[list[int]]:
    """For each sentence, those that share most of its rarer words. The latest come first."""
    asked = list(map(_terms, sentences))
    postings = Postings(project_id, [Shelf.RETIRED], set().union(*asked))
    retired, size = postings.searched, postings.searched.bit_count()

    @lru_cache(TERMS_KEPT)
    def weighed(term: str) -> tuple[int, float]:
        holders = postings.unpacked(term) & retired
        return holders, rarity(holders.bit_count(), size)

    found = []
    for terms in asked:
        tally = Tally.of([term for term in map(weighed, terms) if term[0]])
        least = math.ceil(tally.highest(retired) * LEAST_POINTS)
        best = tally.best(limit, tally.at_least(least, retired)) if least else []
        found.append(sorted((number_in(postings.slot_at(at)) for at in best), reverse=True))
    return found


def _terms(sentence: str) -> set[str]:
    written = (term for word in words_in(sentence) for term in (*word.parts, word.whole) if term)
    terms = informative(written)
    return {*terms, *(_OTHER_SPELLING[term] for term in terms if term in _OTHER_SPELLING)}
