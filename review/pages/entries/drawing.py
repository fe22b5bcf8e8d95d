"""Lays out an entry's premises and dependents as a small graph, premises on top."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import east_asian_width

from memory.models import Entry
from memory.models.graph import Dependent

WIDTH, HEIGHT, ACROSS, DOWN = 168, 58, 12, 32
PER_LAYER, LAYERS_BELOW, COLUMNS = 4, 3, 25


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


def layers_round(entry: Entry, dependents: Mapping[int, Dependent]) -> list[list[int]]:
    layers = [entry.premises[:PER_LAYER], [entry.number]]
    placed = {entry.number}
    for _ in range(LAYERS_BELOW):
        above = set(layers[-1])
        below = [
            n for n, d in dependents.items() if n not in placed and not above.isdisjoint(d.premises)
        ]
        # One that also rests on a neighbour goes under that neighbour.
        beside = set(below)
        layers.append([n for n in below if beside.isdisjoint(dependents[n].premises)][:PER_LAYER])
        placed.update(layers[-1])
    return [layer for layer in layers if layer]


def draw(layers: Sequence[Sequence[int]], entries: Mapping[int, Entry]) -> Drawing:
    step = WIDTH + ACROSS
    widest = max(map(len, layers))
    nodes = {
        number: Node(
            entries[number],
            1 + column * step + (widest - len(layer)) * step // 2,
            1 + row * (HEIGHT + DOWN),
            _wrapped(entries[number].statement or "erased"),
        )
        for row, layer in enumerate(layers)
        for column, number in enumerate(layer)
        if number in entries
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
