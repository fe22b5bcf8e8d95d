"""Methods and fields, which are looked for in the type that a statement gives them to."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memory.drift.code import CodeFile
from memory.drift.names import Name
from memory.drift.states import TreeState
from memory.drift.symbols import IDENTIFIER, product_with, untrue_symbol
from memory.drift.verdicts import Seen, Untrue, Verdict
from memory.drift.window import Window

_QUALIFIED = re.compile(r"(\w+)(?:\.|::)(\w+)")
_MODIFIERS = r"(?:(?:public|private|protected|async|static|override|abstract) )*"


def check_member(name: Name, folder: str, window: Window) -> Verdict:
    """`Shop.total`, or `total` at the head of a bullet under `Shop`."""
    if name.is_code and (found := _QUALIFIED.fullmatch(name.text)):
        owners, member = [class_of(found[1])], found[2]
    elif name.is_alone and IDENTIFIER.fullmatch(name.text) and not name.before.strip(" -*`"):
        owners, member = [above for above in name.above[:2] if above.isidentifier()], name.text
    else:
        return None
    for owner in owners:
        for file in window.changed.files(product_with(f"{owner} {member}")(window.changed)):
            if (indent := _depth_in(file, owner, member)) is None:
                continue
            if _has(window.now, owner, member):
                return Seen.HOLDS

            def probe(file: CodeFile, indent: str = indent) -> int | None:
                return next(
                    (at for at in _places(file, member) if _indent(file, at) == indent), None
                )

            if loss := window.loss(file.path, probe, product_with(member)):
                untrue = untrue_symbol(name, member, loss, window)
                now = untrue.now and name.text.removesuffix(member) + untrue.now
                gone = replace(untrue.evidence, says=f"{owner} no longer has {member}.")
                return Untrue(name.text, name.start, now, untrue.evidence if now else gone)
    return None


def class_of(variable: str) -> str:
    return variable[0].upper() + variable[1:]


def _has(state: TreeState, owner: str, member: str) -> bool:
    """Whether `owner` defines it, or else a type that its heading names and it may inherit."""
    types = {owner}
    for file in state.files(product_with(owner)(state)):
        for at in file.definitions(owner):
            types.update(
                re.findall(r"\b[A-Z]\w+", re.split(r"\{|:\n", file.text[at : at + 500])[0])
            )
    files = state.files(product_with(member)(state))
    return any(
        _depth_in(file, each, member) for file in files for each in types if each in file.text
    )


def _depth_in(file: CodeFile, owner: str, member: str) -> str | None:
    """The indentation of `member`, if it is defined directly in the body of `owner`."""
    for at in file.definitions(owner):
        outer = _indent(file, at)
        # Indented lines, blank ones, and those that end a long heading.
        rows = rf".*\n((?:(?:{outer}[ \t].*|{outer}[)>].*[{{:]|{outer}{{|)\n)*+)"
        body = re.compile(rows).match(file.text, at)
        if body and (first := re.search(r"^([ \t]+)\w", body[1], re.M)):
            inside = (place for place in _places(file, member) if place in range(*body.span(1)))
            if any(_indent(file, place) == first[1] for place in inside):
                return first[1]
    return None


def _places(file: CodeFile, member: str) -> Iterator[int]:
    """Definitions, and signatures that run over several lines or have no body."""
    yield from file.definitions(member)
    for at in file.mentions(member):
        if re.match(rf"[ \t]+{_MODIFIERS}{member}[(<]", file.line_at(at)):
            yield at


def _indent(file: CodeFile, at: int) -> str:
    line = file.line_at(at)
    return line[: len(line) - len(line.lstrip())]
