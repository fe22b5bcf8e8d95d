"""JSON and JSON Lines, with errors that name the line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from memory.errors import Invalid

_GAP = re.compile(r"[\s\ufeff\x1e,]*")
_HALF_A_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(strict=False)


def objects(path: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, whether they stand one to a line, spread out, or in one array."""
    position = _skip(text, 0)
    in_array = text.startswith("[", position)
    position = _skip(text, position + in_array)
    line, counted = 1, 0
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        if in_array and text[position] == "]":
            in_array, end = False, position + 1
        else:
            value, end = _object(f"{path}, line {line}", text, position)
            yield line, value
        position = _skip(text, end)
    if in_array:
        raise Invalid(f"{path}, line {line}: the file is cut off before its closing bracket.")


def as_text(value: object) -> str:
    """A JSON value as a table's cell would hold it. The items of a list get a line each."""
    match value:
        case None:
            return ""
        case str():
            return value.strip()
        case float() if value.is_integer():
            return str(int(value))
        case list():
            return "\n".join(_item(item) for item in value)
    return _item(value)


def _item(value: object) -> str:
    match value:
        case {"kind": str(kind), "value": str(text)}:
            return f"{kind}: {text}"
        case str(text) | {"locator": str(text)} | {"name": str(text)}:
            return text.strip()
    return json.dumps(value, ensure_ascii=False)


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _object(where: str, text: str, start: int) -> tuple[dict[str, Any], int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        if _HALF_A_CHARACTER.search(text, start, end):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise Invalid(
            f"{where}: the JSON that starts here is not valid, or is cut off "
            f"({error.msg}: line {error.lineno}, column {error.colno})."
        ) from None
    except UnicodeEncodeError:
        raise Invalid(f"{where}: the JSON holds half of a character (a lone surrogate).") from None
    except (ValueError, RecursionError):
        raise Invalid(f"{where}: the JSON is nested too deeply, or a number is too long.") from None
    if not isinstance(value, dict):
        raise Invalid(f'{where}: expected a JSON object, such as {{"statement": "..."}}.')
    return value, end
