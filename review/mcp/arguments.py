"""A tool's arguments as models really send them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import pydantic

from review.operations import problems
from review.operations.bounding import bounded
from review.operations.inputs import Input

_CONTAINERS = {"array": list, "object": dict}


def understood(takes: type[Input], schema: dict[str, Any], arguments: dict[str, Any]) -> Input:
    """Refuses with every fault at once, since each refusal costs the model a turn."""
    given = bounded(_repaired(schema, bounded(arguments)))
    lacking = list(_lacking(takes, given))
    try:
        asked = takes.model_validate(given)
    except pydantic.ValidationError as error:
        raise problems.Misshapen([*lacking, *error.errors(include_input=False)]) from None
    # The record has better words for a single one.
    if len(lacking) > 1:
        raise problems.Misshapen(lacking)
    return asked


def _repaired(schema: Mapping[str, Any], value: Any) -> Any:
    """Some send a list or an object as JSON in a string, one text for a list, or null for none."""
    if (container := _CONTAINERS.get(schema.get("type", ""))) is None:
        return value
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = parsed if isinstance(parsed := json.loads(value), container) else value
        bounded(value)
    if isinstance(value, str) and schema.get("items", {}).get("type") == "string":
        return [value]
    if isinstance(value, list):
        return [_repaired(schema.get("items", {}), item) for item in value]
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {k: _repaired(fields.get(k, {}), v) for k, v in value.items() if v is not None}
    return value


def _lacking(takes: type[Input], given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for (field, value), needs in takes.NEEDS.items():
        if given.get(field) != value:
            continue
        for need in needs:
            name, *others = choices = need.split("|")
            if not any(given.get(choice) for choice in choices):
                unless = f", unless you give `{'` or `'.join(others)}`" if others else ""
                message = f"This is required with `{value}`{unless}"
                yield {"loc": [name], "type": "needed", "msg": message}
