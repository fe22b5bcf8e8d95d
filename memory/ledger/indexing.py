"""Keeps the search index in step with the serving tables, in the same transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from memory import search
from memory.ledger.projection import Columns, RowChange
from memory.models import Entry, Proposal, State, Status
from memory.models.numbered import SPAN
from memory.search import Indexable, Shelf

_INDEXED = {"context", "subject", "tags", "sources"}


def follow(project_id: int, changes: Iterable[RowChange]) -> None:
    added: dict[Shelf, list[Indexable]] = defaultdict(list)
    retired, decided = [], []
    for model, pk, columns, creates, _ in changes:
        if model is Proposal and not creates and "status" in columns:
            decided.append(pk % SPAN)
            continue
        if model in (Entry, Proposal) and not creates and _INDEXED & columns.keys():
            columns, creates = vars(model._default_manager.get(pk=pk)), True
        if model is Entry and creates:
            current = columns["state"] == State.CURRENT
            added[Shelf.CURRENT if current else Shelf.RETIRED].append(document(columns))
        elif model is Entry and "state" in columns:
            retired.append(pk % SPAN)
        elif model is Proposal and columns.get("statement") and columns["status"] == Status.PENDING:
            added[Shelf.PENDING].append(document(columns))
    for shelf, documents in added.items():
        search.add(project_id, shelf, documents)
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


def document(columns: Columns) -> Indexable:
    locators = [source["locator"] for source in columns["sources"]]
    named = ("number", "statement", "context", "subject", "tags")
    return Indexable(**{name: columns[name] for name in named}, locators=locators)
