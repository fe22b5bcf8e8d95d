"""Which files of a folder an import is about, judged by their names alone."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from memory.formats.context import is_context_file

DOCUMENTS = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")
TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson", ".json")
# Folders of other people's code, or of tools' own state. They are never entered.
UNVISITED = frozenset(
    {".git", ".hg", ".svn", ".venv", "venv", ".tox", ".nox", "node_modules", "bower_components"}
    | {"site-packages", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".terraform"}
    | {"vendor", ".next", ".gradle", ".yarn"}
)
_DECISION_FOLDER = re.compile(
    r"(?:^|[\W_])(?:m?adrs?|d[eé]cisions?|decisiones|entscheidungen)(?:$|[\W_])", re.IGNORECASE
)
_RECORD_NAME = re.compile(r"(?:[a-z]{0,5}[-_ ]?\d{2,}|\d+[-_. ]|adr)", re.IGNORECASE)


def is_document(path: str) -> bool:
    return path.lower().endswith(DOCUMENTS)


def has_record_name(path: str) -> bool:
    """Whether the file is named as decision records are: `0004-dns.md`, `ADR-7.md`."""
    return bool(_RECORD_NAME.match(PurePosixPath(path).name))


def choose(paths: Collection[str], format: str | None) -> tuple[str | None, list[str]]:
    """The folder's format, and the files to read. A table's format is left to its content."""
    paths = [path for path in paths if UNVISITED.isdisjoint(path.split("/"))]
    context = [path for path in paths if is_context_file(path)]
    documents = [path for path in paths if is_document(path) and not is_context_file(path)]
    tables = [path for path in paths if path.lower().endswith(TABLES)]
    if format == "context":
        return "context", context or (documents if len(documents) == 1 else [])
    if format == "adr":
        return "adr", _decision_records(documents)
    if format:
        return format, tables
    if context and not _is_decision_folder(documents):
        return "context", context
    if tables and all(PurePosixPath(path).stem.lower() == "readme" for path in documents):
        return None, tables
    return "adr", _decision_records(documents)


def unread(paths: Collection[str], read: Collection[str]) -> list[str]:
    """Each path that was not read, or its outermost folder in which nothing was."""
    visited = {folder for path in read for folder in _folders(path)}
    rest = set(paths) - set(read)
    return sorted({next((f for f in _folders(p) if f not in visited), p) for p in rest})


def _folders(path: str) -> list[str]:
    return [path[: slash.end()] for slash in re.finditer("/", path)]


def _is_decision_folder(documents: list[str]) -> bool:
    top = [path for path in documents if "/" not in path]
    return 2 * sum(map(has_record_name, top)) > len(top)


def _decision_records(documents: list[str]) -> list[str]:
    """In a whole repository, only the folders that are named for decisions."""
    named = [path for path in documents if has_record_name(path)]
    if len(named) > 0.8 * len(documents) or any("/" not in path for path in named):
        return documents
    inside = [path for path in documents if _DECISION_FOLDER.search(path.rpartition("/")[0])]
    return inside or documents
