"""Reading one context file, or all those of a repository with the files that they point to."""

import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from memory.errors import Empty, Invalid
from memory.formats import front_matter
from memory.formats.context import export, places, pointers
from memory.formats.context.pointers import Pointer
from memory.formats.context.rules import Cutter
from memory.formats.decoding import decode
from memory.formats.records import File, Reading, Skipped

FORMAT = "context"

# Where links are not supported, a symlink is checked out as a file that holds its target.
_SYMLINK = re.compile(r"(?i)[\w./~-]+\.(?:mdc?|markdown|txt)")


Parts = dict[tuple[str, bytes, str, bool], tuple[Reading, list[Pointer]]]
_remembered: ContextVar[Parts | None] = ContextVar("remembered", default=None)


@contextmanager
def remembering(parts: Parts) -> Iterator[None]:
    """For reading one commit after another: a file that has not changed is not cut again."""
    token = _remembered.set(parts)
    try:
        yield
    finally:
        _remembered.reset(token)


def read(
    files: Sequence[File],
    chosen: Sequence[str] = (),
    why_not: Callable[[Pointer], str] = lambda pointer: "",
) -> Reading:
    """Reads the `chosen` files, or else the first, and those others that they point to."""
    by_path = {file.path: file for file in files}
    roots = sorted(chosen, key=_reading_order) or [files[0].path]
    reading = Reading(FORMAT, files=list(roots))
    waiting = deque((path, places.folder_of(path), False) for path in roots)
    originals: dict[tuple[str, bytes], str] = {}
    unfollowed: dict[str, Skipped] = {}
    missing = []
    includes: list[tuple[str, str]] = []
    while waiting:
        path, folder, is_guide = waiting.popleft()
        original = originals.setdefault((folder, by_path[path].data), path)
        if original != path:
            reading.skipped.append(Skipped(path, f"the same as {original}"))
            continue
        part, found = _read_once(by_path[path], folder, is_guide=is_guide)
        _merge(reading, part)
        for pointer in found:
            target = pointer.path
            if pointer.is_followed and (not pointer.is_link or target not in reading.files):
                includes.append((path, target))
            if target in by_path and target not in reading.files:
                if why := why_not(pointer) if pointer.is_followed else _unfollowed(path, pointer):
                    unfollowed[target] = Skipped(target, why, can_be_included=True)
                else:
                    reading.files.append(target)
                    reading.pointed.append(target)
                    waiting.append((target, folder, pointer.is_link))
            elif target not in by_path and pointer.is_followed and pointer.is_certain:
                missing.append(f"{path} only points to {target}")
                unfollowed[target] = Skipped(target, f"{path} points to it, but it is not here")
    reading.skipped += [skip for path, skip in unfollowed.items() if path not in reading.files]
    if not (reading.records or reading.ledger):
        if missing:
            raise Empty(f"{missing[0]}. Import that file, or the folder with both.")
        raise Empty(f"{roots[0]} holds no rules.")
    _pass_on_reach(reading, includes)
    # A file that was named keeps its plain line numbers, whatever it brings along.
    plain = roots[0] if not chosen or len(reading.files) == 1 else None
    for record in reading.records + reading.dropped:
        for piece in (record, *record.formerly) if record.file != plain else ():
            piece.ref = f"{piece.file}:{piece.line}"
    return reading


def _pass_on_reach(reading: Reading, includes: list[tuple[str, str]]) -> None:
    """A file that another brings in applies when and where that one does, if that is more."""
    own = {record.file: (record.on_request, record.scope or "") for record in reading.records}
    reach = {path: each for path, each in own.items() if path not in reading.pointed}
    for origin, target in includes:
        if target in own:
            on_request, scope = reach.get(origin, (False, ""))
            through = on_request, max(scope, own[target][1], key=len)
            reach[target] = min(reach.get(target, through), through)
    for record in reading.records:
        for piece in (record, *record.formerly) if record.scope is not None else ():
            piece.on_request, piece.scope = reach[record.file]


def points_to(file: File) -> tuple[list[str], bool]:
    """The files that an import of this one may read as well, and whether it only points."""
    try:
        part, found = _read_file(file, "")
    except Invalid:
        return [], False
    return [pointer.path for pointer in found if pointer.is_followed], not part.records


def applies_on_request(file: File) -> bool:
    """Copilot loads an instructions file by itself only where its `applyTo` says."""
    if not file.path.lower().endswith(".instructions.md") or not file.data.strip():
        return False
    return not places.scope("", front_matter.split(decode(file))[0])


def _unfollowed(origin: str, pointer: Pointer) -> str:
    if pointer.is_link:
        return f"{origin} links to it, but not as a guide to follow"
    return f"{origin} includes it, but it is not a document"


def _reading_order(path: str) -> tuple[int, str, bool, str]:
    folder, name = posixpath.split(path)
    return path.count("/"), folder, name.lower() != "agents.md", name


def _read_once(file: File, folder: str, *, is_guide: bool) -> tuple[Reading, list[Pointer]]:
    if (parts := _remembered.get()) is None:
        return _read_file(file, folder, is_guide=is_guide)
    if (key := (file.path, file.data, folder, is_guide)) not in parts:
        parts[key] = _read_file(file, folder, is_guide=is_guide)
    part, found = parts[key]
    # Whoever gets records may change them.
    records = [replace(r, formerly=tuple(map(replace, r.formerly))) for r in part.records]
    return replace(part, records=records), found


def _read_file(file: File, folder: str, *, is_guide: bool = False) -> tuple[Reading, list[Pointer]]:
    text = decode(file) if file.data.strip() else ""
    if export.is_export(text):
        return export.read(file.path, text), []
    if _SYMLINK.fullmatch(text.strip()):
        text = f"@{text.strip()}"
    settings, body = front_matter.split(text)

    def cut(scope: str) -> Cutter:
        cutter = Cutter(file.path, text.split("\n"))
        cutter.cut(body, (scope,))
        return cutter

    cutter = cut(scope := places.scope(folder, settings))
    former = places.former_folder_of(f"{folder}AGENTS.md")
    if (former := places.former_scope(former, text, settings)) != scope:
        for record, earlier in zip(cutter.all, cut(former).all, strict=True):
            record.formerly = earlier.pieces
    on_request = places.is_on_request(file.path, settings)
    for record in cutter.all:
        for piece in (record, *record.formerly):
            piece.scope, piece.on_request = scope, on_request
    found = pointers.find(file.path, cutter.prose, in_guide=is_guide)
    if not cutter.records:
        targets = [pointer.path for pointer in found if pointer.is_followed]
        why = f"only points to {targets[0]}" if targets else "holds no rules"
        cutter.skipped = [Skipped(file.path, why)]
    return Reading(FORMAT, cutter.records, cutter.skipped, dropped=cutter.dropped), found


def _merge(reading: Reading, part: Reading) -> None:
    if part.ledger and reading.ledger in ("", part.ledger):
        reading.format, reading.ledger = part.format, part.ledger
        reading.exported += part.exported
    else:
        for record in part.records:
            record.entry = None
    reading.records += part.records
    reading.skipped += part.skipped
    reading.dropped += part.dropped
