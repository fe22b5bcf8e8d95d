"""Word search, in two passes.

The first gives every document points for the words of the question that it holds, which settles
what matches and how many do. The second orders the leaders by BM25 and by word order.
"""

import math
from collections.abc import Collection, Iterator
from functools import reduce
from itertools import pairwise
from operator import and_

from memory.search.bitsets import Tally
from memory.search.index import Terms, terms_at
from memory.search.language import is_stop
from memory.search.postings import Postings
from memory.search.question import Question, read_question
from memory.search.shelves import ENTRIES, Found, Hit, Shelf, number_in
from memory.search.words import terms_in

# Points for the rarest word of a question. More would be finer, and slower to add up.
TOP_POINTS = 15
# The share of the best document's points that a match needs. A retired match is reported as a
# substitution, so it needs more.
CUT_OFF = {Shelf.CURRENT: 0.4, Shelf.RETIRED: 0.65, Shelf.PENDING: 0.4}
FIRST_ROUND = 48

SATURATION = 1.2  # BM25's k1
LENGTH_EFFECT = 0.5  # BM25's b
USUAL_LENGTH = 25
LABEL_WEIGHT = 1.5
CONTEXT_WEIGHT = 0.7
PAIR_WEIGHT = 0.25
OPENING_WEIGHT = 0.25


def find(project_id: int, query: str, *, limit: int, shelves: Collection[Shelf] = ENTRIES) -> Found:
    """The best matches, in an order that a larger `limit` only extends, and how many there are."""
    return answer(read_question(project_id, query, shelves), limit, shelves)


def answer(question: Question, limit: int, shelves: Collection[Shelf]) -> Found:
    postings = question.postings
    tally = tally_of([(clause.holders, clause.weight) for clause in question.clauses])
    best = tally.highest(postings.searched)
    if not best:
        return Found([], 0)
    matches = 0
    for shelf in shelves:
        matches |= tally.at_least(math.ceil(best * CUT_OFF[shelf]), postings[shelf.term])
    total = matches.bit_count()
    score = Scorer(question)
    hits: list[Hit] = []
    for positions in _rounds(tally, matches, min(limit, total)):
        documents = terms_at(postings.project_id, list(map(postings.slot_at, positions)))
        ceiling = hits[-1].score if hits else math.inf
        ranked = sorted(((score(d), -d.shelf, d.slot) for d in documents), reverse=True)
        hits += [
            Hit(number_in(slot), Shelf(-shelf), min(value, ceiling))
            for value, shelf, slot in ranked
        ]
    return Found(hits[:limit], total)


def containing(
    project_id: int, phrase: str, *, limit: int, shelves: Collection[Shelf] = (Shelf.CURRENT,)
) -> list[Hit]:
    """Documents that hold every word of a phrase. The caller checks the exact text."""
    terms = set(terms_in(phrase))
    if not terms:
        return []
    postings = Postings(project_id, shelves, terms)
    holders = reduce(and_, (postings[term] for term in terms), postings.searched)
    return postings.hits(holders, 1.0, limit)


def tally_of(weighted: list[tuple[int, float]]) -> Tally:
    tally = Tally()
    heaviest = max((weight for _, weight in weighted), default=0)
    for holders, weight in weighted:
        tally.add(holders, max(1, round(TOP_POINTS * weight / heaviest)))
    return tally


def _rounds(tally: Tally, matches: int, wanted: int) -> Iterator[set[int]]:
    """The leaders, in groups that do not depend on how many are wanted, so that pages agree."""
    seen: set[int] = set()
    size = FIRST_ROUND
    while len(seen) < wanted:
        leaders = set(tally.best(size, matches))
        yield leaders - seen
        seen, size = leaders, size * 3


class Scorer:
    """BM25 over a document's fields, and a little more for words in the question's own order."""

    def __init__(self, question: Question) -> None:
        self.clauses = [([f" {t} " for t in c.terms], c.weight) for c in question.clauses]
        weights = {term: clause.weight for clause in question.clauses for term in clause.terms}
        terms = [part for word in question.words for part in word.parts]
        self.pairs = {
            f" {first}  {second} ": PAIR_WEIGHT
            * (weights.get(first, 0) + weights.get(second, 0))
            / 2
            for first, second in pairwise(terms)
            if not (is_stop(first) and is_stop(second))
        }
        self.opening = "".join(f" {term} " for term in terms)

    def __call__(self, document: Terms) -> float:
        _, _, words, spellings, labels, context = document
        length = words.count(" ") / 2
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * length / USUAL_LENGTH)
        score = 0.0
        for terms, weight in self.clauses:
            count = 0.0
            for term in terms:
                count += words.count(term) or term in spellings
                count += LABEL_WEIGHT * (term in labels) + CONTEXT_WEIGHT * (term in context)
            score += weight * count * (SATURATION + 1) / (count + damping)
        for pair, weight in self.pairs.items():
            if pair in words or pair in labels:
                score += weight
        # "PEP 241" asks for the statement that begins so, not for those that mention it.
        return score * (1 + OPENING_WEIGHT) if words.startswith(self.opening) else score
