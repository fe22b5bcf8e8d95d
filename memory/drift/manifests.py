"""What a repository's manifests and task files declare."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

import yaml

from memory.drift.code import CodeFile, is_aside
from memory.drift.states import TreeState

MANIFEST = re.compile(
    r"(^|/)(package\.json|composer\.json|deno\.json|global\.json|pyproject\.toml|Cargo\.toml|Pipfile"
    r"|\.?mise\.toml|rust-toolchain(\.toml)?|[\w-]+\.versions\.toml|pubspec\.yaml|pnpm-workspace\.yaml"
    r"|go\.mod|Gemfile|[\w-]+\.gemspec|mix\.exs|pom\.xml|build\.gradle(\.kts)?|gradle\.properties"
    r"|[\w.-]+\.(csproj|props)|requirements[\w-]*\.txt|\.tool-versions|\.nvmrc|\.\w+-version)$"
)
_SCRIPTS = re.compile(r"(^|/)(package|composer|deno)\.json$")
_MAKE = re.compile(r"(^|/)(GNUm|M|m)akefile$|\.mk$")
_JUST = re.compile(r"(^|/)\.?[Jj]ustfile$|\.just$")
_TASK = re.compile(r"(^|/)[Tt]askfile[\w.]*\.ya?ml$")
_TOML = re.compile(r"(^|/)(\.?mise|tasks|pyproject|pixi|Makefile)\.toml$")
_RAKE = re.compile(r"(^|/)Rakefile$|\.rake$")
# The files in which each runner looks for its tasks.
RUNNERS = {
    **dict.fromkeys(["npm", "pnpm", "yarn", "bun", "composer", "deno", "turbo"], _SCRIPTS),
    **dict.fromkeys(["mise", "poe", "pdm", "hatch", "pixi"], _TOML),
    "make": _MAKE,
    "just": _JUST,
    "task": _TASK,
    "rake": _RAKE,
}

_TARGETS = re.compile(r"^(\w[\w./ -]*?) *:(?![=:]?=)", re.M)
_RECIPE = re.compile(r"^(?:alias +([\w-]+)|@?([\w-]+)[^:\n]*:(?!=))", re.M)
_RAKE_TASK = re.compile(r"^\s*task[ (]+[:\"']?([\w:]*\w)", re.M)
_NEEDS = re.compile(r"dependenc|^require|^tools$|packages$|^libraries$|^plugins$", re.I)
# One dependency in a format that Python has no parser for.
_NEEDED = re.compile(
    r"^\s*gem [\"']([\w-]+)|_dependency[ (]+[\"']([\w-]+)|<artifactId>([\w.-]+)<|\{:(\w+), "
    r"|<Package\w+ Include=\"([\w.-]+)|^[^/\n]*[\"'][\w.-]+:([\w.-]+)[:\"']"
    r"|^(?:require|\t)\s*([\w./-]+?)(?:/v\d+)? v\S+$|^([a-z][\w.-]+)(?:\[.*\])?(?: ?[<>=~]| \d|$)",
    re.M,
)


@lru_cache(maxsize=256)
def matching(state: TreeState, kind: re.Pattern[str]) -> list[str]:
    """The product's files of one kind, those nearest the root first."""
    paths = (path for path in state.blobs if _is_of(kind.pattern, path))
    return sorted((p for p in paths if not is_aside(p)), key=lambda p: (p.count("/"), p))


@cache
def _is_of(kind: str, path: str) -> bool:
    return bool(re.search(kind, path.rpartition("/")[2]))


@lru_cache(maxsize=4_096)
def tasks(file: CodeFile) -> frozenset[str]:
    if _MAKE.search(file.path):
        return frozenset(name for names in _TARGETS.findall(file.text) for name in names.split())
    if _JUST.search(file.path):
        return frozenset(alias or name for alias, name in _RECIPE.findall(file.text))
    if _RAKE.search(file.path):
        return frozenset(_RAKE_TASK.findall(file.text))
    data = _parsed(file)
    tables = (
        [data]
        if file.path.endswith("tasks.toml")
        else _under(data, re.compile("^(scripts|tasks)$"))
    )
    found = {
        str(name): task
        for table in tables
        if isinstance(table, dict)
        for name, task in table.items()
    }
    aliases = [
        alias for listed in _under(found, re.compile("^alias(es)?$")) for alias in _names(listed)
    ]
    return frozenset([*found, *aliases])


@lru_cache(maxsize=4_096)
def packages(file: CodeFile) -> frozenset[str]:
    """The packages and tools that a manifest needs, in lower case."""
    if data := _parsed(file):
        needed = [name for table in _under(data, _NEEDS) for name in _names(table)]
    else:
        needed = ["".join(groups) for groups in _NEEDED.findall(file.text)]
    return frozenset(name.lower() for name in needed)


def own_name(file: CodeFile) -> str:
    """The name of the package that a manifest describes."""
    data = _parsed(file)
    table = data.get("project") or data.get("package") or data
    return str(table.get("name", "")).lower() if isinstance(table, dict) else ""


def is_readable(file: CodeFile) -> bool:
    """False for a file with a syntax error, which says nothing about what it declares."""
    return not file.text.strip() or not _parser(file) or bool(_parsed(file))


def _parser(file: CodeFile) -> Callable[[str], Any] | None:
    parsers: dict[str, Callable[[str], Any]] = {
        "json": json.loads,
        "toml": tomllib.loads,
        "yaml": yaml.safe_load,
        "yml": yaml.safe_load,
    }
    return parsers.get(file.path.rpartition(".")[2])


@lru_cache(maxsize=4_096)
def _parsed(file: CodeFile) -> dict[Any, Any]:
    try:
        data = parse(file.text) if (parse := _parser(file)) else None
    except (ValueError, yaml.YAMLError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _under(data: Any, key: re.Pattern[str], depth: int = 8) -> Iterator[Any]:
    for name, value in data.items() if isinstance(data, dict) and depth else ():
        if key.search(str(name)):
            yield value
        else:
            yield from _under(value, key, depth - 1)


def _names(value: Any, depth: int = 3) -> Iterator[str]:
    """A table's keys, a list's requirements, or those of each group in a table of lists."""
    if isinstance(value, str):
        yield from re.findall(r"^[\w@][\w@./:-]*", value)
    elif isinstance(value, list) and depth:
        for item in value:
            yield from _names(item, depth - 1) if isinstance(item, str) else ()
    elif isinstance(value, dict) and depth:
        for name, inner in value.items():
            yield from _names(inner, depth - 1) if isinstance(inner, list) else [str(name)]
