"""Writes postings."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from memory.search.bitsets import without
from memory.search.blocks import BLOCK_SLOTS, pack, unpack
from memory.search.sql import column, copy, each, lines, run

SPAN = 8

_KEYS = f"{column('terms')}, {column('blocks', 'int')}"
_BY_BLOCK = each(
    f"unnest({_KEYS}) AS wanted (term, block)",
    """SELECT ctid, term, block, members FROM search_posting
       WHERE project_id = %(project)s AND term = wanted.term AND block = wanted.block""",
)
_SPAN_BEFORE = each(
    f"unnest({_KEYS}) AS wanted (term, block)",
    f"""SELECT ctid FROM search_posting WHERE project_id = %(project)s AND term = wanted.term
        AND block BETWEEN wanted.block - {SPAN} AND wanted.block - 1""",
)


class PostingChanges:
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
        stored = {(term, block): unpack(packed) for term, block, packed in rows}
        new, changed, emptied = [], {}, []
        for key in keys:
            before = stored.get(key, 0)
            after = without(before, self._unposted.get(key, 0)) | self._posted.get(key, 0)
            if before and not after:
                emptied.append(key)
            elif after and not before:
                new.append((project_id, *key, pack(after)))
            elif after != before:
                changed[key] = pack(after)
        if new:
            copy("search_posting (project_id, term, block, members)", new)
            _gather(project_id, [(term, block) for _, term, block, _ in new])
        if changed:
            # Unlike UPDATE ... FROM, an upsert always finds its rows by the primary key.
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


def _gather(project_id: int, new: list[tuple[str, int]]) -> None:
    """When a term reaches a new span of blocks, write its rows of the last span again, together.

    They were written far apart in time, so each lies on a different page. At a million entries,
    reading those pages would be most of a query's cost.
    """
    if keys := [(term, block) for term, block in new if block > 0 and block % SPAN == 0]:
        run(
            f"""WITH moved AS (
                    DELETE FROM search_posting
                    WHERE ctid = ANY(ARRAY(SELECT found.ctid FROM {_SPAN_BEFORE}))
                    RETURNING *
                ) INSERT INTO search_posting SELECT * FROM moved ORDER BY term, block""",
            _naming(project_id, keys),
        )


def _note(sets: dict[tuple[str, int], int], slot: int, terms: Iterable[str]) -> None:
    block, offset = divmod(slot, BLOCK_SLOTS)
    bit = 1 << offset
    for term in terms:
        sets[term, block] |= bit


def _naming(project_id: int, keys: Collection[tuple[str, int]]) -> dict[str, object]:
    terms, blocks = lines(term for term, _ in keys), lines(block for _, block in keys)
    return {"project": project_id, "terms": terms, "blocks": blocks}
