"""Keeps the search index in step with the serving tables, in the same transaction."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from memory import search
from memory.ledger.projection import Columns, RowChange
from memory.models import Commit, EndsKind, Entry, Project, Proposal, State, Status
from memory.models.numbered import SPAN
from memory.search import Indexable, Shelf, Shelved

AT_ONCE = 8192

_INDEXED = {"context", "subject", "tags", "sources", "ends_kind", "ends_value"}
_COPIED = ("number", "statement", "context", "subject", "tags")
_READ = ("id", "sources", "ends_kind", "ends_value", "commit_id", *_COPIED)


def follow(project_id: int, changes: Iterable[RowChange]) -> None:
    added, retired, decided = [], [], []
    for model, pk, columns, creates, _ in changes:
        if model is Proposal and not creates and "status" in columns:
            decided.append(pk % SPAN)
            continue
        if model in (Entry, Proposal) and not creates and _INDEXED & columns.keys():
            columns, creates = vars(model._default_manager.get(pk=pk)), True
        if model is Entry and creates:
            added.append(columns)
        elif model is Entry and "state" in columns:
            retired.append(pk % SPAN)
        elif model is Proposal and columns.get("statement") and columns["status"] == Status.PENDING:
            added.append(columns)
    shelved = _shelved(added)
    for shelf in Shelf:
        search.add(project_id, shelf, [document for on, document in shelved if on == shelf])
    if retired:
        search.retire(project_id, retired)
    if decided:
        search.remove(project_id, decided, pending=True)


def refresh(project_id: int, rows: Sequence[RowChange]) -> None:
    """Index whole rows anew. An erased one is forgotten."""
    for model, pending in ((Entry, False), (Proposal, True)):
        numbers = [row.pk % SPAN for row in rows if row.model is model]
        search.remove(project_id, numbers, pending=pending)
    kept = [row for row in rows if row.columns.get("statement")]
    follow(project_id, [row._replace(creates=True, tracked=False) for row in kept])


def rebuild(project: Project, advance: Callable[[int], object]) -> int:
    """Index every row anew, and return how many there are."""
    count = 0

    def batches() -> Iterator[list[Shelved]]:
        nonlocal count
        entries = Entry.objects.of(project).values(*_READ, "state")
        proposals = Proposal.objects.of(project).filter(status=Status.PENDING).values(*_READ)
        for rows in (entries, proposals):
            rows = rows.exclude(statement="").order_by("pk")
            batch = list(rows[:AT_ONCE])
            while batch:
                yield _shelved(batch)
                count += len(batch)
                advance(len(batch))
                batch = list(rows.filter(pk__gt=batch[-1]["id"])[:AT_ONCE])

    search.rebuild(project.pk, batches())
    return count


def _shelved(rows: Sequence[Columns]) -> list[Shelved]:
    commits = Commit.objects.filter(pk__in={row["commit_id"] for row in rows} - {None})
    hashes = dict(commits.values_list("pk", "sha"))
    return [(_shelf(row), _document(row, hashes.get(row["commit_id"], ""))) for row in rows]


def _shelf(row: Columns) -> Shelf:
    if "state" not in row:
        return Shelf.PENDING
    return Shelf.CURRENT if row["state"] == State.CURRENT else Shelf.RETIRED


def _document(row: Columns, commit: str) -> Indexable:
    locators = [source["locator"] for source in row["sources"]]
    if row["ends_kind"] == EndsKind.WORK:
        locators.append(row["ends_value"])
    return Indexable(**{name: row[name] for name in _COPIED}, locators=locators, commit=commit)
