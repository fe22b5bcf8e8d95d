"""What a project says now, for a person to page through."""

from dataclasses import dataclass, field

from django.db.models import F, Func, Q, QuerySet

from memory.models import Check, Conflict, Entry, Outcome, Project, Proposal, State, Status
from memory.models.marks import MarkKind
from memory.models.numbered import row_id
from memory.permissions import Caller
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read, reading
from memory.reads.recall import Cursor, Question, Substitution, Withheld, recall_in
from memory.text.cleaning import clean_query

PINNED = "pinned"


@dataclass(frozen=True)
class RecordFilters:
    q: str = ""
    kind: str = ""
    tag: str = ""
    # A mark's kind, or PINNED.
    mark: str = ""


@dataclass
class Shown:
    entries: Page[Entry]
    substitutions: list[Substitution] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)


def browse(caller: Caller, filters: RecordFilters, portion: Portion) -> Shown:
    """By relevance for a query; else pins, and then the newest."""
    with reading(caller) as read:
        rows = _filtered(read.project, filters)
        if clean_query(filters.q) and filters.mark != MarkKind.SUSPENDED:
            return _searched(read, rows, filters, portion)
        numbers = rows.order_by("-pk").values_list("number", flat=True)
        pins = [] if portion.start else list(numbers.filter(pinned=True))
        if portion.start:
            numbers = numbers.filter(pk__lt=row_id(read.project.pk, portion.start))
        rest = portion.of_numbers(
            numbers.none() if filters.mark == PINNED else numbers.filter(pinned=False)
        )
        # Asked for by that mark, suspended entries are shown as such, and not as current.
        load = read.archived if filters.mark == MarkKind.SUSPENDED else read.current
        return Shown(rest.holding(load(pins[::-1] + rest)))


def _searched(read: Read, rows: QuerySet[Entry], filters: RecordFilters, portion: Portion) -> Shown:
    narrowed = filters != RecordFilters(filters.q)
    limit, cursor = portion.size * (5 if narrowed else 1), Cursor(0, portion.start)
    answer = recall_in(read, Question(filters.q, limit=limit, pins=False, cursor=cursor))
    entries = answer.entries
    if narrowed:
        kept = set(rows.filter(pk__in=[e.pk for e in entries]).values_list("pk", flat=True))
        entries = [entry for entry in entries if entry.pk in kept]
    page = Page(entries)
    page.start, page.next = portion.start, answer.next.hits if answer.next else None
    return Shown(page, answer.substitutions, answer.withheld)


def _filtered(project: Project, filters: RecordFilters) -> QuerySet[Entry]:
    suspended = filters.mark == MarkKind.SUSPENDED
    rows = Entry.objects.of(project).filter(state=State.CURRENT, suspended_by__isnull=not suspended)
    if filters.kind:
        rows = rows.filter(entry_kind=filters.kind)
    if tag := clean_query(filters.tag, "tag"):
        rows = rows.filter(tags__contains=[tag])
    return rows.filter(_marked(project, filters.mark))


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
