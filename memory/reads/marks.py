"""What a reader must know about a current entry."""

from collections import defaultdict
from collections.abc import Sequence

from memory.models import Entry, Outcome, Project
from memory.models.identities import identity
from memory.models.marks import Mark, MarkKind
from memory.models.numbered import row_id
from memory.sql import array, fetch

# What `strict` withholds.
DOUBTFUL = frozenset({MarkKind.CONTRADICTED, MarkKind.SOURCE_GONE, MarkKind.CONFLICTED})
MOST_SIDES_NAMED = 10
MOST_OF_A_KIND = 5
# Enough to say who reported what, and to begin the quotation.
SHORTEST_REPORT = 120
_REPORTS = (MarkKind.CONTRADICTED, MarkKind.SOURCE_GONE)


# `+ 0` and `|| ''` keep the planner on the indexes by entry, however stale its statistics are.
_OPEN_ITEMS = f"""
    SELECT 'check', c.number, ARRAY[(c.entry_id - %(base)s)::int], outcome, source, says,
           c.name, of_kind, a.id, a.name
    FROM (
        SELECT *, count(*) OVER alike AS of_kind, rank() OVER (alike ORDER BY id DESC) AS age
        FROM memory_check WHERE is_open AND entry_id = ANY(%(ids)s::bigint[])
        WINDOW alike AS (PARTITION BY entry_id, outcome)
    ) c JOIN memory_actor a ON a.id = c.author_id
    WHERE age <= {MOST_OF_A_KIND}
  UNION ALL
    SELECT 'conflict', number, entries, '', '', '', '', 1, 0, '' FROM memory_conflict
    WHERE is_open AND entries && %(numbers)s::int[] AND project_id + 0 = %(project)s
  UNION ALL
    SELECT 'proposal', number, replaces, kind, '', '', '', 1, 0, '' FROM memory_proposal
    WHERE replaces && %(numbers)s::int[] AND project_id + 0 = %(project)s
      AND status || '' = 'pending'
  ORDER BY 1, 2
"""


def attach_marks(project: Project, entries: Sequence[Entry]) -> None:
    current = {entry.number: entry for entry in entries if entry.is_current}
    if not current:
        return
    marks: dict[int, list[Mark]] = defaultdict(list)
    for number, entry in current.items():
        if cause := entry.suspended_by:
            detail = f"It rests on entry {cause}, which was retired. A lead has yet to confirm it."
            marks[number].append(Mark(MarkKind.SUSPENDED, detail, cause))
    place = {"project": project.pk, "base": row_id(project.pk, 0)}
    ids = array(entry.pk for entry in current.values())
    items = fetch(_OPEN_ITEMS, place | {"ids": ids, "numbers": array(current)}, prepared=True)
    for what, number, about, kind, source, says, name, of_kind, *author in items:
        for marked in current.keys() & about:
            if what == "check":
                mark = _divergence(number, kind, source, says, str(identity(*author)), name)
            elif what == "conflict":
                mark = _conflict(number, about, marked)
            else:
                detail = f"Proposal {number}, to {kind} it, waits for a decision."
                mark = Mark(MarkKind.CHANGE_PENDING, detail, number)
            marks[marked].append(mark._replace(of_kind=of_kind))
    for number, found in marks.items():
        current[number].marks = _latest(found)


def within(marks: Sequence[Mark], room: int) -> list[Mark]:
    """Earlier marks give way, and then reports are cut. The latest of each kind always stays."""
    kept = list(marks)
    latest = {mark.kind: mark for mark in marks}
    for mark in marks:
        if mark is not latest[mark.kind] and sum(len(each.detail) for each in kept) > room:
            kept.remove(mark)
    if sum(len(mark.detail) for mark in kept) <= room:
        return kept
    most = max(room // len(kept), SHORTEST_REPORT)
    return [
        mark._replace(detail=f"{mark.detail[: most - 1]}…")
        if mark.kind in _REPORTS and len(mark.detail) > most
        else mark
        for mark in kept
    ]


def _latest(marks: list[Mark]) -> list[Mark]:
    """Divergences come from the database counted and cut down already."""
    by_kind = defaultdict(list)
    for mark in marks:
        by_kind[mark.kind].append(mark)
    return [
        mark._replace(of_kind=max(mark.of_kind, len(alike)))
        for alike in by_kind.values()
        for mark in alike[-MOST_OF_A_KIND:]
    ]


def _divergence(number: int, outcome: str, source: str, says: str, author: str, name: str) -> Mark:
    report = f"Unreviewed report by {author} (check {number}): {source or 'the source'}"
    # What a scan finds gone may be one name, and not the whole source.
    if outcome == Outcome.GONE and name:
        return Mark(MarkKind.SOURCE_GONE, f"{report}: {says}", number)
    if outcome == Outcome.GONE:
        return Mark(MarkKind.SOURCE_GONE, f"{report} is gone.", number)
    return Mark(MarkKind.CONTRADICTED, f"{report} says “{says}”", number)


def _conflict(number: int, sides: list[int], marked: int) -> Mark:
    others = [str(side) for side in sides[: MOST_SIDES_NAMED + 1] if side != marked]
    unnamed = len(sides) - 1 - len(others)
    more = f" and {unnamed:,} more" if unnamed else ""
    detail = f"In conflict with entry {', '.join(others)}{more}. A lead has yet to rule."
    return Mark(MarkKind.CONFLICTED, detail, number, sides)
