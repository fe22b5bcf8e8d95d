"""Lays out an entry's premises and dependents as a small graph, premises on top."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import east_asian_width

from memory.models import Entry

WIDTH, HEIGHT, ACROSS, DOWN = 168, 58, 12, 32
COLUMNS = 25


class Node(NamedTuple):
    entry: Entry
    x: int
    y: int
    lines: list[str]


class Drawing(NamedTuple):
    width: int
    height: int
    nodes: list[Node]
    # SVG paths, each from a premise down to what rests on it.
    edges: list[str]


def draw(layers: Sequence[Sequence[Entry]]) -> Drawing:
    step = WIDTH + ACROSS
    widest = max(map(len, layers))
    nodes = {
        entry.number: Node(
            entry,
            1 + column * step + (widest - len(layer)) * step // 2,
            1 + row * (HEIGHT + DOWN),
            _wrapped(entry.statement or "erased"),
        )
        for row, layer in enumerate(layers)
        for column, entry in enumerate(layer)
    }
    edges = [
        _curve(nodes[premise], node)
        for node in nodes.values()
        for premise in node.entry.premises
        if premise in nodes and nodes[premise].y < node.y
    ]
    height = len(layers) * (HEIGHT + DOWN) - DOWN + 2
    return Drawing(widest * step - ACROSS + 2, height, list(nodes.values()), edges)


def _curve(top: Node, bottom: Node) -> str:
    x1, y1, x2, y2 = top.x + WIDTH // 2, top.y + HEIGHT, bottom.x + WIDTH // 2, bottom.y
    return f"M{x1} {y1}C{x1} {y2 - 8} {x2} {y1} {x2} {y2 - 6}v6"


def _wrapped(statement: str) -> list[str]:
    """Two lines. SVG does not wrap text, and wide characters take two columns."""
    rest, lines = " ".join(statement.split()), []
    for _ in range(2):
        widths = accumulate(1 + (east_asian_width(c) in "WF") for c in rest[:COLUMNS])
        fits = sum(width <= COLUMNS for width in widths)
        if fits < len(rest) and (space := rest.rfind(" ", 0, fits + 1)) > fits // 2:
            fits = space
        lines.append(rest[:fits])
        rest = rest[fits:].lstrip()
    return [lines[0], lines[1][: COLUMNS - 1] + "…" if rest else lines[1]]
