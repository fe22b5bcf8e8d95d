"""How well one document's words answer a question."""

from itertools import pairwise

from memory.search.index import Terms
from memory.search.question import ParsedQuestion
from memory.text.language import is_stop

SATURATION = 1.2  # BM25's k1
LENGTH_EFFECT = 0.5  # BM25's b
USUAL_LENGTH = 25
LABEL_WEIGHT = 1.5
CONTEXT_WEIGHT = 0.7
PAIR_WEIGHT = 0.25
OPENING_WEIGHT = 0.25


class Scorer:
    """BM25 over a document's fields, and a little more for words in the question's own order.

    A document of the usual length that has each of the words once scores about 1.
    """

    def __init__(self, question: ParsedQuestion) -> None:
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
        self.whole_weight = question.weight or 1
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
        score /= self.whole_weight
        # "PEP 241" asks for the statement that begins so, not for those that mention it.
        return score * (1 + OPENING_WEIGHT) if words.startswith(self.opening) else score
