"""Writes postings."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from memory.search.bitsets import without
from memory.search.blocks import BLOCK_SLOTS, bits_at, pack, unpack
from memory.search.sql import column, each, lines, run
from memory.sql import copy

SPAN = 8

# Offsets by block and term. As bits, each term of a large batch would take up to a kilobyte.
_Noted = dict[int, dict[str, list[int]]]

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
        self._posted: _Noted = defaultdict(lambda: defaultdict(list))
        self._unposted: _Noted = defaultdict(lambda: defaultdict(list))

    def post(self, slot: int, terms: Iterable[str]) -> None:
        _note(self._posted, slot, terms)

    def unpost(self, slot: int, terms: Iterable[str]) -> None:
        _note(self._unposted, slot, terms)

    def save(self, project_id: int) -> None:
        posted, unposted = _by_key(self._posted), _by_key(self._unposted)
        keys = sorted(posted.keys() | unposted.keys())
        rows = run(
            f"SELECT found.term, found.block, members FROM {_BY_BLOCK}", _naming(project_id, keys)
        )
        changed, emptied = {}, []
        for term, block, packed in rows:
            key, before = (term, block), unpack(packed)
            after = without(before, bits_at(unposted.get(key, ()))) | bits_at(posted.pop(key, ()))
            if not after:
                emptied.append(key)
            elif after != before:
                changed[key] = pack(after)
        if new := [key for key in keys if key in posted]:
            copy(
                "search_posting (project_id, term, block, members)",
                ((project_id, *key, pack(bits_at(posted[key]))) for key in new),
            )
            _gather(project_id, new)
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


def _note(noted: _Noted, slot: int, terms: Iterable[str]) -> None:
    block, offset = divmod(slot, BLOCK_SLOTS)
    offsets = noted[block]
    for term in terms:
        offsets[term].append(offset)


def _by_key(noted: _Noted) -> dict[tuple[str, int], list[int]]:
    return {(term, block): found for block in noted for term, found in noted[block].items()}


def _naming(project_id: int, keys: Collection[tuple[str, int]]) -> dict[str, object]:
    terms, blocks = lines(term for term, _ in keys), lines(block for _, block in keys)
    return {"project": project_id, "terms": terms, "blocks": blocks}
