"""How a statement was laid out in its file, kept without any of its words.

A stencil is a list of markup strings and [start, end] slices of the statement. With the statement
it gives back the file's lines, so a patch can be offered. Without, it holds nothing to erase.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from memory.text.diff import compare

Stencil = list[str | list[int]]

_PIECE = re.compile(r"\s+|\||[^\s|]+")
_MARKUP = re.compile(r"\s+|[-*+>|•]|#+|\d{1,3}[.)]|\[\d+\]")
_BULLET = re.compile(r"([\s>]*(?:[-*+•] +)?)(?:\[\d+\] )?")


def cut(raw: str, statement: str) -> Stencil:
    """Empty if the lines hold words that the statement does not, such as a comment."""
    stencil: Stencil = []
    cursor = 0
    for piece in _PIECE.findall(raw):
        start = cursor
        if not statement.startswith(piece, cursor):
            if _MARKUP.fullmatch(piece):
                stencil.append(piece)
                continue
            start = statement.find(piece, cursor)
            if start < 0:
                return []
        cursor = start + len(piece)
        if stencil and isinstance(stencil[-1], list) and stencil[-1][1] == start:
            stencil[-1][1] = cursor
        else:
            stencil.append([start, cursor])
    return stencil


def fill(stencil: Stencil, statement: str) -> str:
    return "".join(p if isinstance(p, str) else statement[p[0] : p[1]] for p in stencil)


def patch(stencil: Stencil, *, file: str, line: int, old: str, new: str) -> str:
    """A diff that makes the file say `new`, or nothing. Empty where that cannot be worked out."""
    before = fill(stencil, old)
    after = _edited(stencil, old, new) or _rewritten(before, new) if new else ""
    if not before or (new and not after):
        return ""
    removed, added = before.split("\n"), after.split("\n") if after else []
    hunk = f"@@ -{line},{len(removed)} +{line if added else line - 1},{len(added)} @@"
    lines = [*(f"-{text}" for text in removed), *(f"+{text}" for text in added)]
    return "\n".join([f"--- a/{file}", f"+++ b/{file}", hunk, *lines]) + "\n"


def layouts(raw: str, old: str, new: str) -> Iterator[str]:
    """Ways for the lines `raw` to say `new` instead of `old`, the least change first."""
    exact = raw.replace(old, new, 1) if old in raw and "\n" not in new else ""
    cells = (part.partition(": ")[2].replace("|", "\\|") for part in new.split("; "))
    row = f"| {' | '.join(cells)} |" if raw.startswith("|") else ""
    yield from filter(None, (_edited(cut(raw, old), old, new), exact, _rewritten(raw, new), row))


def laid_out_like(raw: str, statement: str) -> str:
    """With the bullet and the indent that `raw` starts with."""
    return _rewritten(raw, statement) or statement


def _edited(stencil: Stencil, old: str, new: str) -> str:
    """The lines with only the changed words replaced, if each change falls within one slice."""
    changes = _changes(old, new)
    parts = []
    for part in stencil:
        if isinstance(part, str):
            parts.append(part)
            continue
        cursor, end = part
        while changes and cursor <= changes[0][0] and changes[0][1] <= end:
            start, stop, text = changes.pop(0)
            if "\n" in text or (text.count("|") and "|" in stencil):
                return ""
            parts += [old[cursor:start], text]
            cursor = stop
        parts.append(old[cursor:end])
    return "" if changes else "".join(parts)


def _changes(old: str, new: str) -> list[tuple[int, int, str]]:
    """Where each change starts and ends in `old`, and what takes its place."""
    pieces = compare(old, new)
    ends = accumulate(len(piece.old) for piece in pieces)
    return [(e - len(p.old), e, p.new) for p, e in zip(pieces, ends, strict=True) if p.changed]


def _rewritten(before: str, new: str) -> str:
    bullet = _BULLET.match(before)
    if bullet is None or before[bullet.end() :].startswith("|"):
        return ""
    indent = re.sub(r"[-*+•]", " ", bullet[1])
    first, *rest = new.split("\n")
    return "\n".join([bullet[0] + first, *((indent + line).rstrip() for line in rest)])
