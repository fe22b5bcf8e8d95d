"""Which entries belong in a brief, and which matter most when not all of them fit."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from memory import search
from memory.models import Kind, Project
from memory.models.content import limited
from memory.models.imports import ImportedSource
from memory.reads.outline import Location, locations
from memory.reads.reading import Read
from memory.search import Shelf, locators
from memory.search.sources import CITES, NAMES, NAMES_ITS_END
from memory.text.cleaning import clean_query
from memory.text.contexts import covers

MOST_ABOUT_PATHS = 200
MOST_RANKED = 150
# The task's best matches join the brief even where nothing else would bring them.
MOST_FOR_TASK = 5


@dataclass(frozen=True)
class Errand:
    paths: Sequence[str] = ()
    # The task, in any words.
    q: str = ""
    budget: int | None = None
    # A source's name or address. The rules of the project's other repositories are left out.
    repository: str = ""

    def __post_init__(self) -> None:
        clean_query(self.q)
        clean_query(self.repository, "repository")
        for path in limited(self.paths, "path"):
            clean_query(path, "path")

    @functools.cached_property
    def readings(self) -> set[str]:
        return {reading for path in self.paths for reading in readings_of(path)}


class Why(StrEnum):
    SUCCESSOR = "successor"
    PINNED = "pinned"
    CITES = "cites"
    NAMES = "names"
    TASK = "task"
    COVERS = "covers"
    EVERYWHERE = "everywhere"
    CONFLICT = "conflict"


class Chosen(NamedTuple):
    location: Location
    why: Why
    # Its place among the task's matches, if it is one.
    rank: int | None = None
    cites: bool = False

    @property
    def number(self) -> int:
        return self.location.number


def readings_of(path: str) -> list[str]:
    """Nothing says where the repository begins in an absolute path, so each folder may be it."""
    if (path := locators.normal(path)) in ("", "."):
        return []
    is_outside = locators.is_absolute(path) or path.startswith("../")
    return [path, *locators.tails(path)] if is_outside else [path]


def other_repositories(project: Project, repository: str) -> set[str]:
    if not repository:
        return set()
    sources = ImportedSource.objects.filter(project=project)
    known = list(sources.values_list("name", "address", "branch"))
    ours = {name for name, address, _ in known if repository in (name, address)}
    return {name for name, _, branch in known if ours and branch} - ours


def choose(
    read: Read, errand: Errand, *, also: Collection[int] = (), foreign: Collection[str] = ()
) -> list[Chosen]:
    """The most important first. `also` go in wherever they apply, and `foreign` sources never."""
    project, current = read.project.pk, (Shelf.CURRENT,)
    about, ranks = {}, {}
    if errand.readings:
        found = search.by_source(project, errand.paths, limit=MOST_ABOUT_PATHS, shelves=current)
        about = {hit.number: hit.score for hit in found.hits}
    if errand.q.strip():
        limit = MOST_RANKED if errand.budget else MOST_FOR_TASK
        found = search.find(project, errand.q, limit=limit, shelves=current)
        ranks = {hit.number: rank for rank, hit in enumerate(found.hits)}
    pins = set(read.pins)

    @functools.cache
    def applies(scope: str) -> bool:
        return not scope or any(covers(scope.casefold(), path) for path in errand.readings)

    def reason(at: Location) -> Why | None:
        score, is_here = about.get(at.number, 0), applies(at.scope)
        if at.number in also or at.number in pins:
            return Why.SUCCESSOR if at.number in also else Why.PINNED
        if score == CITES:
            return Why.CITES
        # In another folder's rules, `index.ts` is that folder's own.
        is_named = score >= NAMES_ITS_END if is_here else score == NAMES and has_folders
        if is_named and not at.on_request:
            return Why.NAMES
        if is_here and not at.on_request and (at.scope or at.kind == Kind.RULE):
            return Why.COVERS if at.scope else Why.EVERYWHERE
        is_asked = ranks.get(at.number, MOST_FOR_TASK) < MOST_FOR_TASK
        return Why.TASK if is_asked and (is_here or not errand.readings) else None

    has_folders = all("/" in path for path in errand.paths)
    best = [number for number, rank in ranks.items() if rank < MOST_FOR_TASK]
    chosen: dict[int, Chosen] = {}
    for at in locations(read.project, {*also, *pins, *about, *best}, and_rules=True):
        is_better = at.number not in chosen or not applies(chosen[at.number].location.scope)
        if is_better and at.source not in foreign and (why := reason(at)):
            chosen[at.number] = Chosen(at, why, ranks.get(at.number), about.get(at.number) == CITES)
    return _by_importance(list(chosen.values()))


def _by_importance(chosen: list[Chosen]) -> list[Chosen]:
    """After pins: the task's matches, what is about the paths, and the matches' neighbours."""
    matched: dict[tuple[str, tuple[str, ...]], int] = {}
    for each in chosen:
        if each.rank is not None:
            section = each.location.scope, each.location.headings
            matched[section] = min(each.rank, matched.get(section, each.rank))

    def importance(each: Chosen) -> tuple[int, int]:
        at = each.location
        if each.why in (Why.SUCCESSOR, Why.PINNED):
            return 0, each.why == Why.PINNED
        if each.rank is not None and each.rank < MOST_FOR_TASK:
            return 1, each.rank
        if each.why in (Why.CITES, Why.NAMES):
            return 2, each.why == Why.NAMES
        if each.rank is not None:
            return 3, each.rank
        if (at.scope, at.headings) in matched:
            return 4, matched[at.scope, at.headings]
        # What a file has too can still be read there.
        return 5 if at.written_as != each.number else 6, -at.scope.count("/") - bool(at.scope)

    return sorted(chosen, key=importance)
