"""Symbols and settings: names that the repository's code defined."""

import re
from collections.abc import Callable

from rapidfuzz import fuzz

from memory.drift.code import CodeFile, declared_in, is_aside
from memory.drift.edits import in_place_of
from memory.drift.names import Name
from memory.drift.states import TreeState
from memory.drift.verdicts import Seen, Untrue, Verdict
from memory.drift.window import Loss, Probe, Window

# A name that more files have is a common word, or plainly alive.
MOST_FILES = 60

IDENTIFIER = re.compile(r"[A-Za-z_]\w{2,}")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+")
_LABEL = re.compile(r"@?[A-Za-z]\w*([-:/.]\w+)+")


def check_symbol(name: Name, folder: str, window: Window) -> Verdict:
    """A whole name such as `ci:skip`, or else each identifier in `Shop.total`."""
    text = name.text.lstrip("-$.")
    if "*" in text:
        return None
    if name.is_code and re.fullmatch(r"--[a-z]{3,}", name.text):
        return _check(name, name.text, window)
    if _LABEL.fullmatch(text):
        verdict = _check(name, text, window) if name.is_code else None
        if verdict or "-" in text or "/" in text:
            return verdict
    verdicts = [
        _check(name, part, window)
        for part in IDENTIFIER.findall(text)
        if (name.is_alone and part == text) or re.search(r"[a-z0-9][A-Z]|\w_\w", part)
    ]
    untrue = [verdict for verdict in verdicts if isinstance(verdict, Untrue)]
    return next(filter(None, [*untrue, *verdicts]), None)


def spellings(text: str) -> list[str]:
    """A flag or a setting is often spelt one way by users, and another by the code."""
    words = re.split(r"[-_]", text)
    camel = words[0] + "".join(word.capitalize() for word in words[1:])
    return list(dict.fromkeys([text, "_".join(words), camel])) if "-" in text else [text]


def _check(name: Name, text: str, window: Window) -> Verdict:
    if not (changed := window.changed.holding(text)):
        return Seen.HOLDS if window.now.holding(text) else None
    # Counting words settles most names, and spares the lexer.
    holders = set(window.now.holding(text))
    is_widespread = len(holders) > MOST_FILES or (len(holders) > 2 and holders >= set(changed))
    if is_widespread and IDENTIFIER.fullmatch(text):
        return Seen.HOLDS
    # Tests count only for a name that tests alone ever had.
    is_products = not is_aside(changed[0])
    for spelling in spellings(text):
        paths = [p for p in window.now.holding(spelling) if not (is_products and is_aside(p))]
        if any(_is_used(file, spelling) for file in window.now.files(paths)):
            return Seen.HOLDS
    if name.setting == "fence" and not is_products:
        return None
    probe = _introduced(text)
    for file in window.changed.files(changed[:MOST_FILES]):
        if probe(file) is not None and is_aside(file.path) != is_products:
            loss = window.loss(file.path, probe, lambda state: state.holding(text))
            return untrue_symbol(name, text, loss, window) if loss else None
    return None


def untrue_symbol(name: Name, text: str, loss: Loss, window: Window) -> Untrue:
    now = (
        in_place_of(text, loss.old.line_at(loss.at), loss.counterpart[1]) if loss.new.text else None
    )
    # A successor is new to the file, is still there, and is more than the next in a list.
    if now and (
        any(loss.old.mentions(now))
        or not any(any(f.mentions(now)) for f in window.now.files([loss.new.path]))
        or (fuzz.partial_ratio(text, now) < 50 and len(loss.old.line_at(loss.at).split()) < 3)
    ):
        now = None
    start = name.start + name.text.rindex(text)
    return Untrue(text, start, now, loss.evidence(text, differs=bool(now)))


def _is_used(file: CodeFile, text: str) -> bool:
    if any(text in declared_in(file.line_at(at)) for at in file.definitions(text)):
        return True
    # In a string, the name of a class is only talk. That of a setting is how it is read.
    is_setting = not IDENTIFIER.fullmatch(text) or _CONSTANT.fullmatch(text) or text.islower()
    return any(
        (role := file.role_at(at)) == "code"
        or (role == "string" and (is_setting or _is_quoted(file, at, text)))
        for at in file.mentions(text)
    )


def _introduced(text: str) -> Probe:
    """Finds where the repository itself gives `text` a meaning, and does not just use it."""
    is_plain = text.isalpha() and (text.islower() or text.istitle() or text.isupper())

    def probe(file: CodeFile) -> int | None:
        places = list(file.definitions(text))
        if _CONSTANT.fullmatch(text):
            places += file.mentions(text)
        elif not is_plain:
            places += [at for at in file.mentions(text) if _is_quoted(file, at, text)]
        return next((at for at in places if file.role_at(at) != "comment"), None)

    return probe


def _is_quoted(file: CodeFile, at: int, text: str) -> bool:
    before, after = file.text[max(0, at - 3) : at].rstrip("-"), file.text[at + len(text) :][:1]
    return before[-1:] + after in ('""', "''", "><")


def product_with(text: str) -> Callable[[TreeState], list[str]]:
    return lambda state: [path for path in state.holding(text) if not is_aside(path)][:MOST_FILES]
