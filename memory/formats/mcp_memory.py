"""The reference MCP memory server's knowledge graph: one entry for each observation."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from memory.errors import Invalid
from memory.formats import bounds, jsontext
from memory.formats.jsontext import as_text
from memory.formats.records import Reading, Record, Skipped
from memory.formats.words import label
from memory.limits import LIMITS


def recognises(first: dict[str, Any]) -> bool:
    """Whether a file's first JSON object is the server's, from its store or from `read_graph`."""
    signs = {"observations", "relationType", "entityType", "entities"}
    return "statement" not in first and bool(signs & _unwrapped("", first).keys())


def read(path: str, text: str) -> Reading:
    reading = Reading("mcp-memory")
    entities: dict[str, list[Record]] = defaultdict(list)
    relations = []
    for line, item in _items(path, text):
        match item:
            case {"name": str(name)} if isinstance(listed := item.get("observations") or [], list):
                statements = [said for said in map(as_text, listed) if said]
                for statement in statements:
                    record = Record(f"{name}#{len(entities[name]) + 1}", statement, path, line)
                    record.context = " ".join(name.split())
                    record.tags = tuple(filter(None, [as_text(item.get("entityType"))]))
                    entities[name].append(record)
                    bounds.add(reading, record)
                if not statements:
                    reading.skipped.append(
                        Skipped(path, f"line {line}: {name} has no observations")
                    )
            case {"from": str(start), "relationType": str(relation), "to": str(end)}:
                relations.append((line, start, relation, end))
            case _:
                raise Invalid(f"{path}, line {line}: this is neither an entity nor a relation.")
    for line, start, relation, end in relations:
        if not _derive(entities[start], relation, entities[end]):
            why = f"line {line}: the relation “{start} {relation} {end}” is not a statement"
            reading.skipped.append(Skipped(path, why))
    return reading


def _items(path: str, text: str) -> Iterator[tuple[int, Any]]:
    for line, found in jsontext.objects(path, text):
        found = _unwrapped(path, found)
        lists = [
            found[name] for name in ("entities", "relations") if isinstance(found.get(name), list)
        ]
        yield from ((line, item) for items in lists or [[found]] for item in items)


def _unwrapped(path: str, found: dict[str, Any]) -> dict[str, Any]:
    """The graph inside a tool's result, and that inside a JSON-RPC reply."""
    match found:
        case {"result": dict(inner)} | {"structuredContent": dict(inner)}:
            return _unwrapped(path, inner)
        case {"content": [{"text": str(text)}, *_]} | {"type": "text", "text": str(text)}:
            if text.lstrip().startswith("{"):
                return next(jsontext.objects(path or "The reply", text))[1]
    return found


def _derive(dependents: list[Record], relation: str, premises: list[Record]) -> bool:
    """Record a dependency, if that is what the relation is and it is clear what it rests on."""
    if label(relation) not in ("derived from", "derives from") or dependents is premises:
        return False
    if not dependents or not 0 < len(premises) <= LIMITS.links - len(dependents[0].derived_from):
        return False
    for record in dependents:
        record.derived_from = tuple(
            dict.fromkeys([*record.derived_from, *(p.ref for p in premises)])
        )
    return True
