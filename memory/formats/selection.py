"""Which files of a folder an import is about, judged by their names alone."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from pathlib import PurePosixPath

from memory.formats.choices import NONE, Choices
from memory.formats.context import has_context_name, is_context_file, places
from memory.formats.context.pointers import Pointer

DOCUMENTS = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")
TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson", ".json")
# Folders of other people's code, or of tools' own state. They are never entered.
UNVISITED = frozenset(
    {".git", ".hg", ".svn", ".venv", "venv", ".tox", ".nox", "node_modules", "bower_components"}
    | {"site-packages", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".terraform"}
    | {"vendor", ".next", ".gradle", ".yarn"}
)
EXCLUDED = "excluded for this source"
ANOTHER_CHECKOUT = "another checkout"
_CHECKOUT = re.compile(r".+?/(?=\.git(?:/|$))|(?:.+/)?\.claude/worktrees/[^/]+/")
_DECISION_FOLDER = re.compile(
    r"(?:^|[\W_])(?:m?adrs?|d[eé]cisions?|decisiones|entscheidungen)(?:$|[\W_])", re.IGNORECASE
)
_RECORD_NAME = re.compile(r"(?:[a-z]{0,5}[-_ ]?\d{2,}|\d+[-_. ]|adr)", re.IGNORECASE)


def is_document(path: str) -> bool:
    return path.lower().endswith(DOCUMENTS)


def has_record_name(path: str) -> bool:
    """Whether the file is named as decision records are: `0004-dns.md`, `ADR-7.md`."""
    return bool(_RECORD_NAME.match(PurePosixPath(path).name))


def is_filed_as_decision(path: str) -> bool:
    return bool(_DECISION_FOLDER.search(path.rpartition("/")[0]))


def may_hold_rules(path: str) -> bool:
    return has_context_name(path) or is_document(path) or path.lower().endswith(".txt")


class Listing:
    """A folder's paths, and what the user has said about them."""

    def __init__(self, paths: Collection[str], choices: Choices = NONE) -> None:
        self.paths = dict.fromkeys(p for p in paths if UNVISITED.isdisjoint(p.split("/")))
        self.wants = cache(choices.wants)
        self.checkouts = {found[0] for path in paths if (found := _CHECKOUT.match(path))}
        ours = (path for path in self.paths if is_context_file(path) and not self.checkout(path))
        self._has_originals = any(map(places.is_original, ours))

    def choose(self, format: str | None) -> tuple[str | None, list[str]]:
        """The folder's format, and the files to read. A table's format is left to its content."""
        paths = [path for path in self.paths if not self._barred(path)]
        asked = [path for path in paths if self.wants(path)]
        context = [path for path in paths if has_context_name(path) and not self.why_not(path)]
        documents = [path for path in paths if is_document(path) and not has_context_name(path)]
        tables = [path for path in paths if path.lower().endswith(TABLES)]
        only_guides = all(PurePosixPath(path).stem.lower() == "readme" for path in documents)
        if format == "context" or (context and not format and not _is_decision_folder(documents)):
            chosen = list(dict.fromkeys([*context, *filter(may_hold_rules, asked)]))
            return "context", chosen or (documents if len(documents) == 1 else [])
        if format != "adr" and (format or (tables and only_guides)):
            return format, [path for path in tables if self.wants(path)] or tables
        records = {*_decision_records(documents), *filter(is_document, asked)}
        return "adr", [path for path in paths if path in records]

    def checkout(self, path: str) -> str:
        """The other checkout that the path is in, if any."""
        return next((folder for folder in _folders(path) if folder in self.checkouts), "")

    def why_not(self, path: str, *, is_included: bool = False) -> str:
        """Why a file is left out that has a context file's name, or that one points to."""
        if self.wants(path) or self._barred(path):
            return self._barred(path)
        folder, slash, name = path.rpartition("/")
        override = f"{folder}{slash}AGENTS.override.md"
        if name == "AGENTS.md" and override in self.paths and not self._barred(override):
            return f"replaced by {override}"
        if is_included and not places.is_personal(path):
            return ""
        is_copy = self._has_originals and places.is_variant(path)
        return places.why_not_loaded(path) or "not a name that assistants load" * is_copy

    def why_not_follow(self, pointer: Pointer) -> str:
        return self.why_not(pointer.path, is_included=not pointer.is_link)

    def metadata(self, documents: Collection[str]) -> dict[str, str]:
        """The YAML file beside each: of the same name, or the only one beside a README."""
        beside = defaultdict(list)
        for path in self.paths:
            if path.endswith((".yaml", ".yml")) and not self._barred(path):
                beside[PurePosixPath(path).parent].append(PurePosixPath(path))
        found = {}
        for document in map(PurePosixPath, documents):
            others = beside[document.parent]
            is_folders = document.stem.lower() in ("readme", "index") and document.parent.name
            names = (document.stem, "kep", "meta", "metadata") if is_folders else (document.stem,)
            named = [other for other in others if other.stem in names]
            for other in named or others[: bool(is_folders) and len(others) == 1]:
                found[str(document)] = str(other)
        return found

    def _barred(self, path: str) -> str:
        if (wanted := self.wants(path)) is not None:
            return "" if wanted else EXCLUDED
        return ANOTHER_CHECKOUT if self.checkouts and self.checkout(path) else ""


def choose(
    paths: Collection[str], format: str | None, choices: Choices = NONE
) -> tuple[str | None, list[str]]:
    return Listing(paths, choices).choose(format)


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
    inside = [path for path in documents if is_filed_as_decision(path)]
    return inside or documents
