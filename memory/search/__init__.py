"""The search index: which entries answer a question, concern a file, or resemble a statement.

It knows entries only by number and decides nothing: callers re-read and check whatever it names.
Writers hold the project's lock. Readers never write.
"""

from memory.search.finding import containing, find
from memory.search.index import Shelved, add, outdated, rebuild, remove, retire
from memory.search.likeness import similar
from memory.search.meaning.background import start_background_work
from memory.search.meaning.vectors import drop_indexes
from memory.search.references import short_hashes
from memory.search.retired import has_retired, nearest_retired
from memory.search.shelves import Hit, Hits, Indexable, Shelf
from memory.search.sources import by_source
