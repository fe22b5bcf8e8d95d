"""Keeps the index in step with the record. Call these in the act's transaction, under its lock."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memory.search.changes import PostingChanges
from memory.search.locators import source_terms
from memory.search.references import reference_terms
from memory.search.shelves import Indexable, Shelf, slot_of
from memory.search.sql import at_slots, by_slot, column, each, lines, run
from memory.sql import copy
from memory.text.contexts import CONTEXT_SEPARATOR
from memory.text.words import words_in

# Raise it when the same document would get other terms. An upgrade then builds the index again.
VERSION = 3


class Terms(NamedTuple):
    """A document's terms, as `models.Indexed` describes them."""

    slot: int
    shelf: int
    words: str
    spellings: str
    labels: str
    context: str

    def all(self) -> set[str]:
        written = f"{self.words}{self.spellings}{self.labels}{self.context}"
        return {Shelf(self.shelf).term, *written.split()}


Shelved = tuple[Shelf, Indexable]

_COLUMNS = ", ".join(Terms._fields)
_KEEP_VECTORS = f"""
    INSERT INTO search_embedding AS kept (project_id, slot, text)
    SELECT %(project)s, * FROM unnest({column("slots", "bigint")}, %(texts)s::text[])
    ON CONFLICT (project_id, slot) DO UPDATE SET text = excluded.text, model = 0, vector = NULL
    WHERE kept.text <> excluded.text
"""
_DELETE_OTHER_VECTORS = """
    DELETE FROM search_embedding WHERE project_id = %(project)s AND slot = ANY(ARRAY(
        SELECT slot FROM search_embedding WHERE project_id = %(project)s
        EXCEPT SELECT slot FROM search_indexed WHERE project_id = %(project)s
    ))
"""


def add(project_id: int, shelf: Shelf, documents: Sequence[Indexable]) -> None:
    """Index the documents, in place of any that had their numbers."""
    if not (placed := _placed((shelf, document) for document in documents)):
        return
    _write(project_id, placed, _delete(project_id, list(placed)))
    copy(
        "search_embedding (project_id, slot, text)",
        ((project_id, slot, _text_of(document)) for slot, (_, document) in placed.items()),
    )


def rebuild(project_id: int, batches: Iterable[Iterable[Shelved]]) -> None:
    """Index these and nothing else. A vector is kept if its text is the same."""
    project = {"project": project_id}
    for table in ("search_posting", "search_indexed"):
        run(f"DELETE FROM {table} WHERE project_id = %(project)s", project)
    for placed in filter(None, map(_placed, batches)):
        _write(project_id, placed, PostingChanges())
        texts = [_text_of(document) for _, document in placed.values()]
        run(_KEEP_VECTORS, project | {"slots": lines(placed), "texts": texts})
    run(_DELETE_OTHER_VECTORS, project)


def outdated(project_ids: Iterable[int]) -> list[int]:
    """The projects whose index has another version. Its first entry speaks for all."""
    first = each(
        f"unnest({column('projects', 'bigint')}) AS wanted (id)",
        """SELECT version FROM search_indexed
           WHERE project_id = id AND slot > 0 ORDER BY slot LIMIT 1""",
    )
    sql = f"SELECT id FROM {first} WHERE version <> {VERSION}"
    return [pk for (pk,) in run(sql, {"projects": lines(project_ids)})]


def retire(project_id: int, numbers: Iterable[int]) -> None:
    """Move entries from the current shelf to the retired one."""
    slots = list(numbers)
    if not slots:
        return
    changes = PostingChanges()
    for (slot,) in run(
        f"""UPDATE search_indexed SET shelf = {Shelf.RETIRED}
            WHERE {at_slots("search_indexed")} RETURNING slot""",
        {"project": project_id, "slots": lines(slots)},
    ):
        changes.unpost(slot, [Shelf.CURRENT.term])
        changes.post(slot, [Shelf.RETIRED.term])
    changes.save(project_id)


def remove(project_id: int, numbers: Iterable[int], *, pending: bool = False) -> None:
    """Forget entries or proposals, and every term that only they held."""
    if slots := [slot_of(number, pending=pending) for number in numbers]:
        _delete(project_id, slots).save(project_id)


def terms_at(project_id: int, slots: list[int]) -> list[Terms]:
    if not slots:
        return []
    rows = run(
        f"SELECT {_COLUMNS} FROM {by_slot('search_indexed')}",
        {"project": project_id, "slots": lines(slots)},
    )
    return list(map(Terms._make, rows))


def _placed(documents: Iterable[Shelved]) -> dict[int, Shelved]:
    return {
        slot_of(document.number, pending=shelf == Shelf.PENDING): (shelf, document)
        for shelf, document in documents
    }


def _write(project_id: int, placed: dict[int, Shelved], changes: PostingChanges) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for slot, (shelf, document) in placed.items():
            terms, sources = _terms_of(slot, shelf, document), source_terms(document)
            changes.post(slot, terms.all() | sources)
            yield project_id, VERSION, *terms, "\t".join(sorted(sources))

    copy(f"search_indexed (project_id, version, {_COLUMNS}, sources)", rows())
    changes.save(project_id)


def _delete(project_id: int, slots: list[int]) -> PostingChanges:
    """Delete the documents, and return what that means for their postings."""
    changes = PostingChanges()
    for *columns, sources in run(
        f"""WITH vectors AS (DELETE FROM search_embedding WHERE {at_slots("search_embedding")})
            DELETE FROM search_indexed WHERE {at_slots("search_indexed")}
            RETURNING {_COLUMNS}, sources""",
        {"project": project_id, "slots": lines(slots)},
    ):
        terms = Terms._make(columns)
        changes.unpost(terms.slot, terms.all().union(filter(None, sources.split("\t"))))
    return changes


def _terms_of(slot: int, shelf: Shelf, document: Indexable) -> Terms:
    words = words_in(document.statement)
    return Terms(
        slot,
        shelf.value,
        words=_spaced([part for word in words for part in word.parts]),
        spellings=_spaced([s for w in words for s in w.spellings] + reference_terms(document)),
        labels=_every_term(" ".join([document.subject, *document.tags])),
        context=_every_term(document.context),
    )


@lru_cache(maxsize=64)
def _every_term(text: str) -> str:
    return _spaced([term for word in words_in(text) for term in (*word.parts, *word.spellings)])


def _spaced(terms: list[str]) -> str:
    """With its own space on each side, a term can be counted by `str.count`."""
    return f" {'  '.join(terms)} " if terms else ""


def _text_of(document: Indexable) -> str:
    """The nearest heading says what a short rule is about. Those above it would drown the rule."""
    heading = document.context.rpartition(CONTEXT_SEPARATOR)[2]
    return ": ".join(filter(None, [heading, document.subject, document.statement]))
