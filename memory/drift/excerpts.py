"""Cited sources: the file that an entry rests on, and the words that it quotes from it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from memory.drift import edits
from memory.drift.claims import Citation, Claim, Finding
from memory.drift.code import CodeFile, is_code
from memory.drift.paths import fate, is_ignored
from memory.drift.states import TreeState
from memory.drift.verdicts import Seen
from memory.drift.window import QUOTED, History, Loss, Probe, Window
from memory.text.excerpts import loosely, strictly, tokens

# How many earlier versions of a file are searched before an excerpt counts as never there.
MOST_VERSIONS = 200

_LOCATOR = re.compile(r"([^:#@]+?)((?::|#|@| \(?lines? ).*)?")
_LOOKS_LIKE_FILE = re.compile(r"(?![\w-]+\.(com|org|net|io|dev)\b)\S*\.[A-Za-z]\w{0,7}")


def check_citation(claim: Claim, cited: Citation, history: History) -> Finding | Seen | None:
    """None for a source that is no file of this repository, such as a page or a meeting."""
    windows, now = [history.since(commit) for commit in claim.since], history.now
    if not (path := _path_of(cited.locator, now, windows)):
        return None
    if not tokens(cited.excerpt) or path in now.folders:
        return Seen.HOLDS if now.has(path) else _check_file(claim, cited, path, windows)
    if (file := now.file(path)) is None:
        return None
    quotings = _quotings(cited.excerpt)
    if quotings[0](file) is not None:
        return Seen.HOLDS
    for commit in _commits_from(path, claim.since, history):
        old = history.file(commit, path)
        for probe in quotings:
            if old and probe(old) is not None:
                window = history.since(commit)
                loss = window.loss(path, probe, lambda state: _likely(state, cited.excerpt, path))
                return _finding(claim, cited, loss, window) if loss else Seen.HOLDS
    return None if history.repository.is_shallow else Seen.NEVER


def _path_of(locator: str, now: TreeState, windows: list[Window]) -> str | None:
    """A locator may go on to a line or a symbol, and may leave out the folders above its file."""
    found = _LOCATOR.fullmatch(locator.replace("\\", "/"))
    path = posixpath.normpath(found[1]) if found and "://" not in locator else "/"
    if path.startswith(("/", "../", "~")):
        return None
    for state in chain([now], (window.then for window in windows)):
        if state.has(path):
            return path
        if near := [other for other in state.ending_in(path) if other.endswith(path)]:
            return near[0] if len(near) == 1 else None
    return path if _LOOKS_LIKE_FILE.fullmatch(path) and not is_ignored(path, now) else None


def _likely(state: TreeState, excerpt: str, path: str) -> list[str]:
    """The files to which an excerpt may have moved from `path`."""
    if is_code(path):
        return state.holding(excerpt)
    return [other for other in state.blobs if other.endswith(posixpath.splitext(path)[1])]


def _check_file(claim: Claim, cited: Citation, path: str, windows: list[Window]) -> Finding | Seen:
    for window in windows:
        if window.then.has(path) and (found := fate(path, window)):
            evidence, moved = found
            return (
                Seen.HOLDS
                if moved
                else Finding(claim, claim.statement, None, evidence, cited=cited)
            )
    return Seen.NEVER


def _commits_from(path: str, since: Sequence[str], history: History) -> Iterator[str]:
    """An entry may have been out of date on the day that it was written."""
    yield from since
    options = ["--first-parent", f"--max-count={MOST_VERSIONS}"]
    commits = history.repository.log(history.now.commit, paths=[path], options=options)
    yield from (commit.id for commit in commits)


def _quotings(excerpt: str) -> list[Probe]:
    """Ways to hold an excerpt, the strictest first. A file must go on holding it as it did.

    So `(hours=24)` is not held by `(hours=24 * 7)`, nor a line by the same line commented out.
    """
    loose, whole = loosely(excerpt), strictly(excerpt)

    def probe(pattern: re.Pattern[str], in_remarks: bool, file: CodeFile) -> int | None:
        places = (found.start() for found in pattern.finditer(file.text))
        return next((at for at in places if in_remarks or not _is_remark(file, at)), None)

    return [partial(probe, *way) for way in ((whole, False), (loose, False), (loose, True))]


def _is_remark(file: CodeFile, at: int) -> bool:
    return is_code(file.path) and file.role_at(at) == "comment"


def _finding(claim: Claim, cited: Citation, loss: Loss, window: Window) -> Finding:
    current = window.now.file(loss.new.path)
    place = _counterpart(cited.excerpt, loss, current) if current else None
    if not current or not place:
        evidence = loss.evidence("the lines that the entry quotes", differs=False)
        return Finding(
            claim, claim.statement, None, replace(evidence, said=cited.excerpt), cited=cited
        )
    was, start, end = place
    says = current.text[start:end].strip()
    evidence = loss.evidence("", differs=True, now=(current, start))
    evidence = replace(evidence, says=says[: QUOTED * 4], said=was.strip()[: QUOTED * 4])
    finding = Finding(claim, claim.statement, None, evidence, cited=cited)
    if not (edit := _restated(claim.statement, edits.swaps(was, says), says)):
        return finding
    at, name, now = edit
    is_there = cited.locator.removeprefix("./").startswith(current.path)
    locator = cited.locator if is_there else current.path
    return replace(
        finding, name=name, now=now, places=(at,), cites=Citation(locator, evidence.says)
    )


def _counterpart(excerpt: str, loss: Loss, current: CodeFile) -> tuple[str, int, int] | None:
    """The lines that held the excerpt, and where the file now has the ones in their place."""
    held = loosely(excerpt).match(loss.old.text, loss.at)
    assert held
    first, last = loss.old.number_at(held.start()), loss.old.number_at(held.end())
    was = "\n".join(loss.old.text.split("\n")[first - 1 : last])
    found = edits.closest(was, loss.old.text, current)
    return (was, *found) if found else None


def _restated(
    statement: str, swaps: dict[str, str] | None, says: str
) -> tuple[int, str, str] | None:
    """The part of a statement that has the exchanged words, and that part with the new ones."""
    places = []
    for old, new in (swaps or {}).items():
        ending = r"(?![\d_]|[.,]\d)" if old[0].isdigit() else r"(?!\w)"
        found = list(re.finditer(rf"(?<![\w.]){re.escape(old)}{ending}( ?[^\W\d]+)?", statement))
        if len(found) > 1:
            found = [each for each in found if each[1] and each[1].strip().lower() in says.lower()]
        if len(found) != 1:
            return None
        places.append((found[0].start(), old, new, found[0][1] or ""))
    if not places:
        return None
    places.sort()
    start, (last, old, _, unit) = places[0][0], places[-1]
    # "24 hours" says more than "24".
    is_unit = old[0].isdigit() and unit.strip().lower().rstrip("s") in says.lower()
    name = now = statement[start : last + len(old) + len(unit) * is_unit]
    for at, old, new, _ in reversed(places):
        now = now[: at - start] + new + now[at - start + len(old) :]
    return start, name, now
