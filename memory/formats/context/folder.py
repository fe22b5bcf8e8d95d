"""Reading one context file, or all those of a repository with the files that they include."""

import posixpath
import re
from collections import deque
from collections.abc import Sequence

from memory.errors import Invalid
from memory.formats import front_matter
from memory.formats.context import export
from memory.formats.context.places import folder_of, scope
from memory.formats.context.rules import Cutter
from memory.formats.decoding import decode
from memory.formats.records import File, Reading, Record, Skipped

FORMAT = "context"

# The ending tells `@docs/style.md` from `@scope/pkg`.
_PATH = r"[\w./~-]+\.(?:mdc?|markdown|txt)"
_INCLUDE = re.compile(rf"(?<![^\s(])@({_PATH})(?![\w/])", re.IGNORECASE)
# Where links are not supported, a symlink is checked out as a file that holds its target.
_SYMLINK = re.compile(_PATH, re.IGNORECASE)
_POINTER = re.compile(rf"(?:(?:see|read|follow)(?: also)?:? )?(?:@{_PATH}[\s.,]*)+", re.IGNORECASE)
_CODE_SPAN = re.compile(r"```.*?```|`[^`]*`", re.S)
_SELF_DESCRIPTION = re.compile(r"This file provides guidance (to|for) [^\n]{,150}")


def read(files: Sequence[File], chosen: Sequence[str] = ()) -> Reading:
    """Reads the `chosen` files, or else the first, and those others that they point to."""
    by_path = {file.path: file for file in files}
    chosen = chosen or [files[0].path]
    reading = Reading(FORMAT)
    waiting = deque((path, folder_of(path)) for path in sorted(chosen, key=_reading_order))
    seen, missing = set(chosen), []
    originals: dict[tuple[str, bytes], str] = {}
    while waiting:
        path, folder = waiting.popleft()
        original = originals.setdefault((folder, by_path[path].data), path)
        if original != path:
            reading.skipped.append(Skipped(path, f"the same as {original}"))
            continue
        part, targets = _read_file(by_path[path], folder)
        _merge(reading, part)
        for target in targets:
            if target not in by_path:
                missing.append(
                    f"{path} only points to {target}. Import that file, or the folder with both."
                )
                reading.skipped.append(Skipped(target, f"{path} points to it, but it is not here"))
            elif target not in seen:
                seen.add(target)
                waiting.append((target, folder))
    reading.files = sorted(seen)
    if not (reading.records or reading.ledger):
        raise Invalid(missing[0] if missing else f"{chosen[0]} holds no rules.")
    if len(seen) > 1:
        for record in reading.records:
            record.ref = f"{record.file}:{record.line}"
    return reading


def only_points_to(file: File) -> list[str]:
    """The files that this one points to, if it does nothing else."""
    try:
        part, targets = _read_file(file, "")
    except Invalid:
        return []
    return [] if part.records else targets


def _reading_order(path: str) -> tuple[int, str, bool, str]:
    folder, name = posixpath.split(path)
    return path.count("/"), folder, name.lower() != "agents.md", name


def _read_file(file: File, folder: str) -> tuple[Reading, list[str]]:
    text = decode(file) if file.data.strip() else ""
    if export.is_export(text):
        return export.read(file.path, text), []
    if _SYMLINK.fullmatch(text.strip()):
        text = f"@{text.strip()}"
    settings, body = front_matter.split(text)
    cutter = Cutter(file.path, text.split("\n"))
    cutter.cut(body, (scope(folder, settings),))
    targets = _targets(file.path, cutter.records)
    rules = [record for record in cutter.records if not _POINTER.fullmatch(record.statement)]
    if targets and all(_SELF_DESCRIPTION.fullmatch(rule.statement) for rule in rules):
        return Reading(FORMAT, [], [Skipped(file.path, f"only points to {targets[0]}")]), targets
    if not rules:
        cutter.skipped.append(Skipped(file.path, "holds no rules"))
    return Reading(FORMAT, rules, cutter.skipped), targets


def _targets(path: str, records: list[Record]) -> list[str]:
    names = (
        name
        for record in records
        if "@" in record.statement
        for name in _INCLUDE.findall(_CODE_SPAN.sub("", record.statement))
    )
    folder = posixpath.dirname(path)
    return list(dict.fromkeys(posixpath.normpath(posixpath.join(folder, name)) for name in names))


def _merge(reading: Reading, part: Reading) -> None:
    if part.ledger and reading.ledger in ("", part.ledger):
        reading.format, reading.ledger = part.format, part.ledger
        reading.exported += part.exported
    else:
        for record in part.records:
            record.entry = None
    reading.records += part.records
    reading.skipped += part.skipped
