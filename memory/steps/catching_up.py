"""After a repair: all that acts would have done to the rows which an alteration hid from them."""

from collections.abc import Collection

from memory.ledger.append import Act
from memory.models import graph
from memory.models.numbered import MAX_NUMBER, row_id
from memory.sql import fetch
from memory.steps.cascading import cascade
from memory.steps.nesting import nest
from memory.steps.retiring import settle_retirements

_STILL_NAMED = """
    SELECT DISTINCT named FROM (
        SELECT unnest(premises) FROM memory_entry
        WHERE id BETWEEN %(base)s AND %(last)s AND state = 'current'
      UNION SELECT unnest(replaces || premises) FROM memory_proposal
        WHERE id BETWEEN %(base)s AND %(last)s AND status = 'pending'
      UNION SELECT (entry_id - %(base)s)::int FROM memory_check
        WHERE entry_id BETWEEN %(base)s AND %(last)s AND is_open
      UNION SELECT unnest(entries) FROM memory_conflict
        WHERE id BETWEEN %(base)s AND %(last)s AND is_open
    ) AS links (named)
    WHERE (SELECT state FROM memory_entry WHERE id = %(base)s + named) <> 'current'
    ORDER BY named
"""


def catch_up(act: Act, restored: Collection[int]) -> None:
    span = {"base": row_id(act.project.pk, 0), "last": row_id(act.project.pk, MAX_NUMBER)}
    before = None
    # What passes to a successor may find that one retired too.
    while before != act.head.seq:
        before = act.head.seq
        settle_retirements(act, [number for (number,) in fetch(_STILL_NAMED, span)], again=True)
    cascade(act, {*restored, *graph.unfounded(act.project)})
    nest(act, restored)
