"""Recall by source: what the record says about a file, a URL or a ticket."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from memory.search.bitsets import without
from memory.search.locators import BUT, DEEPEST, GLOB, is_absolute, is_url, normal, tails, term
from memory.search.postings import Postings
from memory.search.shelves import ENTRIES, Hit, Hits, Shelf
from memory.text import globs

CITES = 4.0
NAMES = 3.0
NAMES_ITS_END = 2.0
COVERS = 1.0


def by_source(
    project_id: int, locators: Iterable[str], *, limit: int, shelves: Collection[Shelf] = ENTRIES
) -> Hits:
    """Entries that cite a locator, then those that name it, then those whose context covers it."""
    asked = set(filter(None, map(normal, locators)))
    terms: dict[float, set[str]] = defaultdict(set)
    for locator in asked:
        for score, found_under in _terms_for(locator):
            terms[score].add(found_under)
    postings = Postings(project_id, shelves, set().union(*terms.values()))
    if paths := [_readings(locator) for locator in asked if not is_url(locator)]:
        for glob in postings.fetch_starting_with(GLOB):
            pattern, *excepted = glob.removeprefix(GLOB).split(BUT)
            if any(_covers(pattern, excepted, readings) for readings in paths):
                terms[_by_depth(pattern.partition("*")[0].count("/"))].add(glob)

    hits: list[Hit] = []
    seen = 0
    for score in sorted(terms, reverse=True):
        matches = without(postings.any_of(terms[score]) & postings.searched, seen)
        hits += postings.hits(matches, score, limit - len(hits))
        seen |= matches
    return Hits(hits, seen.bit_count())


def _covers(pattern: str, excepted: list[str], readings: list[str]) -> bool:
    is_excepted = any(globs.matches(but, path) for but in excepted for path in readings)
    return not is_excepted and any(globs.covers(pattern, path) for path in readings)


def _readings(path: str) -> list[str]:
    """Nothing says where the repository begins in an absolute path, so try each folder."""
    return [path, *tails(path)] if is_absolute(path) or path.startswith("../") else [path]


def _terms_for(locator: str) -> Iterator[tuple[float, str]]:
    if is_url(locator):
        yield CITES, term("cites", locator)
        yield NAMES, term("names", locator)
        yield NAMES, term("names", locator.removeprefix("https://"))
        return
    yield CITES, term("cites-tail", locator)
    yield NAMES, term("names-tail", locator)
    for path in _readings(locator):
        yield CITES, term("cites", path)
        yield NAMES, term("names", path)
        folders = path.split("/")[:DEEPEST]
        for depth in range(1, len(folders) + 1):
            yield _by_depth(depth), term("covers", "/".join(folders[:depth]))
    # People write `retry.py` for `src/billing/retry.py`.
    for tail in tails(locator):
        yield NAMES_ITS_END, term("names", tail)


def _by_depth(depth: int) -> float:
    """The rules of a file's own folder come before those of the folders above it."""
    return COVERS + depth / (depth + 1)
