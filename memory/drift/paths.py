"""Paths and folders: whole, relative to a name above them, as globs, or as dotted packages."""

import posixpath
import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache

from rapidfuzz import fuzz

from memory.checkout import FileChange, GitCommit
from memory.drift.claims import Evidence
from memory.drift.names import Name
from memory.drift.states import TreeState, stem
from memory.drift.verdicts import Seen, Untrue, Verdict
from memory.drift.window import MOST_MOVES, Window
from memory.text import globs

_FILE = re.compile(r"[^/]*\.[A-Za-z]\w{0,9}|[A-Z]\w+file")
_PLAINLY_A_PATH = re.compile(r"(\./)?\.?\w[\w.-]*/([\w.-]+/)*([\w.-]+\.[a-z]{1,5})?")
_PACKAGE = re.compile(r"\w+((\.|::)\w+)+")


def check_path(name: Name, folder: str, window: Window) -> Verdict:
    """`folder` is that of the file which says it."""
    written, now = name.text.removeprefix("@"), window.now
    path = posixpath.normpath(written).lstrip("/")
    if path.startswith("../"):
        path = posixpath.normpath(posixpath.join(folder, path))
    if not ("/" in written or _FILE.fullmatch(written) or name.is_drawn):
        return None
    if "*" in path:
        return _check_glob(name, path, window)
    is_there = now.has(posixpath.join(folder, path)) or now.has(path)
    if is_there and ("/" in path or not name.above):
        return Seen.HOLDS
    held, is_placed = _meant(name, path, folder, window.then)
    if not held:
        if now.ending_in(path):
            return Seen.HOLDS
        is_plain = name.setting == "span" and _PLAINLY_A_PATH.fullmatch(written)
        return Seen.NEVER if is_plain and not is_ignored(path, now) else None
    if any(_survives(old, path, now) for old in held) or is_ignored(held[0], now):
        return Seen.HOLDS
    prefix = held[0][: held[0].rindex(path)]
    is_whole = "/" in written and prefix in ("", f"{folder}/")
    # A name that says nothing of its folder is still true of a file that moved.
    arrived = set(now.ending_in(path)) - set(window.then.ending_in(path))
    if not is_placed and (is_there or (arrived and not is_whole)):
        return Seen.HOLDS
    if not (found := fate(held[0], window)):
        return None
    evidence, new = found
    if new and not is_whole and f"/{new}".endswith(f"/{path}"):
        # If its folder moved with it, the name of that folder is what is untrue.
        has_left = now.has(prefix.rstrip("/")) and (name.is_drawn or not new.startswith(prefix))
        return Untrue(name.text, name.start, None, evidence) if has_left else Seen.HOLDS
    successor = None
    if new and len(held) == 1 and path in name.text:
        new = new if held[0].endswith(path) else stem(new)
        if prefix and "/" not in path and not now.has(prefix.rstrip("/")):
            successor = name.text.replace(path, posixpath.basename(new))
        elif new.startswith(prefix) or not is_placed:
            successor = name.text.replace(path, new.removeprefix(prefix))
    return Untrue(name.text, name.start, successor if successor != name.text else None, evidence)


def check_module(name: Name, folder: str, window: Window) -> Verdict:
    """`billing_v2` alone, where that was a folder and the code has no such word any more."""
    if name.is_alone and not window.now.holding(name.text) and not window.now.ending_in(name.text):
        verdict = check_path(replace(name, text=f"{name.text}/"), folder, window)
        if isinstance(verdict, Untrue):
            return verdict._replace(name=name.text, now=verdict.now and verdict.now.rstrip("/"))
    return None


def check_package(name: Name, folder: str, window: Window) -> Verdict:
    """`shop.billing.Invoice` is untrue from the first part of it that is no longer a path."""
    if not (name.is_code and (found := _PACKAGE.fullmatch(name.text))):
        return None
    parts = name.text.split(found[2])
    for length in range(2, len(parts) + 1):
        path, written = "/".join(parts[:length]), found[2].join(parts[:length])
        if window.now.ending_in(path):
            continue
        held = window.then.ending_in(path)
        # A module that was folded into its parent is still imported by its old name.
        if not held or (length > 2 and parts[length - 1][0].isupper()):
            return None
        if _is_imported(written, held[0], window):
            return Seen.HOLDS
        if not (fated := fate(max(held, key=lambda old: "test" not in old), window)):
            return None
        evidence, new = fated
        prefix = evidence.source[: evidence.source.rindex(path)]
        now = stem(new.removeprefix(prefix)) if new and new.startswith(prefix) else ""
        return Untrue(written, name.start, now.replace("/", found[2]) or None, evidence)
    return None


def fate(path: str, window: Window) -> tuple[Evidence, str | None] | None:
    """The commit that took a file or folder away, and where it is now if git shows that."""
    if not (first := window.history.last_touch(path, window.commit)):
        return None
    is_folder = path in window.then.folders
    size = sum(old.startswith(f"{path}/") for old in window.then.blobs) if is_folder else 1
    commit: GitCommit | None = first
    new: str | None = path
    for _ in range(MOST_MOVES):
        new = _successor(new, size, commit, window) if commit and new else None
        if not commit or not new or window.now.has(new):
            break
        commit = window.history.last_touch(new, commit.id)
    what = "folder" if is_folder else "file"
    says = f"The {what} is now {new}." if new else f"The {what} is no longer there."
    return Evidence(first, path, says, is_gone=not new), new


def is_ignored(path: str, now: TreeState) -> bool:
    """Whether it is a thing that is built or kept locally, and so need not be in the tree."""
    return any(globs.covers(p, path) or globs.covers(f"{p}/", path) for p in _ignored(now))


@lru_cache(maxsize=1)
def _ignored(now: TreeState) -> list[str]:
    lines = (line.strip() for file in now.files([".gitignore"]) for line in file.text.split("\n"))
    return [
        ".git",
        *(line.strip("/") for line in lines if line.strip("/*") and line[0] not in "#!"),
    ]


def _is_imported(package: str, path: str, window: Window) -> bool:
    """Whether a file in the language of `path` still uses the name."""
    inside = (old for old in window.then.blobs if f"{old}/".startswith(f"{path}/"))
    [(ending, _)] = Counter(posixpath.splitext(old)[1] for old in inside).most_common(1)
    files = window.now.files(p for p in window.now.holding(package) if p.endswith(ending))
    return any(file.role_at(at) == "code" for file in files for at in file.mentions(package))


def _meant(name: Name, path: str, folder: str, then: TreeState) -> tuple[list[str], bool]:
    """What a name stood for, and whether a name above it says where that is."""
    held = then.ending_in(path)
    if name.text.endswith("/"):
        held = [old for old in held if old in then.folders or not then.blobs[old]]
    elif "/" not in path:
        held = [old for old in held if old.endswith(path)]
    parents = {old: f"/{old[: old.rindex(path)]}" for old in held}
    whole = [old for old in held if parents[old] == f"/{folder}/"]
    whole = whole or [old for old in held if parents[old] == "/"]
    is_placed = False
    for above in () if whole and "/" in path else name.above:
        parent = f"/{posixpath.normpath(above).strip('/')}/"
        if under := [old for old in held if parent in parents[old]]:
            direct = [old for old in under if parents[old].endswith(parent) and not is_placed]
            held, is_placed = direct or under, True
    if is_placed:
        return held, True
    if name.text.removeprefix("@").startswith("/"):
        # It starts at the top, or is no path: a route, a slash command or a closing tag.
        return [old for old in whole if old.endswith(path)], False
    return whole or held, False


def _survives(old: str, path: str, now: TreeState) -> bool:
    """Named without its ending, a file may have changed that or become a folder."""
    prefix = old[: old.rindex(path)]
    return any(new.startswith(prefix + path) for new in now.ending_in(path))


def _successor(path: str, size: int, commit: GitCommit, window: Window) -> str | None:
    """A folder, which had `size` files, has one if most of them went to the same place."""
    changes = window.history.changes(commit, True)
    places: Counter[str] = Counter()
    for change in changes:
        if change.old_path == path:
            return change.new_path if _is_clear(change, changes) else None
        if change.old_path.startswith(f"{path}/"):
            depth = change.old_path.removeprefix(path).count("/")
            places["/".join(change.new_path.split("/")[:-depth])] += 1
    total = places.total()
    del places[""]
    for place, count in places.most_common(1):
        if count * 2 > total and count * 3 >= size:
            return place
    return None


def _is_clear(rename: FileChange, changes: list[FileChange]) -> bool:
    """Not if the file was split, and another of its parts is more like it by name."""
    name = posixpath.basename
    likeness = fuzz.ratio(name(rename.old_path), name(rename.new_path))
    added = (name(change.new_path) for change in changes if not change.old_path)
    return bool(rename.new_path) and all(
        fuzz.ratio(name(rename.old_path), other) <= max(likeness, 80) for other in added
    )


def _check_glob(name: Name, pattern: str, window: Window) -> Verdict:
    fixed = [part for part in pattern.split("/") if "*" not in part and "{" not in part]
    if not fixed or not name.is_code:
        return None
    patterns = [f"**/{each}{below}" for each in globs.split(pattern) for below in ("", "/**")]

    def matching(state: TreeState) -> str | None:
        likely = (path for path in state.blobs if all(part in path for part in fixed))
        return next((p for p in likely if any(globs.covers(each, p) for each in patterns)), None)

    if matching(window.now):
        return Seen.HOLDS
    if (held := matching(window.changed)) and (found := fate(held, window)):
        return (
            None if is_ignored(held, window.now) else Untrue(name.text, name.start, None, found[0])
        )
    return None
