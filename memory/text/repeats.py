"""Whether a sentence repeats a retired claim.

The claim is what a retired sentence says and its successor does not: a value, some words, a yes
or a no, or who does what to whom. A sentence repeats it when it takes the retired side of that
difference, in the present, and about the same thing. How much of the wording it shares settles
whether that is sure.
"""

import re
from collections import Counter
from collections.abc import Sequence, Set
from enum import IntEnum
from itertools import chain

from rapidfuzz.distance import LCSseq

from memory.text.particulars import is_code
from memory.text.sameness import same
from memory.text.sentences import Phrase, Sentence, sentences

# Shares of a claim's words.
SURE_WITH_A_VALUE = 0.4
SURE_WITHOUT_A_VALUE = 0.6
POSSIBLE_WITH_A_VALUE = 0.2
POSSIBLE_WITH_A_PLAIN_WORD = 0.4
POSSIBLE_WITHOUT_A_VALUE = 0.55
# Of a sentence's words, the share that must follow the claim's for it to be built the same way.
PARALLEL = 0.5
# Among several sentences, a shorter one ("See below.") claims nothing by itself.
FEWEST_WORDS = 3
# Of the values or words that went. With many, it was rewritten, and no one of them says much.
FEW, MANY = 2, 4

_IS_SMALL_NUMBER = re.compile(r"\d\d?").fullmatch
_PIVOTS = frozenset(Sentence("before after over than").stems)
_NOTHING = Sentence("")


class Verdict(IntEnum):
    NO = 0
    POSSIBLE = 1
    SURE = 2


class Retired:
    """A retired statement, beside what is said now in its place, if anything."""

    def __init__(self, statement: str, successors: Sequence[str] = ()) -> None:
        was = sentences(statement)
        self._now = [sentence for text in successors for sentence in sentences(text)]
        self._claims = [
            _Claim(old, max(self._now, key=lambda new: _shared(old, new), default=_NOTHING))
            for old in was
            if len(old.words) >= (FEWEST_WORDS if len(was) > 1 else 1) and not self._is_kept(old)
        ]

    def repeated_by(self, sentence: Sentence) -> Verdict:
        verdict = max((claim.verdict(sentence) for claim in self._claims), default=Verdict.NO)
        return Verdict.NO if verdict and self._is_kept(sentence) else verdict

    def _is_kept(self, sentence: Sentence) -> bool:
        return any(same(sentence.text, new.text) for new in self._now)


class _Claim:
    """One retired sentence, set against the nearest sentence of its successors."""

    def __init__(self, old: Sentence, new: Sentence) -> None:
        self.old, self.new = old, new
        self.gone, self.come = old.words - new.words, new.words - old.words
        kept = old.words & new.words
        self.is_withdrawn = not kept
        self.is_reversed = bool(kept) and old.denies(kept) != new.denies(kept)
        self.new_values = [value for value in new.values if not old.says(value)]
        self.values = [value for value in old.values if not new.says(value)]
        if self.is_withdrawn:
            # Nothing shows which of its names was the point, and which only the topic.
            self.values = [value for value in self.values if not old.values[value].isalpha()]
        elif not (self.values or self.is_reversed) and len(self.gone) <= FEW:
            # A correction of a word or two is about those words: "on disk", not "in memory".
            self.values = [(word,) for word in self.gone]

    def verdict(self, said: Sentence) -> Verdict:
        if not (shared := said.words & self.old.words):
            return Verdict.NO
        if same(said.text, self.old.text):
            return Verdict.SURE
        values = [value for value in self.values if said.says(value)]
        # The words that it shares with the claim, beside the value.
        around = (
            shared.intersection(Counter(said.order) - Counter(chain(*values))) if values else shared
        )
        is_sure = self._is_sure(said, values, around)
        if not (is_sure or self._is_possible(shared, values, around)):
            return Verdict.NO
        if not self._takes_the_old_side(said, values) or self._is_about_another_thing(said):
            return Verdict.NO
        focus = set(chain(*values)) or shared
        if said.denies(focus) != self.old.denies(focus):
            return Verdict.NO
        if said.hindsight(focus) - self.old.hindsight(self.old.words):
            return Verdict.NO
        return Verdict.SURE if is_sure else Verdict.POSSIBLE

    def _takes_the_old_side(self, said: Sentence, values: list[Phrase]) -> bool:
        if any(map(said.says, self.new_values)):
            return False
        lead = len(said.words & self.gone) - len(said.words & self.come)
        if values:
            return True
        if self.is_withdrawn:
            return not self.values
        if self.is_reversed:
            return lead >= 0
        if self.gone:
            return lead > bool(self.values)
        return _in_order(said, self.old) > _in_order(said, self.new)

    def _is_about_another_thing(self, said: Sentence) -> bool:
        """It is built like the claim, with another subject or with several words exchanged."""
        missing, added = self.old.words - said.words, said.words - self.old.words
        swaps_subject = self.old.order[0] in missing and said.order[0] in added
        return self._is_parallel(said) and (swaps_subject or min(len(missing), len(added)) > 1)

    def _is_parallel(self, said: Sentence) -> bool:
        return LCSseq.similarity(said.stems, self.old.stems) >= PARALLEL * len(said.stems)

    def _is_sure(self, said: Sentence, values: list[Phrase], around: Set[str]) -> bool:
        """It says nothing but the claim, or else all of the claim with its value."""
        if not values and (self.values or self._turns_round(said)):
            return False
        if said.words <= self.old.words:
            least = SURE_WITH_A_VALUE if values else SURE_WITHOUT_A_VALUE
            return bool(around) and len(said.words) >= max(2, least * len(self.old.words))
        # One word may be left out, but not the subject, nor for another in its place.
        missing = self.old.words - said.words
        is_whole = not missing or (
            len(missing) == 1 and self.old.order[0] not in missing and not self._is_parallel(said)
        )
        has_value = any(value in self.old.values for value in values)
        return has_value and len(around) > 1 and is_whole and not said.hindsight(said.words)

    def _turns_round(self, said: Sentence) -> bool:
        """The same words can say the opposite: "A before B" is not "B before A"."""
        for pivot in _PIVOTS.intersection(said.stems, self.old.stems):
            following = (s for s in said.stems[said.stems.index(pivot) + 1 :] if s in said.words)
            if next(following, pivot) not in self.old.stems[self.old.stems.index(pivot) :]:
                return True
        return False

    def _is_possible(self, shared: Set[str], values: list[Phrase], around: Set[str]) -> bool:
        """The less the value says by itself, the more of the claim's words must stand round it."""
        written = [self.old.values[value] for value in values if value in self.old.values]
        if not values:
            least = POSSIBLE_WITHOUT_A_VALUE
        elif len(self.values) <= (1 if self.is_withdrawn else FEW) and any(
            map(self._is_telltale, written)
        ):
            return True
        elif len(self.values) > MANY:
            least = POSSIBLE_WITHOUT_A_VALUE
        elif not written or self.is_withdrawn or len(self.values) > FEW:
            least = POSSIBLE_WITH_A_PLAIN_WORD
        else:
            least = POSSIBLE_WITH_A_VALUE
        return bool(around) and len(shared) >= max(2, least * len(self.old.words))

    def _is_telltale(self, value: str) -> bool:
        """Whether it calls the claim to mind by itself, as "5 seconds" would not."""
        is_small = _IS_SMALL_NUMBER(Sentence(value).stems[0])
        return is_code(value) or (bool(self.new_values) and not is_small)


def _shared(one: Sentence, other: Sentence) -> float:
    return len(one.words & other.words) / (len(one.words | other.words) or 1)


def _in_order(one: Sentence, other: Sentence) -> int:
    return LCSseq.similarity(one.order, other.order)
