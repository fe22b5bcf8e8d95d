"""Reads postings: for each term, the slots that hold it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import reduce
from operator import or_

from memory.search.bitsets import members
from memory.search.blocks import BLOCK_BYTES, BLOCK_SLOTS, unpack_into
from memory.search.shelves import Hit, Shelf, number_in
from memory.search.sql import column, each, lines, run

MOST_LONGER = 8

_BY_TERM = each(
    f"unnest({column('terms')}) AS wanted (term)",
    """SELECT term, block, members FROM search_posting
       WHERE project_id = %(project)s AND term = wanted.term AND block >= %(first)s""",
)
_FIRST_BLOCK_OF_PROPOSALS = -(2**31)


def _words_after(key: str) -> str:
    """The first few words whose key begins with that of a term, at one index probe a word."""
    next_word = each(
        "walk",
        f"""SELECT term FROM search_posting
            WHERE project_id = %(project)s AND block >= %(first)s AND term >= 'a'
                AND {key}(term) > {key}(walk.term) AND {key}(term) < walk.start || chr(1114111)
            ORDER BY {key}(term) LIMIT 1""",
    )
    return f"""(
        WITH RECURSIVE walk (start, term, steps) AS (
            SELECT {key}(term), term COLLATE "C", 0 FROM unnest({column("terms")}) AS term
            UNION ALL
            SELECT start, found.term, steps + 1 FROM {next_word} WHERE steps < {MOST_LONGER}
        ) SELECT term FROM walk WHERE steps > 0
    )"""


_LONGER = f"{_words_after('')} UNION {_words_after('reverse')}"


class Postings:
    """Part of one project's index, as sets of positions (see `bitsets`).

    The blocks in use are laid end to end, so a gap in the numbers costs nothing.
    """

    def __init__(self, project_id: int, shelves: Collection[Shelf], terms: Iterable[str]) -> None:
        self.project_id = project_id
        # Pending proposals count towards how rare a word is only when they are searched too.
        with_pending = Shelf.PENDING in shelves
        self._first_block = _FIRST_BLOCK_OF_PROPOSALS if with_pending else 0
        self._rows: dict[str, list[tuple[int, bytes]]] = defaultdict(list)
        self._sets: dict[str, int] = {}
        self.fetch([*terms, *(shelf.term for shelf in Shelf)])
        self._blocks = sorted({block for shelf in Shelf for block, _ in self._rows[shelf.term]})
        self._starts = {block: at * BLOCK_BYTES for at, block in enumerate(self._blocks)}
        self.searched = self.any_of(shelf.term for shelf in shelves)
        self.size = self.any_of(shelf.term for shelf in Shelf).bit_count()

    def fetch(self, terms: Iterable[str]) -> None:
        values = {"project": self.project_id, "terms": lines({*terms}), "first": self._first_block}
        for term, block, packed in run(f"SELECT found.* FROM {_BY_TERM}", values):
            self._rows[term].append((block, packed))

    def longer_than(self, parts: Iterable[str]) -> set[str]:
        """A few words that begin with each part, and a few that end with it."""
        values = {"project": self.project_id, "terms": lines(parts), "first": self._first_block}
        return {term for (term,) in run(_LONGER, values)}

    def fetch_starting_with(self, prefix: str) -> set[str]:
        """Fetch every term that has the prefix, and return those terms."""
        rows = run(
            """SELECT term, block, members FROM search_posting
               WHERE project_id = %(project)s AND term >= %(prefix)s AND term < %(end)s""",
            {"project": self.project_id, "prefix": prefix, "end": prefix + "\U0010ffff"},
        )
        for term, block, packed in rows:
            self._rows[term].append((block, packed))
        return {term for term, _, _ in rows}

    def __contains__(self, term: str) -> bool:
        return bool(self._rows.get(term))

    def __getitem__(self, term: str) -> int:
        if term in self and term not in self._sets:
            self._sets[term] = self.unpacked(term)
        return self._sets.get(term, 0)

    def unpacked(self, term: str) -> int:
        """The set, without keeping it. Each is as large as the project."""
        if term not in self:
            return 0
        bitmap = bytearray(len(self._blocks) * BLOCK_BYTES)
        for block, packed in self._rows[term]:
            if block in self._starts:
                unpack_into(bitmap, self._starts[block], packed)
        return int.from_bytes(bitmap, "little")

    def rarest(self, terms: Iterable[str], count: int) -> list[str]:
        """Of the terms that occur at all. Judged by the size of their rows, without unpacking."""
        known = [term for term in terms if term in self]
        return sorted(known, key=lambda term: sum(len(row) for _, row in self._rows[term]))[:count]

    def any_of(self, terms: Iterable[str]) -> int:
        sets = [self[term] for term in terms if term in self]
        return reduce(or_, sets) if sets else 0

    def slot_at(self, position: int) -> int:
        at, offset = divmod(position, BLOCK_SLOTS)
        return self._blocks[at] * BLOCK_SLOTS + offset

    def set_of(self, slots: Iterable[int]) -> int:
        bitmap = bytearray(len(self._blocks) * BLOCK_BYTES)
        for slot in slots:
            block, offset = divmod(slot, BLOCK_SLOTS)
            if block in self._starts:
                bitmap[self._starts[block] + (offset >> 3)] |= 1 << (offset & 7)
        return int.from_bytes(bitmap, "little")

    def hits(self, bits: int, score: float, limit: int) -> list[Hit]:
        """Up to `limit` of a set: current entries before retired ones, and the newest first."""
        hits: list[Hit] = []
        for shelf in Shelf:
            for position in members(bits & self[shelf.term]):
                if len(hits) >= limit:
                    return hits
                hits.append(Hit(number_in(self.slot_at(position)), shelf, score))
        return hits
