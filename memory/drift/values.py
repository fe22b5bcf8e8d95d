"""Values that a statement gives for a setting or a constant."""

import re
from collections.abc import Iterator

from memory.drift.code import CodeFile
from memory.drift.names import Name
from memory.drift.symbols import IDENTIFIER, product_with
from memory.drift.verdicts import Seen, Untrue, Verdict
from memory.drift.window import Window

_LITERAL = r"(?<![\w.])(\d+(?:\.\d+)*(?![\d_]|[.,]\d)|[Tt]rue\b|[Ff]alse\b)"
# Words of the same sentence, with no other name or number among them.
_NEAR = r"`?[^`\d;.|]{0,40}`?"
_AFTER = re.compile(_NEAR + _LITERAL)
_BEFORE = re.compile(rf"{_LITERAL}{_NEAR}\Z")
_ASSIGNS = re.compile(r"\s*[:=]\s*")
_GIVEN = re.compile(rf"[\"']?\s*(?::[\w ]+)?[:=]+\s*(?:[\w.]+\((?:\w+=)?|[\"'])?{_LITERAL}")


def check_value(name: Name, folder: str, window: Window) -> Verdict:
    """`retry: 2`, or "`MAX_RETRIES` is 2": the line that gave that value now gives another."""
    key = name.text.rpartition(".")[2]
    if not (name.is_code and IDENTIFIER.fullmatch(key)):
        return None
    verdicts = (_check(name, key, *stated, window) for stated in _stated(name))
    return next(filter(None, verdicts), None)


def _stated(name: Name) -> Iterator[tuple[int, str, str]]:
    """Each value beside a name: where its words start, those that lead up to it, and itself."""
    is_distinct = name.is_compound and name.setting == "span"
    if after := _AFTER.match(name.after):
        between = name.after[: after.start(1)]
        if _ASSIGNS.fullmatch(between):
            yield name.start, name.text + between, after[1]
        elif is_distinct:
            yield name.start + len(name.text + between), "", after[1]
    if is_distinct and (before := _BEFORE.search(name.before)):
        yield name.start - len(name.before) + before.start(), "", before[1]


def _check(name: Name, key: str, start: int, lead: str, value: str, window: Window) -> Verdict:
    def probe(file: CodeFile) -> int | None:
        given = (found.start() for found in _given(file, key) if found[1] == value)
        return next((at for at in given if file.role_at(at) != "comment"), None)

    if not (changed := window.changed.holding(key)):
        return None
    # A plain word such as `retry` is only looked for in a file that the statement names.
    holders = {*changed, *window.now.holding(key)}
    named = sorted(p for p in holders if any(f"/{p}".endswith(f"/{file}") for file in name.above))
    if not named and not name.is_compound:
        return None
    among = product_with(key)
    if any(probe(file) is not None for file in window.now.files(named or among(window.now))):
        return Seen.HOLDS
    for file in window.changed.files(named or among(window.changed)):
        loss = window.loss(file.path, probe, among) if probe(file) is not None else None
        current = loss and loss.counterpart[1] and window.now.file(loss.new.path)
        if not (loss and current and (given := _given(current, key))):
            continue
        # In other units, or given twice, the new value does not simply take the old one's place.
        was = _GIVEN.match(loss.old.text, loss.at)
        now = given[0][1]
        is_clear = was and {found[0] for found in given} == {was[0].removesuffix(value) + now}
        evidence = loss.evidence(key, differs=True, now=(current, given[0].start()))
        return Untrue(lead + value, start, lead + now if is_clear else None, evidence)
    return None


def _given(file: CodeFile, key: str) -> list[re.Match[str]]:
    return list(filter(None, (_GIVEN.match(file.text, at + len(key)) for at in file.mentions(key))))
