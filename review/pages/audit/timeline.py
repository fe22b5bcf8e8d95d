"""Lays out a lineage as a picture: a lane for each wording, and a bar for each entry.

An entry that brings old words back lands in their lane, so a reversal looks like one. Steps are
evenly spaced, because minutes and years sit side by side in one lineage. Positions across are
percentages, so the picture fills any width and its text keeps its size.
"""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from memory.models import Entry

# In pixels. `.lanes > li` in audit.css has the same height.
LANE_HEIGHT = 40
AXIS_HEIGHT = 40
LEAST_COLUMN_WIDTH = 64
# On each side, in columns.
MARGIN = 0.1


class Bar(NamedTuple):
    entry: Entry
    x: str
    y: int
    width: str
    # Where it ends, if nothing took its place.
    stop: str


class Join(NamedTuple):
    x1: str
    y1: int
    x2: str
    y2: int
    is_reversal: bool


class Tick(NamedTuple):
    x: str
    moment: datetime.datetime | None


class Timeline(NamedTuple):
    # The first entry in each lane.
    lanes: list[Entry]
    bars: list[Bar]
    joins: list[Join]
    ticks: list[Tick]
    width: int
    axis: int
    height: int


def draw(entries: Sequence[Entry]) -> Timeline:
    """`entries` are oldest first."""
    moments, begins, stops = _columns(entries)
    right = len(moments)
    ends = {entry.number: _end(entry, begins, stops, right) for entry in entries}
    lanes, lane_of = _lanes(entries, begins, ends)

    def across(columns: float) -> str:
        return f"{100 * columns / (right + 2 * MARGIN):.2f}%"

    def x(column: int) -> str:
        return across(MARGIN + column)

    def y(number: int) -> int:
        return lane_of[number] * LANE_HEIGHT + LANE_HEIGHT // 2

    def bar(entry: Entry) -> Bar:
        n = entry.number
        stop = x(stops[n]) if n in stops else ""
        return Bar(entry, x(begins[n]), y(n), across(ends[n] - begins[n]), stop)

    bars = list(map(bar, entries))
    joins = [
        Join(x(ends[old]), y(old), x(begins[new.number]), y(new.number), bool(new.revives))
        for new in entries
        for old in new.replaces or filter(None, [new.revives])
        if old in begins
    ]
    ticks = [Tick(x(column), moment) for column, moment in enumerate(moments)]
    axis = len(lanes) * LANE_HEIGHT
    return Timeline(lanes, bars, joins, ticks, right * LEAST_COLUMN_WIDTH, axis, axis + AXIS_HEIGHT)


def _columns(
    entries: Sequence[Entry],
) -> tuple[list[datetime.datetime | None], dict[int, int], dict[int, int]]:
    """Each column's time, the column where each entry begins, and where some end unreplaced."""
    turns = [(e.since, e.admitted_seq, e.number, False, e) for e in entries]
    turns += [
        (e.retired_at or e.since, e.stopped_seq or 0, e.number, True, e)
        for e in entries
        if not e.is_current and not e.replaced_by
    ]
    moments: list[datetime.datetime | None] = []
    begins: dict[int, int] = {}
    stops: dict[int, int] = {}
    for column, (*_, is_stop, entry) in enumerate(sorted(turns)):
        (stops if is_stop else begins)[entry.number] = column
        moments.append(entry.retired_at if is_stop else entry.since)
    return moments, begins, stops


def _end(entry: Entry, begins: dict[int, int], stops: dict[int, int], right: int) -> int:
    successors = [begins[number] for number in entry.replaced_by if number in begins]
    # An adopted source may date a successor before the record that it replaces.
    return max(stops.get(entry.number, min(successors, default=right)), begins[entry.number] + 1)


def _lanes(
    entries: Sequence[Entry], begins: dict[int, int], ends: dict[int, int]
) -> tuple[list[Entry], dict[int, int]]:
    last_in_lane: list[Entry] = []
    first_in_lane: list[Entry] = []
    lane_of: dict[int, int] = {}
    for entry in entries:
        free = (
            lane
            for lane, last in enumerate(last_in_lane)
            if last.fingerprint == entry.fingerprint and ends[last.number] <= begins[entry.number]
        )
        lane = lane_of[entry.number] = next(free, len(last_in_lane))
        if lane == len(last_in_lane):
            first_in_lane.append(entry)
            last_in_lane.append(entry)
        last_in_lane[lane] = entry
    return first_in_lane, lane_of
