"""A made-up record of any size, and queries over it. The same seed gives the same text.

Word frequencies follow Zipf's law, as real ones do: the commonest content word is in about a
quarter of the statements, and most words are in a handful. It needs only the standard library, so
the peers' environments can import it too.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

VOCABULARY = 200_000
RETIRED_EVERY = 5

_FUNCTION_TEXT = "the of to and a in is for on with that be by are not from as at it when or"
_COMMON_TEXT = """
    use test file service run change build release team data user code deploy request version
    package error review branch config database server customer name project check update support
    default environment production account event message report email token cache queue job log
    api client module script access key value type document meeting invoice backup alert limit
    migration schema index page component library commit staging cluster network domain secret
    password session payment order ticket incident owner policy contract vendor budget schedule
    timeout retry worker storage region image container pipeline metric dashboard feature flag
"""
_FUNCTION_WORDS = _FUNCTION_TEXT.split()
_COMMON_WORDS = _COMMON_TEXT.split()
_FUNCTION_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_FUNCTION_WORDS) + 1)))
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
_UNITS = ("hours", "days", "minutes", "seconds", "percent", "times")
_QUESTIONS = (
    "when is the {} {} {} for {}?",
    "what is the {} of a {} in {} {}?",
    "how do we {} the {} {} with {}?",
    "who can {} a {} {} on the {}?",
)
# How often each kind of query comes up.
_KINDS = {"question": 50, "keywords": 30, "common": 15, "typo": 5}


@dataclass(frozen=True)
class Statement:
    number: int
    text: str
    source: str
    retired: bool


@dataclass(frozen=True)
class Query:
    text: str
    kind: str
    # The statement that it was made from. None for common words, which thousands match.
    about: int | None


def statements(count: int, *, seed: int = 0, start: int = 1) -> Iterator[Statement]:
    """A larger corpus begins with the smaller one, so one database can grow through the sizes."""
    return (statement(number, seed=seed) for number in range(start, start + count))


def statement(number: int, *, seed: int = 0) -> Statement:
    chance = random.Random(f"{seed} statement {number}")
    words = []
    for word in _content_words(chance, round(chance.triangular(5, 20, 7))):
        if chance.random() < 0.55:
            words += chance.choices(_FUNCTION_WORDS, cum_weights=_FUNCTION_WEIGHTS)
        words.append(word)
    source = "src/{}/{}.py".format(*_content_words(chance, 2))
    if chance.random() < 0.3:
        words += ["after", str(round(chance.paretovariate(0.7))), chance.choice(_UNITS)]
    if chance.random() < 0.1:
        words += ["in", source]
    return Statement(
        number, " ".join(words).capitalize() + ".", source, number % RETIRED_EVERY == 0
    )


def queries(count: int, *, size: int, seed: int = 0) -> list[Query]:
    """Queries about the first `size` statements, retired ones included."""
    chance = random.Random(f"{seed} queries {size}")
    kinds = chance.choices(list(_KINDS), list(_KINDS.values()), k=count)
    return [_query(chance, kind, statement(chance.randint(1, size), seed=seed)) for kind in kinds]


def _query(chance: random.Random, kind: str, about: Statement) -> Query:
    if kind == "common":
        return Query(" ".join(chance.sample(_COMMON_WORDS[:30], chance.randint(1, 3))), kind, None)
    words = about.text.lower().rstrip(".").split()
    content = [word for word in words if word.isalpha() and word not in _FUNCTION_WORDS]
    chosen = [content[at] for at in sorted(chance.sample(range(len(content)), 3))]
    if kind == "question":
        # People ask with a common word or so that the statement does not have.
        chosen.insert(chance.randrange(4), chance.choice(_COMMON_WORDS[:30]))
        return Query(chance.choice(_QUESTIONS).format(*chosen), kind, about.number)
    if kind == "typo":
        longest = max(chosen, key=len)
        chosen[chosen.index(longest)] = longest[:2] + longest[3:1:-1] + longest[4:]
    return Query(" ".join(chosen), kind, about.number)


def _content_words(chance: random.Random, count: int) -> list[str]:
    words, weights = _vocabulary()
    return chance.choices(words, cum_weights=weights, k=count)


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    chance = random.Random("vocabulary")
    words = dict.fromkeys(_COMMON_WORDS)
    while len(words) < VOCABULARY:
        syllables = chance.choices(_SYLLABLES, k=chance.randint(2, 4))
        words["".join(syllables) + chance.choice("kmnprt")] = None
    return list(words), list(accumulate((rank + 5) ** -1.1 for rank in range(VOCABULARY)))
