"""The query behind the queue: what waits, how urgently, and whose turn it is."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from memory.models import Batch
from memory.models.numbered import MAX_NUMBER, row_id
from memory.permissions import Caller
from memory.reads import turns
from memory.reads.owners import LINES
from memory.reads.turns import Turn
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


class Kind(NamedTuple):
    """One reason to wait. Each query gives `_COLUMNS` for the rows of one of the projects."""

    # What its items are. Several rows can be about one entry.
    what: str
    # What its rows are, to a question or an assignment.
    noun: str
    query: str


# A row is `topic`, and part of the item `id`. Someone other than `author` must decide it.
# While it is `stuck`, the reader has nothing to decide there.
_COLUMNS = "id, urgency, since, topic, author, stuck"
_NOBODY = "NULL::bigint"

KINDS = {
    # A divergence that an import answers is part of that import until its proposal is decided.
    "divergences": Kind(
        "entry",
        "check",
        f"""SELECT entry_id, 0, recorded_at, id, {_NOBODY}, false FROM memory_check c
            WHERE is_open AND entry_id BETWEEN low AND high
              AND (batch_id IS NULL OR NOT EXISTS (
                  SELECT {_IN_BATCH} c.batch_id AND answers_id = c.id OFFSET 0))
              AND NOT (batch_id IS NOT NULL AND batch_id IN ({_SCANS}))""",
    ),
    # A finding that a proposal from elsewhere answers is decided with that proposal.
    "scans": Kind(
        "batch",
        "batch",
        f"""SELECT id, 0, imported_at, id, (SELECT author_id {_IN_BATCH} b.id LIMIT 1),
                NOT EXISTS (SELECT {_IN_BATCH} b.id OFFSET 0) AND NOT EXISTS (
                    SELECT FROM memory_check
                    WHERE is_open AND entry_id BETWEEN low AND high AND batch_id = b.id
                      AND NOT {_ANSWERED.format("(entry_id - low)::int")} OFFSET 0)
            FROM memory_batch b
            WHERE id IN ({_SCANS}) AND (
                id IN (SELECT batch_id FROM memory_check
                       WHERE is_open AND entry_id BETWEEN low AND high)
                OR EXISTS (SELECT {_IN_BATCH} b.id OFFSET 0))""",
    ),
    # A suspended entry waits for its correction, if it has one, or for a lead who did not write it.
    "suspended": Kind(
        "cause",
        "entry",
        f"""SELECT low + cause, 1, since, low + cause, {_NOBODY}, NOT EXISTS (
                SELECT FROM memory_entry e
                WHERE project_id = project AND suspended_by = cause AND cause = ANY(premises)
                  AND NOT (is_independent AND author_id = ANY(%(ours)s::bigint[]))
                  AND NOT {_ANSWERED.format("e.number")}
                OFFSET 0)
            FROM (SELECT suspended_by, min(suspended_at) FROM memory_entry
                  WHERE project_id = project AND suspended_by IS NOT NULL GROUP BY 1
            ) AS causes (cause, since)""",
    ),
    # One lead's ruling waits for another's. Where they disagree, either can give way.
    "conflicts": Kind(
        "conflict",
        "conflict",
        """SELECT id, 2, opened_at, id, (
                SELECT min(author_id) FROM memory_motion
                WHERE is_open AND id BETWEEN low AND high AND kind = 'ruling' AND about = c.number
                HAVING count(*) = 1), false
           FROM memory_conflict c WHERE is_open AND id BETWEEN low AND high""",
    ),
    # Only before the leads who can second it. A ruling is part of its conflict.
    "motions": Kind(
        "motion",
        "motion",
        """SELECT id, 2, opened_at, id, author_id, false FROM memory_motion
           WHERE is_open AND id BETWEEN low AND high AND kind <> 'ruling'
             AND is_lead AND author_id <> reader""",
    ),
    "changes": Kind(
        "entry",
        "proposal",
        f"""SELECT low + replaces[1], 3, filed_at, id, author_id, false FROM memory_proposal
            WHERE {_LOOSE} AND replaces[1] IS NOT NULL""",
    ),
    "expiring": Kind(
        "entry",
        "entry",
        f"""SELECT id, 4, greatest(since, ends_on - %(notice)s), id, {_NOBODY}, false
            FROM memory_entry
            WHERE project_id = project AND state = 'current' AND ends_on <= soon
              AND let_lapse_by_id IS NULL""",
    ),
    "additions": Kind(
        "proposal",
        "proposal",
        f"""SELECT id, 5, filed_at, id, author_id, false FROM memory_proposal
            WHERE {_LOOSE} AND replaces[1] IS NULL""",
    ),
    "imports": Kind(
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
_OWNER = """(
    SELECT actor FROM unnest(
        %(owner_actor)s::bigint[], %(owner_project)s::bigint[], %(owner_person)s::bigint[],
        %(owner_pattern)s::text[]) AS owners (actor, owned, person, pattern)
    WHERE owned = project AND lines ~ pattern AND actor IS DISTINCT FROM author
      AND NOT (is_independent AND person IS NOT DISTINCT FROM (
          SELECT person_id FROM memory_actor WHERE id = author))
    LIMIT 1)"""
_LINES = f"""CASE
    WHEN project <> ALL(%(owner_project)s::bigint[]) THEN NULL
    WHEN what IN ('entry', 'cause') THEN (SELECT {LINES} FROM memory_entry WHERE id = rows.id)
    WHEN what = 'proposal' THEN (SELECT {LINES} FROM memory_proposal WHERE id = rows.id)
    WHEN what = 'conflict' THEN ({_OF_ENTRIES}(ARRAY(
        SELECT low + unnest(entries) FROM memory_conflict WHERE id = rows.id)))
    WHEN what = 'batch' THEN concat_ws(E'\\n',
        (SELECT string_agg(DISTINCT lines, E'\\n') FROM (SELECT {LINES} {_SAMPLE}) AS s (lines)),
        ({_OF_ENTRIES}(ARRAY(SELECT low + replaces[1] {_SAMPLE}) || ARRAY(
            SELECT entry_id FROM memory_check
            WHERE is_open AND entry_id BETWEEN low AND high AND batch_id = rows.id LIMIT {SAMPLED}
        ))))
    END"""

_CAN = "(is_lead <> coalesce(author = ANY(%(exceptions)s::bigint[]), false) AND NOT stuck)"
# An owner who cannot decide it can still have their say, once.
_HAS_A_SAY = """(
    what IN ('entry', 'proposal') AND NOT coalesce(author = ANY(%(ours)s::bigint[]), false)
    AND NOT EXISTS (
        SELECT FROM memory_comment WHERE author_id = reader AND (
            noun = 'proposal' AND proposal_id = topic OR noun = 'check' AND divergence_id = topic)
        OFFSET 0))"""
_TURN = f"""CASE
    WHEN marked IN ({Turn.ASKED}, {Turn.ELSEWHERE}) THEN marked
    WHEN marked = {Turn.RETURNED} AND {_CAN} AND coalesce(assignee, reader) = reader THEN marked
    WHEN assignee = reader THEN {Turn.ASSIGNED}
    WHEN assignee IS NULL AND owner = reader AND ({_CAN} OR {_HAS_A_SAY}) THEN {Turn.OWNED}
    WHEN NOT {_CAN} THEN {Turn.ELSEWHERE}
    WHEN assignee IS NOT NULL OR (owner IS NOT NULL AND since > %(fresh)s) THEN {Turn.COLLEAGUE}
    ELSE {Turn.OPEN} END"""

_ROWS = """
    SELECT rows.*, marked, question, assignee_id AS assignee, {owner} AS owner
    FROM (SELECT *, {lines} AS lines FROM ({kinds}) AS rows {fence}) AS rows
    LEFT JOIN unnest(
        %(mark_noun)s::text[], %(mark_id)s::bigint[], %(mark_turn)s::int[],
        %(mark_question)s::bigint[]
    ) AS marks (noun, id, marked, question) ON (marks.noun, marks.id) = (rows.noun, topic)
    LEFT JOIN memory_assignment a
        ON is_open AND (project_id, a.noun, about) = (project, rows.noun, topic - low)
        AND assignee_id = ANY(%(writers)s::bigint[]) AND assignee_id IS DISTINCT FROM author
    {fence}
"""
# Of an entry's rows, one stands for it: a question to the reader, or else a proposal, which
# answers whatever else is the matter with it. The least array is that row's.
_STANDING = f"""ARRAY[
    CASE WHEN turn = {Turn.ASKED} THEN 0 WHEN noun = 'proposal' THEN 1 ELSE 2 END, turn,
    CASE WHEN noun = 'proposal' THEN topic ELSE 0 END, coalesce(question, 0),
    coalesce(assignee, 0), coalesce(owner, 0)]"""
_TURNS = f"SELECT *, {_TURN} AS turn FROM ({{}}) AS rows OFFSET 0"
_MERGED = f"""
    SELECT what, id, project, min(urgency) AS urgency, min(since) AS since, bit_or(kind) AS kinds,
           min({_STANDING}) AS standing
    FROM ({_TURNS}) AS rows GROUP BY what, id, project"""
_SINGLE = f"SELECT what, id, project, urgency, since, kind, {_STANDING} FROM ({_TURNS}) AS rows"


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
    owner: int


class Group(NamedTuple):
    """Items that are alike to every filter."""

    project: int
    kinds: frozenset[str]
    is_mine: bool
    size: int


def ordered(callers: Sequence[Caller], kinds: Sequence[str], limit: int, offset: int) -> list[Row]:
    values = _values(callers) | {"kinds": sum(map(_bit, kinds)), "limit": limit, "offset": offset}
    found = fetch(
        f"""
        SELECT what, id, urgency, since, coalesce(
            CASE WHEN urgency < 2 AND what IN ('entry', 'cause')
            THEN (SELECT sum(reads) FROM memory_readership WHERE entry_id = id) END, 0)::bigint
            AS reads, standing[2:]
        FROM ({_items(values)}) AS items WHERE kinds & %(kinds)s > 0
        ORDER BY least(standing[2], {Turn.COLLEAGUE}), greatest(urgency, 1), reads DESC, since, id
        LIMIT %(limit)s OFFSET %(offset)s
        """,
        values,
    )
    return [Row(*row, *standing) for *row, standing in found]


def grouped(callers: Sequence[Caller]) -> list[Group]:
    values = _values(callers)
    found = fetch(
        f"""SELECT project, kinds, standing[2] <= {Turn.OPEN}, count(*)
            FROM ({_items(values)}) AS items GROUP BY 1, 2, 3""",
        values,
    )
    return [
        Group(project, frozenset(kind for kind in KINDS if bits & _bit(kind)), is_mine, size)
        for project, bits, is_mine, size in found
    ]


def _bit(kind: str) -> int:
    return 1 << list(KINDS).index(kind)


def _items(values: dict[str, Any]) -> str:
    kinds = defaultdict(list)
    for name, (what, noun, query) in KINDS.items():
        kinds[_MERGED if what == "entry" else _SINGLE].append(
            f"""SELECT '{what}' AS what, '{noun}' AS noun, {_bit(name)} AS kind, *
                FROM {_PROJECTS}, LATERAL ({query} OFFSET 0) AS found ({_COLUMNS})"""
        )
    # Without owners, no row's text is read. With them, the fences see that it is read only once.
    owning = {"owner": _NOBODY, "lines": "''", "fence": ""}
    if values["owner_actor"]:
        owning = {"owner": _OWNER, "lines": _LINES, "fence": "OFFSET 0"}
    return " UNION ALL ".join(
        shape.format(_ROWS.format(kinds=" UNION ALL ".join(parts), **owning))
        for shape, parts in kinds.items()
    )


def _values(callers: Sequence[Caller]) -> dict[str, Any]:
    projects = [caller.project for caller in callers]
    return turns.facts(callers) | {
        "projects": [project.pk for project in projects],
        "lows": [row_id(project.pk, 0) for project in projects],
        "highs": [row_id(project.pk, MAX_NUMBER) for project in projects],
        "soon": [project.today() + NOTICE for project in projects],
        "notice": NOTICE.days,
    }
