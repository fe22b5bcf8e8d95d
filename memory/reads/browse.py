"""What a project says now, for a person to page through."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import BooleanField, F, Func, Q, QuerySet
from django.db.models.expressions import RawSQL

from memory import search
from memory.models import Check, Conflict, Entry, Outcome, Project, Proposal, State, Status, graph
from memory.models.imports import ImportedSource
from memory.models.marks import MarkKind
from memory.models.numbered import MAX_NUMBER, row_id, row_ids
from memory.reads import outline
from memory.reads.contents import Heading, Section, contents, in_reading_order, sections
from memory.reads.paging import MOST_COUNTED, Page, Portion
from memory.reads.reading import Read
from memory.reads.recall import Cursor, Question, Substitution, Withheld, recall_in
from memory.search import Shelf
from memory.sql import array
from memory.text.cleaning import clean_query

PINNED = "pinned"
# As a source: the entries that came from none.
WRITTEN_HERE = "(here)"
# So many entries are put in exact order at a time, however large the record is.
VOLUME = 2_000
MOST_RETIRED_MATCHES = 100
MOST_TAGS = 200

_HAS_TAG = "EXISTS (SELECT FROM unnest(memory_entry.tags) tag WHERE lower(tag) = lower(%s))"


@dataclass(frozen=True)
class RecordFilters:
    q: str = ""
    source: str = ""
    path: str = ""
    kind: str = ""
    tag: str = ""
    # A mark's kind, or PINNED.
    mark: str = ""


@dataclass
class Shown:
    entries: Page[Entry]
    # Of an outline: the same entries under their headings, and the main headings of all pages.
    sections: list[Section] = field(default_factory=list)
    contents: list[Heading] = field(default_factory=list)
    # Of a search.
    substitutions: list[Substitution] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    approximate: Sequence[str] = ()


class Record:
    """The current entries that pass some filters, in any of three orders."""

    def __init__(self, read: Read, filters: RecordFilters) -> None:
        self.read, self.project, self.filters = read, read.project, filters
        # Asked for by that mark, suspended entries are shown as such, and not as current.
        self.load = read.archived if filters.mark == MarkKind.SUSPENDED else read.current

    def outlined(self, portion: Portion) -> Shown:
        """As the sources have them, and then what was written here."""
        reach = portion.start + MOST_COUNTED
        roughly = list(islice(self._roughly_ordered(reach), reach))
        page = portion.of_counted(roughly)
        if len(roughly) == reach:
            page.total = None
        first = page.start // VOLUME * VOLUME
        volume = roughly[first : max(first + VOLUME, page.start + portion.size)]
        filed = in_reading_order(outline.outline(self.project, volume))
        here = filed[page.start - first :][: portion.size]
        entries = self.load(each.number for each in here)
        headings = contents(filed, first)
        # A heading is an entry's text too, so it is shown only from one that is intact.
        intact = self.read.load(heading.number for heading in headings)
        headings = [heading for heading in headings if heading.number in intact]
        return Shown(page.holding(entries), sections(here, entries), headings)

    def newest(self, portion: Portion) -> Shown:
        """Pins come first. A later page starts below the entry that `portion` names."""
        numbers = self._rows.order_by("-pk").values_list("number", flat=True)
        pins = [] if portion.start else list(numbers.filter(pinned=True))
        if portion.start:
            numbers = numbers.filter(pk__lt=row_id(self.project.pk, portion.start))
        rest = portion.of_numbers(
            numbers.none() if self.filters.mark == PINNED else numbers.filter(pinned=False)
        )
        return Shown(rest.holding(self.load(pins[::-1] + rest)))

    def searched(self, portion: Portion) -> Shown:
        q = clean_query(self.filters.q)
        if self.filters != RecordFilters(self.filters.q):
            return self._searched_among(_numbers(self._rows), q, portion)
        question = Question(q, limit=portion.size, pins=False, cursor=Cursor(0, portion.start))
        answer = recall_in(self.read, question)
        page = Page(answer.entries)
        page.start, page.next = portion.start, answer.next.hits if answer.next else None
        return Shown(
            page,
            substitutions=answer.substitutions,
            withheld=answer.withheld,
            approximate=answer.approximate,
        )

    def _searched_among(self, wanted: set[int], q: str, portion: Portion) -> Shown:
        """Those that match, and after them those that replaced something that does."""
        limit = portion.start + portion.size + 1
        found = search.find(self.project.pk, q, limit=limit, shelves=[Shelf.CURRENT], among=wanted)
        others = search.find(self.project.pk, q, limit=MOST_RETIRED_MATCHES).hits
        retired = [hit.number for hit in others if hit.shelf == Shelf.RETIRED]
        successors = graph.successors(self.project, retired)
        in_their_place = [n for old in retired for n in successors.get(old, ()) if n in wanted]
        page = portion.of(list(dict.fromkeys([hit.number for hit in found.hits] + in_their_place)))
        return Shown(page.holding(self.load(page)), approximate=found.approximate)

    def _roughly_ordered(self, enough: int) -> Iterator[int]:
        """Entries are read only as far as they are asked for, and `enough` of them at a time."""
        stated = list(dict.fromkeys(chain.from_iterable(self._by_source.values())))
        for start in range(0, len(stated), enough):
            some = stated[start : start + enough]
            wanted = _numbers(self._rows.filter(_among(self.project, some)))
            yield from (number for number in some if number in wanted)
        others = self._rows.exclude(_among(self.project, stated)).order_by("pk")
        yield from others.values_list("number", flat=True)[:enough]

    @functools.cached_property
    def _rows(self) -> QuerySet[Entry]:
        filters = self.filters
        is_served = filters.mark != MarkKind.SUSPENDED
        rows = Entry.objects.of(self.project).filter(
            _marked(self.project, filters.mark), state=State.CURRENT, suspended_by__isnull=is_served
        )
        if filters.kind:
            rows = rows.filter(entry_kind=filters.kind)
        if tag := clean_query(filters.tag, "tag"):
            rows = rows.filter(RawSQL(_HAS_TAG, [tag], BooleanField()))
        if path := clean_query(filters.path, "path"):
            rows = rows.filter(_concerning(self.project, path))
        if filters.source == WRITTEN_HERE:
            return rows.exclude(_among(self.project, chain(*self._by_source.values())))
        if filters.source:
            return rows.filter(_among(self.project, self._by_source.get(filters.source, [])))
        return rows

    @functools.cached_property
    def _by_source(self) -> dict[str, list[int]]:
        return outline.by_source(self.project)


def source_names(project: Project) -> list[str]:
    sources = ImportedSource.objects.filter(project=project).order_by("pk")
    return list(sources.values_list("name", flat=True))


def tags_in_use(project: Project) -> list[str]:
    """Those of the newest entries: enough to suggest some."""
    newest = Entry.objects.of(project).order_by("-pk").values_list("state", "tags")[:VOLUME]
    used = {tag for state, tags in newest if state == State.CURRENT for tag in tags}
    return sorted(used, key=str.casefold)[:MOST_TAGS]


def _numbers(rows: QuerySet[Entry]) -> set[int]:
    return set(rows.aggregate(numbers=ArrayAgg("number", default=[]))["numbers"])


def _among(project: Project, numbers: Iterable[int]) -> Q:
    """PostgreSQL hashes a constant array of any size, but a subquery only within `work_mem`."""
    ids = array(row_ids(project.pk, numbers))
    return Q(RawSQL("memory_entry.id = ANY(%s::bigint[])", [ids], BooleanField()))


def _concerning(project: Project, path: str) -> Q:
    """What a recall for that path finds, and for a folder all that is filed below it."""
    found = search.by_source(project.pk, [path], limit=MAX_NUMBER, shelves=[Shelf.CURRENT])
    folder = path.replace("\\", "/").removeprefix("./").strip("/") + "/"
    below = Q(context__startswith=folder) | Q(sources__0__locator__startswith=folder)
    return _among(project, [hit.number for hit in found.hits]) | below


def _marked(project: Project, mark: str) -> Q:
    def ids(rows: QuerySet, column: str) -> Q:
        each = Func(F(column), function="unnest", output_field=Entry._meta.pk)
        return Q(pk__in=rows.annotate(each=each + row_id(project.pk, 0)).values("each"))

    divergences = Check.objects.filter(project=project, is_open=True).values("entry")
    return {
        PINNED: Q(pinned=True),
        MarkKind.CONTRADICTED: Q(pk__in=divergences.filter(outcome=Outcome.DIFFERS)),
        MarkKind.SOURCE_GONE: Q(pk__in=divergences.filter(outcome=Outcome.GONE)),
        MarkKind.CONFLICTED: ids(Conflict.objects.of(project).filter(is_open=True), "entries"),
        MarkKind.CHANGE_PENDING: ids(
            Proposal.objects.of(project).filter(status=Status.PENDING), "replaces"
        ),
    }.get(mark, Q())
