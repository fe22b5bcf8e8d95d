"""Keeps validation quick. Pydantic describes every fault, and a request can hold millions."""

from typing import Any

from pydantic import TypeAdapter
from pydantic_core import SchemaValidator

from memory.errors import Invalid

MOST_VALUES = 100_000
DEEPEST = 20


def bounded(body: Any) -> Any:
    """The parsed JSON, unless it holds more than any request needs."""
    room = MOST_VALUES
    for field, value in body.items() if isinstance(body, dict) else [("body", body)]:
        room -= 1
        pending = [(value, 0)]
        while pending:
            node, depth = pending.pop()
            inside = (
                node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
            )
            room -= len(inside)
            if room < 0 or depth > DEEPEST:
                name = ascii(field)[1:-1][:60]
                raise Invalid(
                    f"`{name}` takes the request past its limit of {MOST_VALUES:,} values, "
                    f"nested at most {DEEPEST} deep.",
                    field=name,
                    code="too_many",
                )
            pending += [(each, depth + 1) for each in inside]
    return body


def failing_fast(shape: type) -> SchemaValidator:
    """For what may rightly be large: each list and mapping stops at its first fault."""

    def hasty(node: Any) -> Any:
        if isinstance(node, list):
            return list(map(hasty, node))
        if not isinstance(node, dict):
            return node
        stops = {"fail_fast": True} if node.get("type") in ("list", "dict") else {}
        return {key: hasty(value) for key, value in node.items()} | stops

    return SchemaValidator(hasty(TypeAdapter(shape).core_schema))
