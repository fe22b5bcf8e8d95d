"""An entry with all that is round it: evidence, checks, proposals, dependents and lineage."""

from collections.abc import Mapping
from typing import NamedTuple

from memory.models import Check, Entry, Episode, Proposal, graph
from memory.reads.claims import LastScan, last_scan
from memory.reads.history.lineage import lineages
from memory.reads.reading import Read
from memory.reads.waiting import NOTICE

LISTED = 30
PER_LAYER, LAYERS_BELOW = 4, 3


class Surroundings(NamedTuple):
    entry: Entry
    premises: list[Entry]
    episodes: list[Episode]
    # The first of those that rest on it directly, and how many do in any way.
    dependents: list[Entry]
    dependent_count: int
    # A few premises, the entry, and then a few dependents at each remove.
    layers: list[list[Entry]]
    lineage: list[Entry]
    checks: list[Check]
    proposals: list[Proposal]
    ends_soon: bool
    last_scan: LastScan | None


def surroundings(read: Read, number: int) -> Surroundings:
    project, entry = read.project, read.get(number)
    dependents = graph.dependents(project, [number])
    layers = _layers_round(entry, dependents)
    direct = [n for n, dependent in dependents.items() if number in dependent.premises][:LISTED]
    lineage = [member.number for member in lineages(project, [number])[0]]
    nearby = lineage[max(lineage.index(number) - 4, 0) :][:9]
    related = read.load([*entry.premises, *direct, *nearby, *(n for row in layers for n in row)])

    def among(numbers: list[int]) -> list[Entry]:
        return [related[n] for n in numbers if n in related]

    checks = entry.checks.select_related("author", "closed_by").order_by("-is_open", "-pk")
    proposals = Proposal.objects.filter(project=project, replaces__contains=[number])
    return Surroundings(
        entry,
        premises=among(entry.premises),
        episodes=read.intact(Episode.objects.numbered(project, entry.episodes)),
        dependents=among(direct),
        dependent_count=len(dependents),
        layers=list(map(among, layers)),
        lineage=among(nearby) if len(lineage) > 1 else [],
        checks=read.intact(checks[:LISTED]),
        proposals=read.intact(proposals.select_related("author").order_by("-pk")[:LISTED]),
        ends_soon=bool(entry.ends_on and entry.ends_on <= project.today() + NOTICE),
        last_scan=last_scan(entry),
    )


def _layers_round(entry: Entry, dependents: Mapping[int, graph.Dependent]) -> list[list[int]]:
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
