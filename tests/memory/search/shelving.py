"""Shorthand for putting statements in the index and asking for them."""

from memory import search
from memory.search import Indexable, Shelf

ORCHARD, HARBOUR = 1, 2


def shelve(*documents, shelf=Shelf.CURRENT, project=ORCHARD, start=1):
    """Index statements, or dicts of a document's fields, numbered from `start`."""
    fields = [{"statement": item} if isinstance(item, str) else item for item in documents]
    search.add(project, shelf, [Indexable(n, **item) for n, item in enumerate(fields, start)])


def numbers(hits):
    return [hit.number for hit in getattr(hits, "hits", hits)]


def found(query, limit=10, **options):
    return numbers(search.find(ORCHARD, query, limit=limit, **options))
