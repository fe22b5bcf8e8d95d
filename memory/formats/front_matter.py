"""A document's metadata: YAML between `---` lines, or TOML between `+++` lines."""

import json
import re
import tomllib
from collections.abc import Iterator
from itertools import islice

import yaml

LONGEST = 20_000
# YAML's aliases can make a short text stand for millions of values.
_MOST_VALUES = 1_000
_FENCED = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n((?:[ \t]*\n|#.*\n)*(?:[\w -]+[:=].*\n(?:.*\n)*?)??)\1[ \t]*$", re.M
)
_ONE_LINE_VALUE = re.compile(r"^([\w -]+:[ \t]*(?!//)|[ \t]*- +)(\S.*)", re.M)

# Each value with its name. A list gives its name several times.
Settings = list[tuple[str, str]]


def split(text: str) -> tuple[Settings, str]:
    """The settings, and the text with blank lines in their place, so that line numbers hold."""
    found = _FENCED.match(text[:LONGEST])
    settings = found and load(found[2], toml=found[1] == "+++")
    if not found or settings is None:
        return [], text
    return settings, "\n" * found[0].count("\n") + text[found.end() :]


def load(text: str, *, toml: bool = False) -> Settings | None:
    """None if the text is no mapping."""
    if toml:
        loaded = _toml(text)
    elif (loaded := _yaml(text)) is None:
        loaded = _yaml(_ONE_LINE_VALUE.sub(_quoted_if_invalid, text))
    return list(islice(_values("", loaded), _MOST_VALUES)) if isinstance(loaded, dict) else None


def _quoted_if_invalid(line: re.Match[str]) -> str:
    """Cursor quotes nothing, and its `globs: **/*.ts` is not YAML."""
    if _yaml(f"name: {line[2]}") is not None or line[2].strip() == "[":
        return line[0]
    return f"{line[1].rstrip()} {json.dumps(line[2].partition(' #')[0], ensure_ascii=False)}"


def _yaml(text: str) -> object:
    try:
        # This loader builds nothing but text, so `007` and `no` stay as they were written.
        return yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError, ValueError):
        return None


def _toml(text: str) -> object:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def _values(name: str, value: object) -> Iterator[tuple[str, str]]:
    """`authors: [{name: Mira}]` names an author, and so does a template's `authors: {Mira}`."""
    if isinstance(value, dict) and name and not any(value.values()):
        value = list(value)
    if isinstance(value, list) and value:
        for item in value:
            yield from _values(name, item)
    elif isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _values(name if name and key == "name" else key, item)
    else:
        yield name, "" if value in ([], {}) else str(value).strip()
