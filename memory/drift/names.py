"""The words of a statement that may name something in a repository."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from memory.text.contexts import CONTEXT_SEPARATOR

Setting = Literal["prose", "span", "fence"]

_FENCE = re.compile(r"\s*(```|~~~)")
_MARKER = re.compile(r"\s*([-*+]|\d+\.) ")
_SPAN = re.compile(r"`+[^`]+`+")
_URL = re.compile(r"\b[a-z][\w+]*://[^\s)>`]*")
# Scripts without spaces are left out, or a name would run on into the sentence around it.
_LETTER = r"0-9A-Za-z_\u00c0-\u024f\u0400-\u04ff"
_TOKEN = re.compile(
    rf"(?:[{_LETTER}.@*/:~$-]|(?<=/)[\[({{<][\w.,-]+[\])}}>]|[{{<][\w,-]+[}}>](?=[/.]))+"
)
_PLACE_IN_FILE = re.compile(r"(?<=\w)(\.\w+)::?[\w:.-]+$")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_][_:/.-]+[^\W_]")
# A rule against something, or a note that it has gone, is not made untrue by its going.
_DENIED = re.compile(
    r"\b(no|not|never|n't|don't|avoid|instead of|rather than|formerly|previously|replaces|old)\b"
    r"[\s*_`]*((use|using|the|a|an|add|call|run|import|create|\w+ing)\b[\s*_`]*){0,2}$",
    re.IGNORECASE,
)
_DEPARTED = re.compile(
    r"[^.;]{0,20}\b(was|were|been|is|are) (removed|deleted|renamed|replaced|gone)\b"
)


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    start: int
    setting: Setting
    # The rest of its line.
    before: str
    after: str
    # The names that it stands under, nearest first: on its line, in a drawing, in the context.
    above: tuple[str, ...]

    @property
    def is_compound(self) -> bool:
        """Whether it is spelt as no ordinary word is: `camelCase`, `snake_case`, `a-b`, `a.b`."""
        return bool(_COMPOUND.search(self.text))

    @property
    def is_code(self) -> bool:
        return self.setting != "prose"

    @property
    def is_alone(self) -> bool:
        """Whether backticks mark this very word, as in `total` or `total(order)`."""
        return self.before.endswith("`") and self.after.startswith(("`", "("))

    @property
    def is_drawn(self) -> bool:
        return self.setting == "fence" and self.before.rstrip().endswith(("─", "|--", "`--"))

    @property
    def is_denied(self) -> bool:
        return bool(_DENIED.search(self.before[-60:]) or _DEPARTED.match(self.after))


def names_in(statement: str, context: str = "") -> list[Name]:
    parts = context.split(CONTEXT_SEPARATOR) if context else []
    inherited = _nearest_first([name for part in parts for name in names_in(part)])
    names: list[Name] = []
    outline: list[tuple[int, tuple[str, ...]]] = []
    offset, fenced = 0, False
    for line in statement.split("\n"):
        if _FENCE.match(line) and line.count("```") < 2:
            fenced = not fenced
        elif tokens := list(_tokens(line, fenced)):
            # In a list the marker sets the depth, and in a drawing the first name does.
            depth = tokens[0][1] if fenced else len(line) - len(line.lstrip())
            # A list stands under the line that leads in to it.
            depth += not fenced and bool(_MARKER.match(line))
            while outline and outline[-1][0] >= depth:
                outline.pop()
            above = outline[-1][1] if outline else inherited
            for text, at, setting in tokens:
                name = Name(text, offset + at, setting, line[:at], line[at + len(text) :], above)
                names.append(name)
                above = (*_nearest_first([name]), *above)[:12]
            outline.append((depth, above))
        offset += len(line) + 1
    return names


def _nearest_first(names: list[Name]) -> tuple[str, ...]:
    return tuple(name.text for name in names[::-1] if name.setting == "span" or "/" in name.text)


def _tokens(line: str, fenced: bool) -> Iterator[tuple[str, int, Setting]]:
    spans = [range(*found.span()) for found in _SPAN.finditer(line)]
    for found in _TOKEN.finditer(_URL.sub(lambda url: " " * len(url[0]), line)):
        quoted = any(found.start() in span for span in spans)
        text = found[0] if quoted or fenced else found[0].strip("*_:").rstrip(".*_")
        text = _PLACE_IN_FILE.sub(r"\1", text.rstrip(".:"))
        if any(map(str.isalnum, text)):
            setting: Setting = "span" if quoted else "fence" if fenced else "prose"
            yield text, found.start() + found[0].index(text), setting
