"""Search, in two passes.

The first gives every document points for the words of the question that it holds, which settles
what matches and how many do. The second puts the leaders in order. Where search by meaning is on,
the documents nearest in meaning join the first group of leaders.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import chain
from operator import and_

from memory.search.bitsets import Tally, members, without
from memory.search.index import terms_at
from memory.search.meaning.vectors import Probe, probe_for
from memory.search.postings import Postings
from memory.search.question import read_question
from memory.search.references import entry_numbers
from memory.search.scoring import Scorer
from memory.search.shelves import ENTRIES, Hit, Hits, Shelf, number_in
from memory.text.words import terms_in

FIRST_ROUND = 48

# What a match needs, as a share of the best document's points or closeness. A retired match is
# reported as a substitution, so it needs more.
LEAST_POINTS = {Shelf.CURRENT: 0.4, Shelf.RETIRED: 0.65, Shelf.PENDING: 0.4}
LEAST_SHARE_OF_CLOSENESS = {Shelf.CURRENT: 0.7, Shelf.RETIRED: 0.9, Shelf.PENDING: 0.7}
# Below these cosines, the nearest document is merely the least unrelated.
LEAST_CLOSENESS = {Shelf.CURRENT: 0.3, Shelf.RETIRED: 0.5, Shelf.PENDING: 0.3}
# What all of a question's words are worth, beside a cosine of 1.
WORDS_BESIDE_MEANING = 0.5
# The score of an entry that is asked for by its number, which no words reach.
NUMBERED = 10.0


def find(
    project_id: int,
    query: str,
    *,
    limit: int,
    shelves: Collection[Shelf] = ENTRIES,
    among: Collection[int] | None = None,
) -> Hits:
    """The best matches, in an order that a larger `limit` only extends, and how many there are."""
    question = read_question(project_id, query, shelves)
    postings = question.postings
    if among is not None:
        postings.searched &= postings.set_of(among)
    tally = Tally.of([(clause.holders, clause.weight) for clause in question.clauses])
    probe = probe_for(project_id, query) if question.words else None
    by_number = postings.set_of(entry_numbers(query)) & postings.searched
    by_words = without(_matches_by_words(tally, postings, shelves), by_number)
    by_meaning = without(_matches_by_meaning(probe, postings, shelves), by_number) if probe else 0
    total = (by_number | by_words | by_meaning).bit_count()

    by_its_words = Scorer(question)
    hits = postings.hits(by_number, NUMBERED, limit) if by_number else []
    for positions in _rounds(tally, by_words, by_meaning, min(limit, total) - len(hits)):
        slots = list(map(postings.slot_at, positions))
        closeness = probe.closeness(slots) if probe else {}
        ranked = []
        for document in terms_at(project_id, slots):
            score = by_its_words(document)
            if probe:
                score = WORDS_BESIDE_MEANING * score + _or_guess(closeness, document.slot, score)
            ranked.append((score, -document.shelf, document.slot))
        ceiling = hits[-1].score if hits else math.inf
        for score, shelf, slot in sorted(ranked, reverse=True):
            hits.append(Hit(number_in(slot), Shelf(-shelf), min(score, ceiling)))
    return Hits(hits[:limit], total, tuple(question.guessed_at) if by_words else ())


def containing(project_id: int, values: Sequence[Sequence[str]], *, limit: int) -> set[int]:
    """Current entries with every word of one of a value's spellings, up to `limit` for each value.

    The caller checks the exact text.
    """
    wanted = [list(filter(None, map(terms_in, spellings))) for spellings in values]
    if not any(wanted):
        return set()
    postings = Postings(project_id, [Shelf.CURRENT], chain.from_iterable(chain(*wanted)))
    found: set[int] = set()
    for spellings in wanted:
        holders = 0
        for terms in spellings:
            holders |= reduce(and_, (postings[term] for term in terms), postings.searched)
        found.update(hit.number for hit in postings.hits(holders, 1.0, limit))
    return found


def _matches_by_words(tally: Tally, postings: Postings, shelves: Collection[Shelf]) -> int:
    matches = 0
    if best := tally.highest(postings.searched):
        for shelf in shelves:
            matches |= tally.at_least(math.ceil(best * LEAST_POINTS[shelf]), postings[shelf.term])
    return matches & postings.searched


def _matches_by_meaning(probe: Probe, postings: Postings, shelves: Collection[Shelf]) -> int:
    nearest = probe.nearest(shelves)
    best = max(nearest.values(), default=0)
    matches = 0
    for shelf in shelves:
        least = max(LEAST_CLOSENESS[shelf], best * LEAST_SHARE_OF_CLOSENESS[shelf])
        close = postings.set_of(slot for slot, closeness in nearest.items() if closeness >= least)
        matches |= close & postings[shelf.term]
    return matches & postings.searched


def _or_guess(closeness: dict[int, float], slot: int, by_words: float) -> float:
    """A new entry has no vector yet, and must not sink below the others for that."""
    return closeness.get(slot, min(1, 0.2 + 0.6 * by_words))


def _rounds(tally: Tally, by_words: int, by_meaning: int, wanted: int) -> Iterator[set[int]]:
    """The leaders, in groups that do not depend on how many are wanted, so that pages agree."""
    seen: set[int] = set()
    size = FIRST_ROUND
    while len(seen) < wanted:
        leaders = {*tally.best(size, by_words), *members(by_meaning)}
        yield leaders - seen
        seen, size = leaders, size * 3
