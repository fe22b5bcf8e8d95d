"""What one line has in place of another's words."""

import re
from difflib import SequenceMatcher

from rapidfuzz.distance import Indel

from memory.drift.code import CodeFile, is_code
from memory.text.excerpts import tokens

_ALIKE = 0.55


def swaps(old: str, new: str) -> dict[str, str] | None:
    """Each token that was exchanged for another. None if more than that happened."""
    before, after = ([token[0] for token in tokens(text)] for text in (old, new))
    swapped: dict[str, str] = {}
    for edit, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if end - start != new_end - new_start:
            return None
        if edit == "replace":
            for was, now in zip(before[start:end], after[new_start:new_end], strict=True):
                if swapped.setdefault(was, now) != now:
                    return None
    return swapped


def in_place_of(name: str, old: str, new: str | None) -> str | None:
    """What stands where `name` stood, if the rest of the line is the same."""
    before, _, after = old.strip().partition(name)
    if new is None or not (before or after):
        return None
    found = re.fullmatch(rf"{re.escape(before)}([\w@./:-]+){re.escape(after)}", new)
    return found[1] if found else None


def closest(lines: str, old: str, file: CodeFile) -> tuple[int, int] | None:
    """Where `file` has the new lines that are most like `lines`, which stood in the text `old`."""
    wanted = [token[0] for token in tokens(lines)]
    known = {line.strip() for line in old.split("\n")}
    rows = list(re.finditer(r"^.*$", file.text, re.M))
    words = [[token[0] for token in tokens(row[0])] for row in rows]
    is_new = [row[0].strip() not in known for row in rows]
    best, place = (_ALIKE, False, 0), None
    for first in range(len(rows)):
        given: list[str] = []
        may_open = not set(wanted).isdisjoint(words[first]) and any(
            is_new[first : first + len(wanted)]
        )
        for last in range(first, min(first + len(wanted) + 2, len(rows)) if may_open else 0):
            given += words[last]
            if len(given) > 2 * len(wanted) + 4:
                break
            text = file.text[rows[first].start() : rows[last].end()]
            is_closed = _depth(text) == _depth(lines)
            score = (Indel.normalized_similarity(wanted, given), is_closed, first - last)
            if score > best and any(is_new[first : last + 1]) and _is_live(file, rows[first]):
                best, place = score, (rows[first].start(), rows[last].end())
    return place


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _is_live(file: CodeFile, row: re.Match[str]) -> bool:
    return not is_code(file.path) or file.role_at(row.end() - len(row[0].lstrip())) != "comment"
