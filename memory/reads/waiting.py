"""The query behind the queue: what waits, how urgently, and whose turn it is."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from memory.ledger.snapshot import snapshot
from memory.models import Batch, Role
from memory.models.numbered import MAX_NUMBER, SPAN, row_id
from memory.permissions import Caller
from memory.reads.owners import LINES
from memory.reads.turns import NOUNS, Turn, Turns
from memory.sql import fetch

NOTICE = datetime.timedelta(days=7)
# How many of a batch's proposals are looked at to find its owners.
SAMPLED = 200

_LOOSE = "status = 'pending' AND batch_id IS NULL AND id BETWEEN low AND high"
_IN_BATCH = "FROM memory_proposal WHERE status = 'pending' AND batch_id ="
_SCANS = f"SELECT id FROM memory_batch WHERE format = '{Batch.SCAN}' AND id BETWEEN low AND high"
_ANSWERED = """EXISTS (
    SELECT FROM memory_proposal
    WHERE replaces @> ARRAY[{}] AND status = 'pending' AND project_id = project OFFSET 0)"""
_PROJECTS = """
    unnest(%(projects)s::bigint[], %(lows)s::bigint[], %(highs)s::bigint[], %(soon)s::date[],
           %(readers)s::bigint[], %(leading)s::bool[], %(independent)s::bool[])
    AS projects (project, low, high, soon, reader, is_lead, is_independent)"""


class Reason(NamedTuple):
    """Why something waits. Its query gives `_COLUMNS` for the rows of one project."""

    # What its items are. Several rows can be about one entry.
    what: str
    # What its rows are, to a question or an assignment.
    noun: str
    query: str


# A row is `topic`, and part of the item `id`. Someone other than `author` must decide it.
# While it is `stuck`, the reader has nothing to decide there.
_COLUMNS = "id, urgency, since, topic, author, stuck"
_NOBODY = "NULL::bigint"

# By the kind that the queue's filter names.
REASONS = {
    # A divergence that an import answers is part of that import until its proposal is decided.
    "divergences": Reason(
        "entry",
        "check",
        f"""SELECT entry_id, 0, recorded_at, id, {_NOBODY}, false FROM memory_check c
            WHERE is_open AND entry_id BETWEEN low AND high
              AND (batch_id IS NULL OR NOT EXISTS (
                  SELECT {_IN_BATCH} c.batch_id AND answers_id = c.id OFFSET 0))
              AND NOT (batch_id IS NOT NULL AND batch_id IN ({_SCANS}))""",
    ),
    # A finding that a proposal from elsewhere answers is decided with that proposal.
    "scans": Reason(
        "batch",
        "batch",
        f"""SELECT id, 0, imported_at, id, (SELECT author_id {_IN_BATCH} b.id LIMIT 1),
                NOT EXISTS (SELECT {_IN_BATCH} b.id OFFSET 0) AND NOT EXISTS (
                    SELECT FROM memory_check c
                    WHERE is_open AND entry_id BETWEEN low AND high AND batch_id = b.id
                      AND NOT {_ANSWERED.format("(c.entry_id - low)::int")} OFFSET 0)
            FROM memory_batch b
            WHERE id IN ({_SCANS}) AND (
                id IN (SELECT batch_id FROM memory_check
                       WHERE is_open AND entry_id BETWEEN low AND high)
                OR EXISTS (SELECT {_IN_BATCH} b.id OFFSET 0))""",
    ),
    # A suspended entry waits for its premises, its correction, or a lead who did not write it.
    # Only its latest author counts here, so that one which every lead has had a hand in is a turn.
    "suspended": Reason(
        "cause",
        "entry",
        f"""SELECT low + cause, 1, since, low + cause, {_NOBODY}, NOT EXISTS (
                SELECT FROM memory_entry e
                WHERE project_id = project AND suspended_by = cause
                  AND NOT EXISTS (
                      SELECT FROM unnest(e.premises) premise, memory_entry
                      WHERE id = low + premise AND suspended_by IS NOT NULL OFFSET 0)
                  AND NOT (is_independent AND author_id = ANY(%(ours)s::bigint[]))
                  AND NOT {_ANSWERED.format("e.number")}
                OFFSET 0)
            FROM (SELECT suspended_by, min(suspended_at) FROM memory_entry
                  WHERE project_id = project AND suspended_by IS NOT NULL GROUP BY 1
            ) AS causes (cause, since)""",
    ),
    # One lead's ruling waits for another's. Where they disagree, either can give way.
    "conflicts": Reason(
        "conflict",
        "conflict",
        """SELECT id, 2, opened_at, id, (
                SELECT min(author_id) FROM memory_motion
                WHERE is_open AND id BETWEEN low AND high AND kind = 'ruling' AND about = c.number
                HAVING count(*) = 1), false
           FROM memory_conflict c WHERE is_open AND id BETWEEN low AND high""",
    ),
    # Only before the leads who can second it. A ruling is part of its conflict.
    "motions": Reason(
        "motion",
        "motion",
        """SELECT id, 2, opened_at, id, author_id, false FROM memory_motion
           WHERE is_open AND id BETWEEN low AND high AND kind <> 'ruling'
             AND is_lead AND author_id <> reader""",
    ),
    "changes": Reason(
        "entry",
        "proposal",
        f"""SELECT low + replaces[1], 3, filed_at, id, author_id, false FROM memory_proposal
            WHERE {_LOOSE} AND replaces[1] IS NOT NULL""",
    ),
    "expiring": Reason(
        "entry",
        "entry",
        f"""SELECT id, 4, greatest(since, ends_on - %(notice)s), id, {_NOBODY}, false
            FROM memory_entry
            WHERE project_id = project AND state = 'current' AND ends_on <= soon
              AND let_lapse_by_id IS NULL""",
    ),
    "additions": Reason(
        "proposal",
        "proposal",
        f"""SELECT id, 5, filed_at, id, author_id, false FROM memory_proposal
            WHERE {_LOOSE} AND replaces[1] IS NULL""",
    ),
    "imports": Reason(
        "batch",
        "batch",
        f"""SELECT id, CASE WHEN (SELECT max(answers_id) {_IN_BATCH} b.id) > 0 THEN 0 ELSE 5 END,
                   imported_at, id, author_id, false
            FROM memory_batch b
            WHERE id BETWEEN low AND high AND format <> '{Batch.SCAN}'
              AND EXISTS (SELECT {_IN_BATCH} b.id OFFSET 0)""",
    ),
}

_OF_ENTRIES = f"SELECT string_agg({LINES}, E'\\n') FROM memory_entry WHERE id = ANY"
_SAMPLE = f"{_IN_BATCH} rows.id LIMIT {SAMPLED}"
# The owners of the item in `rows`.
_OWNERS = f"""
    FROM (SELECT CASE
        WHEN what IN ('entry', 'cause') THEN (SELECT {LINES} FROM memory_entry WHERE id = rows.id)
        WHEN what = 'proposal' THEN (SELECT {LINES} FROM memory_proposal WHERE id = rows.id)
        WHEN what = 'conflict' THEN ({_OF_ENTRIES}(ARRAY(
            SELECT low + unnest(entries) FROM memory_conflict WHERE id = rows.id)))
        WHEN what = 'batch' THEN concat_ws(E'\\n',
            (SELECT string_agg(DISTINCT text, E'\\n') FROM (SELECT {LINES} {_SAMPLE}) AS s (text)),
            ({_OF_ENTRIES}(ARRAY(SELECT low + replaces[1] {_SAMPLE}) || ARRAY(
                SELECT entry_id FROM memory_check
                WHERE is_open AND entry_id BETWEEN low AND high AND batch_id = rows.id
                LIMIT {SAMPLED}))))
        END OFFSET 0) AS about (lines),
    unnest(%(owners)s::bigint[], %(owner_projects)s::bigint[], %(owner_people)s::bigint[],
           %(owner_patterns)s::text[]) AS owners (actor, owned, person, pattern)
    WHERE owned = project AND lines ~ pattern"""
# True if the reader owns it, false if only a lead who may decide it does, and else null.
# That takes reading its text, which is spared where the answer could change nothing.
_IS_OWNER = f"""CASE WHEN project = ANY(%(reads_all)s::bigint[])
    OR is_lead AND since > %(fresh)s AND project = ANY(%(reads_fresh)s::bigint[])
    THEN (SELECT bool_or(actor = reader) {_OWNERS} AND actor IS DISTINCT FROM author AND NOT (
        is_independent AND person IS NOT DISTINCT FROM (
            SELECT person_id FROM memory_actor WHERE id = author))) END"""

_CAN = "(is_lead <> coalesce(author = ANY(%(exceptions)s::bigint[]), false) AND NOT stuck)"
# An owner who cannot decide it can still have their say, once.
_HAS_A_SAY = """(
    what IN ('entry', 'proposal') AND NOT coalesce(author = ANY(%(ours)s::bigint[]), false)
    AND NOT EXISTS (
        SELECT FROM memory_comment WHERE author_id = reader AND (
            noun = 'proposal' AND proposal_id = topic OR noun = 'check' AND divergence_id = topic)
        OFFSET 0))"""
_UNOWNED = f"CASE WHEN {_CAN} THEN {Turn.OPEN} ELSE {Turn.ELSEWHERE} END"
_BY_OWNER = f"""CASE {_IS_OWNER}
    WHEN true THEN CASE WHEN {_CAN} OR {_HAS_A_SAY} THEN {Turn.OWNED} ELSE {Turn.ELSEWHERE} END
    WHEN false THEN greatest({_UNOWNED}, CASE WHEN since > %(fresh)s THEN {Turn.COLLEAGUE} END)
    ELSE {_UNOWNED} END"""
_TURN = f"""CASE
    WHEN key = ANY(%(asked)s::bigint[]) THEN {Turn.ASKED}
    WHEN key = ANY(%(held)s::bigint[]) THEN {Turn.ELSEWHERE}
    WHEN key = ANY(%(given)s::bigint[]) THEN greatest({_UNOWNED}, {Turn.COLLEAGUE})
    WHEN key = ANY(%(returned)s::bigint[]) AND {_CAN} THEN {Turn.RETURNED}
    WHEN key = ANY(%(assigned)s::bigint[]) THEN {Turn.ASSIGNED}
    ELSE {{}} END"""

# Of an entry's rows, one stands for it: a question to the reader, or else a proposal, which
# answers whatever else is the matter with it. Its precedence, turn and key make the least number.
_PER_KEY = 2**56
_PER_TURN = len(Turn)
_MERGED = f"""
    SELECT 'entry' AS what, id, urgency, since, kinds,
           mod(first / {_PER_KEY}, {_PER_TURN}) AS turn, mod(first, {_PER_KEY}) AS key
    FROM (
        SELECT id, min(urgency) AS urgency, min(since) AS since, bit_or(kind) AS kinds, min(
            (precedence * {_PER_TURN} + turn) * {_PER_KEY} + key) AS first
        FROM (
            SELECT id, urgency, since, kind, key, {{turn}} AS turn, CASE
                WHEN key = ANY(%(asked)s::bigint[]) THEN 0 WHEN noun = 'proposal' THEN 1 ELSE 2
                END AS precedence
            FROM ({{rows}}) AS rows
        ) AS rows GROUP BY id
    ) AS entries"""
_SINGLE = "SELECT what, id, urgency, since, kind, {turn}, key FROM ({rows}) AS rows"


class Row(NamedTuple):
    what: str
    id: int
    urgency: int
    since: datetime.datetime
    reads: int
    turn: int
    # Ids, or 0: the proposal that stands for it, and what decided its turn.
    proposal: int
    question: int
    assignee: int


class Group(NamedTuple):
    """Items that are alike to every filter."""

    project: int
    kinds: frozenset[str]
    is_mine: bool
    size: int


def ordered(callers: Sequence[Caller], kinds: Sequence[str], limit: int, offset: int) -> list[Row]:
    turns = Turns(callers)
    found = _fetch(
        f"""
        SELECT what, id, urgency, since, coalesce(
            CASE WHEN urgency < 2 AND what IN ('entry', 'cause')
            THEN (SELECT sum(reads) FROM memory_readership WHERE entry_id = id) END, 0)::bigint
            AS reads, turn, key
        FROM ({_items(turns)}) AS items WHERE kinds & %(kinds)s > 0
        ORDER BY least(turn, {Turn.COLLEAGUE}), greatest(urgency, 1), reads DESC, since, id
        LIMIT %(limit)s OFFSET %(offset)s
        """,
        _values(turns, in_order=True)
        | {"kinds": sum(map(_bit, kinds)), "limit": limit, "offset": offset},
    )
    return [Row._make([*row, *_behind(turns, key)]) for *row, key in found]


def grouped(callers: Sequence[Caller]) -> list[Group]:
    turns = Turns(callers)
    found = _fetch(
        f"""SELECT id / {SPAN}, kinds, turn <= {Turn.OPEN}, count(*)
            FROM ({_items(turns)}) AS items GROUP BY 1, 2, 3""",
        _values(turns, in_order=False),
    )
    return [
        Group(project, frozenset(kind for kind in REASONS if bits & _bit(kind)), is_mine, size)
        for project, bits, is_mine, size in found
    ]


def owners_of(caller: Caller, rows: Sequence[Row]) -> list[list[int]]:
    """For each of these rows of the caller's project, the actors who own it."""
    found = _fetch(
        f"""SELECT ARRAY(SELECT actor {_OWNERS})
            FROM {_PROJECTS}, unnest(%(whats)s::text[], %(ids)s::bigint[])
            WITH ORDINALITY AS rows (what, id, place) ORDER BY place""",
        _values(Turns([caller]), in_order=True)
        | {"whats": [row.what for row in rows], "ids": [row.id for row in rows]},
    )
    return [actors for (actors,) in found]


def _behind(turns: Turns, key: int) -> tuple[int, int, int]:
    topic, noun = divmod(key, len(NOUNS))
    question = turns.marks[key].question if key in turns.marks else 0
    return topic if NOUNS[noun] == "proposal" else 0, question, turns.assignees.get(key, 0)


def _bit(kind: str) -> int:
    return 1 << list(REASONS).index(kind)


def _items(turns: Turns) -> str:
    """A query for (what, id, urgency, since, kinds, turn, key), which takes `_values`."""
    rows = defaultdict(list)
    for name, (what, noun, query) in REASONS.items():
        rows[_MERGED if what == "entry" else _SINGLE].append(
            f"""SELECT '{what}' AS what, '{noun}' AS noun, {_bit(name)} AS kind, *,
                       topic * {len(NOUNS)} + {NOUNS.index(noun)} AS key
                FROM {_PROJECTS}, LATERAL ({query} OFFSET 0) AS found ({_COLUMNS})"""
        )
    turn = _TURN.format(_BY_OWNER if turns.patterns else _UNOWNED)
    return " UNION ALL ".join(
        shape.format(turn=turn, rows=" UNION ALL ".join(parts) + " OFFSET 0")
        for shape, parts in rows.items()
    )


def _values(turns: Turns, *, in_order: bool) -> dict[str, Any]:
    """To be counted, an item of a lead's needs its owners only while others may have it first."""
    projects = [caller.project for caller in turns.callers.values()]
    owning = [caller for caller in turns.callers.values() if caller.actor.pk in turns.patterns]
    return turns.values() | {
        "projects": [project.pk for project in projects],
        "lows": [row_id(project.pk, 0) for project in projects],
        "highs": [row_id(project.pk, MAX_NUMBER) for project in projects],
        "soon": [project.today() + NOTICE for project in projects],
        "notice": NOTICE.days,
        "reads_all": [c.project.pk for c in owning if in_order or c.role != Role.LEAD],
        "reads_fresh": [actor // SPAN for actor in turns.patterns if actor not in turns.readers],
    }


def _fetch(query: str, values: dict[str, Any]) -> list[Any]:
    # The planner's guess at the cost of finding owners would have it compile the query first.
    with snapshot():
        return fetch(query, values, prepared=True)
