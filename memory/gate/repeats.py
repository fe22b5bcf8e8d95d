"""No revival, however it is worded: the sentences of a text that repeat a retired claim."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Q

from memory import search
from memory.errors import WrongState
from memory.models import Entry, Project, State, graph
from memory.text.repeats import Retired, Verdict
from memory.text.sameness import normalise
from memory.text.sentences import Sentence, Span, sentences, spans

CANDIDATES = 8
# Commit after commit meets the same retired claims, and parsing them is most of the work.
retired_claim = lru_cache(maxsize=1_024)(Retired)


class Repeat(NamedTuple):
    sentence: str
    span: Span
    retired: int
    # The current entries that the retired one has become.
    now: list[int]
    is_sure: bool


class _Retirement(NamedTuple):
    retired: Retired
    now: list[int]


class Repeats:
    """The repeats in statements. All that are expected are looked up when the first is needed."""

    def __init__(self, project: Project, expected: Iterable[str] = ()) -> None:
        self.project = project
        self.expected = list(expected)
        self._found: dict[str, list[Repeat]] = {}

    def of(self, statement: str, olds: Iterable[Entry] = ()) -> list[Repeat]:
        """A sentence that a replacement keeps from its `olds` brings nothing back."""
        if statement not in self._found:
            statements = [statement, *(each for each in self.expected if each not in self._found)]
            self.expected = []
            self._found |= zip(statements, repeats_in(self.project, statements), strict=True)
        if not (found := self._found[statement]):
            return []
        kept = {normalise(sentence.text) for old in olds for sentence in sentences(old.statement)}
        return [repeat for repeat in found if normalise(repeat.sentence) not in kept]


class PossibleRepeat(WrongState):
    """A question for an author, who answers by naming the entries as `unlike`."""

    code = "possible_repeat"

    def __init__(self, repeats: Sequence[Repeat]) -> None:
        super().__init__("Does this repeat something that we no longer say?", field="statement")
        self.repeats = list({repeat.retired: repeat for repeat in repeats}.values())


def repeats_in(project: Project, texts: Sequence[str]) -> list[list[Repeat]]:
    """For each text, its repeats in the order of its sentences."""
    if not texts or not search.has_retired(project.pk):
        return [[] for _ in texts]
    cut = [[(text[span.start : span.end], span) for span in spans(text)] for text in texts]
    distinct = list(dict.fromkeys(sentence for found in cut for sentence, _ in found))
    nearest = search.nearest_retired(project.pk, distinct, limit=CANDIDATES)
    claims = _claims(project, {number for numbers in nearest for number in numbers})
    judged = {
        sentence: _judge(sentence, [number for number in numbers if number in claims], claims)
        for sentence, numbers in zip(distinct, nearest, strict=True)
    }
    return [
        [
            Repeat(sentence, span, number, claims[number].now, verdict is Verdict.SURE)
            for sentence, span in found
            for number, verdict in judged[sentence]
        ]
        for found in cut
    ]


def _judge(
    text: str, numbers: list[int], claims: dict[int, _Retirement]
) -> Iterable[tuple[int, Verdict]]:
    """The strongest verdicts. Of the entries that led to one successor, only the latest."""
    if not numbers:
        return []
    sentence = Sentence(text)
    verdicts = {number: claims[number].retired.repeated_by(sentence) for number in numbers}
    strongest = max(verdicts.values())
    found: dict[tuple[int, ...], tuple[int, Verdict]] = {}
    for number in numbers:
        if strongest and verdicts[number] is strongest:
            found.setdefault(tuple(claims[number].now or [number]), (number, strongest))
    return found.values()


def _claims(project: Project, numbers: Collection[int]) -> dict[int, _Retirement]:
    """Of these entries, those whose words were given up, and have not been brought back."""
    if not numbers:
        return {}
    retired = Entry.objects.numbered(project, numbers).exclude(state=State.CURRENT)
    said = dict(retired.filter(restated=False, erased=False).values_list("number", "statement"))
    revivals = Entry.objects.of(project).filter(revives__isnull=False, revives__in=list(said))
    back = set(
        revivals.filter(Q(state=State.CURRENT) | Q(restated=True)).values_list("revives", flat=True)
    )
    said = {number: statement for number, statement in said.items() if number not in back}
    successors = graph.successors(project, said)
    current = Entry.objects.numbered(project, {n for now in successors.values() for n in now})
    says = dict(current.values_list("number", "statement"))
    return {
        number: _Retirement(retired_claim(statement, tuple(says[n] for n in now)), now)
        for number, statement in said.items()
        for now in [successors.get(number, [])]
    }
