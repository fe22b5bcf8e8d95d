"""For each term, the slots that hold it.

Slots are grouped in blocks, one row for each term and block. A write therefore changes a few small
rows whatever the size of the project, and a read gets whole sets in one round trip.
"""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import reduce
from operator import or_

from memory.search.bitsets import members, without
from memory.search.shelves import Hit, Shelf, number_in
from memory.search.sql import column, each, lines, run

# These are a stored format. A row's members are a bitmap of the whole block or, while they are
# few, a list of two-byte offsets. The length tells which.
BLOCK_SLOTS = 8192
BLOCK_BYTES = BLOCK_SLOTS // 8
LONGEST_LIST = 24

_BY_TERM = each(
    f"unnest({column('terms')}) AS wanted (term)",
    """SELECT term, block, members FROM search_posting
       WHERE project_id = %(project)s AND term = wanted.term AND block >= %(first)s""",
)
_KEYS = f"{column('terms')}, {column('blocks', 'int')}"
_BY_BLOCK = each(
    f"unnest({_KEYS}) AS wanted (term, block)",
    """SELECT ctid, term, block, members FROM search_posting
       WHERE project_id = %(project)s AND term = wanted.term AND block = wanted.block""",
)
_FIRST_BLOCK_OF_PROPOSALS = -(2**31)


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
        if term not in self:
            return 0
        if term not in self._sets:
            bitmap = bytearray(len(self._blocks) * BLOCK_BYTES)
            for block, packed in self._rows[term]:
                if block in self._starts:
                    _unpack_into(bitmap, self._starts[block], packed)
            self._sets[term] = int.from_bytes(bitmap, "little")
        return self._sets[term]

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


class Changes:
    """Slots to take out from under terms, and slots to post, applied in that order."""

    def __init__(self) -> None:
        self._posted: dict[tuple[str, int], int] = defaultdict(int)
        self._unposted: dict[tuple[str, int], int] = defaultdict(int)

    def post(self, slot: int, terms: Iterable[str]) -> None:
        _note(self._posted, slot, terms)

    def unpost(self, slot: int, terms: Iterable[str]) -> None:
        _note(self._unposted, slot, terms)

    def save(self, project_id: int) -> None:
        keys = sorted(self._posted.keys() | self._unposted.keys())
        rows = run(
            f"SELECT found.term, found.block, members FROM {_BY_BLOCK}", _naming(project_id, keys)
        )
        stored = {(term, block): _unpack(packed) for term, block, packed in rows}
        changed, emptied = {}, []
        for key in keys:
            before = stored.get(key, 0)
            after = without(before, self._unposted.get(key, 0)) | self._posted.get(key, 0)
            if before and not after:
                emptied.append(key)
            elif after != before:
                changed[key] = _pack(after)
        if changed:
            run(
                f"""INSERT INTO search_posting (project_id, term, block, members)
                    SELECT %(project)s, * FROM unnest({_KEYS}, %(members)b::bytea[])
                    ON CONFLICT (project_id, term, block)
                    DO UPDATE SET members = excluded.members""",
                {**_naming(project_id, changed), "members": list(changed.values())},
            )
        if emptied:
            run(
                f"""DELETE FROM search_posting
                    WHERE ctid = ANY(ARRAY(SELECT found.ctid FROM {_BY_BLOCK}))""",
                _naming(project_id, emptied),
            )


def _note(sets: dict[tuple[str, int], int], slot: int, terms: Iterable[str]) -> None:
    block, offset = divmod(slot, BLOCK_SLOTS)
    bit = 1 << offset
    for term in terms:
        sets[term, block] |= bit


def _naming(project_id: int, keys: Collection[tuple[str, int]]) -> dict[str, object]:
    terms, blocks = lines(term for term, _ in keys), lines(block for _, block in keys)
    return {"project": project_id, "terms": terms, "blocks": blocks}


def _pack(bits: int) -> bytes:
    offsets: list[int] = []
    rest = bits
    while rest and len(offsets) < LONGEST_LIST:
        offsets.append(rest.bit_length() - 1)
        rest ^= 1 << offsets[-1]
    if rest:
        return bits.to_bytes(BLOCK_BYTES, "little")
    return struct.pack(f"<{len(offsets)}H", *offsets)


def _unpack(packed: bytes) -> int:
    if len(packed) == BLOCK_BYTES:
        return int.from_bytes(packed, "little")
    return sum(1 << offset for (offset,) in struct.iter_unpack("<H", packed))


def _unpack_into(bitmap: bytearray, start: int, packed: bytes) -> None:
    if len(packed) == BLOCK_BYTES:
        bitmap[start : start + BLOCK_BYTES] = packed
    else:
        for (offset,) in struct.iter_unpack("<H", packed):
            bitmap[start + (offset >> 3)] |= 1 << (offset & 7)
