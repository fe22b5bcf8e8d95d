"""What a person types to point at an entry: its number, or a path, ticket or commit of its own."""

import re
from functools import lru_cache

from memory.search.locators import named_in, normal, tails, term
from memory.search.shelves import Indexable

SHORT_HASH = 7

_NUMBER = re.compile(r"(?:(?<![\w/&#])#|\bentry #?)(\d{1,9})\b(?![.:,-]\d)", re.IGNORECASE)
_HASH = re.compile(rf"\b(?=[a-f]*\d)[\da-f]{{{SHORT_HASH},64}}\b", re.IGNORECASE)


def entry_numbers(question: str) -> list[int]:
    return list(dict.fromkeys(map(int, _NUMBER.findall(question))))


def short_hashes(text: str) -> list[str]:
    return [found[:SHORT_HASH].lower() for found in _HASH.findall(text)]


def reference_terms(document: Indexable) -> list[str]:
    """For all that it cites, and the commits that it names or came from."""
    commits = _commits(" ".join([document.statement, document.commit]))
    cited = (each for locator in document.locators for each in _cited(locator))
    return list(dict.fromkeys([*commits, *cited]))


def referred_to(typed: str) -> list[str]:
    """The terms of whatever a stretch of a question without spaces could refer to."""
    # A ticket is often typed in lower case.
    names = {*map(normal, named_in(f"{typed} {typed.upper()}"))}
    return [*_commits(typed), *(term("source", name) for name in sorted(names))]


@lru_cache(maxsize=1024)
def _cited(locator: str) -> tuple[str, ...]:
    """A path or address is also known by its end, and "Jira OPS-142" by the ticket in it."""
    names = [normal(name) for name in (locator, *named_in(locator))]
    ends = (end for name in names for end in (name, *tails(name)) if end)
    return (*_commits(locator), *(term("source", end) for end in ends))


def _commits(text: str) -> list[str]:
    return [f"=commit:{start}" for start in short_hashes(text)]
