"""The retired entries that a sentence could be repeating."""

import math
from collections.abc import Sequence

from memory.search.bitsets import Tally
from memory.search.postings import Postings
from memory.search.question import informative, rarity
from memory.search.shelves import Shelf, number_in
from memory.search.sql import run
from memory.text.vocabulary import NUMBERS
from memory.text.words import term_for, words_in

# Each term's postings are held as a set of the whole project, so only so many at a time.
SENTENCES_AT_ONCE = 50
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
    found = []
    for start in range(0, len(sentences), SENTENCES_AT_ONCE):
        asked = list(map(_terms, sentences[start : start + SENTENCES_AT_ONCE]))
        postings = Postings(project_id, [Shelf.RETIRED], set().union(*asked))
        holders = {term: postings[term] & postings.searched for term in set().union(*asked)}
        size = postings.searched.bit_count()
        weights = {term: rarity(bits.bit_count(), size) for term, bits in holders.items() if bits}
        for terms in asked:
            tally = Tally.of([(holders[term], weights[term]) for term in terms if term in weights])
            least = math.ceil(tally.highest(postings.searched) * LEAST_POINTS)
            best = tally.best(limit, tally.at_least(least, postings.searched)) if least else []
            found.append(sorted((number_in(postings.slot_at(at)) for at in best), reverse=True))
    return found


def _terms(sentence: str) -> set[str]:
    written = (term for word in words_in(sentence) for term in (*word.parts, word.whole) if term)
    terms = informative(written)
    return {*terms, *(_OTHER_SPELLING[term] for term in terms if term in _OTHER_SPELLING)}
