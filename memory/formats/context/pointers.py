"""Where a context file sends its reader: `@path` includes, and links to guides."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

_DOCUMENT = re.compile(r"(?i)\.(?:mdc?|mdx|markdown|txt|rst|adoc)$")
_INCLUDE = r"(?<![^\s(*_])@((?:\\ |[\w./~-])++)(?:#[\w-]*)?"
_LINK = r"(?<!!)\[([^\[\]]{1,200})\]\(<?((?!\w+:)[^()<>#]{0,300}\.mdc?|(?=#))(?:#[^()]{0,200})?>?\)"
_POINTER = re.compile(f"{_INCLUDE}|{_LINK}")
_CODE_SPAN = re.compile(r"(?<!\[)`[^`]*`(?!\])")
# Below, each pointer has been replaced by an arrow.
_ARROWS = r"(?:the |our )?→(?:(?:[\s,]|and |or |the )*+→)*+"
_ONLY_POINTS = re.compile(
    rf"(?i)(?:(?:[\w /&-]{{1,40}}: *|for [^.:→]{{1,80}}, )?(?:please |also )?"
    rf"(?:see|read|follow|refer to|consult)(?: also)?:? |[\w /&-]{{1,40}}(?:: *| [-–—] ))?"
    rf"{_ARROWS}(?:(?: for | [-–—] |: )(?:(?!\b(?:must|never|always)\b)[^.;→]){{1,120}})?\.?"
)
_SENDS_READER = re.compile(r"(?i)\b(?:read|follow|obey|adhere to)\b(?: \w+){0,4}:? \W*$")
_GUIDE = re.compile(
    r"(?i)guid(?:e|ance)|convention|(?<![a-z])rules|standard|style|instruction|contributing|practice"
)
_AGENTS_FOLDER = re.compile(r"(?i)(?:agents?|ai|llm)[-_](?:docs|guides)/[^/]+$")
_MANUAL = re.compile(
    r"(?i)(?:^|/)(?:readme|changelog|license|faq|api(?=[./])|reference|adrs?|decisions)\b"
)


class Pointer(NamedTuple):
    path: str
    is_link: bool
    # An include of a document, or a link to a guide. Other links lead to ordinary pages.
    is_followed: bool
    # `@alice` and `@scope/package` point to nothing unless there is such a file.
    is_certain: bool = True


def find(path: str, texts: Iterable[str], *, in_guide: bool = False) -> list[Pointer]:
    """The pointers in the paragraphs and headings of the file at `path`."""
    found = (each for text in texts for each in _pointers(path, text, in_guide))
    return list({each.path: each for each in sorted(found, key=lambda p: p.is_followed)}.values())


def only_points(statement: str) -> bool:
    """Whether this says no more than where to look."""
    if len(statement) > 1_000 or not ("@" in statement or "](" in statement):
        return False
    if re.fullmatch(r"@[^@`]+\.md", statement):
        return True

    def arrow(found: re.Match[str]) -> str:
        is_path = not found[1] or _DOCUMENT.search(found[1].rstrip("._")) or found[0] == statement
        return "→" + "." * found[0].endswith(".") if is_path else found[0]

    return bool(_ONLY_POINTS.fullmatch(_POINTER.sub(arrow, statement).replace("*", "")))


def _pointers(origin: str, text: str, in_guide: bool) -> Iterator[Pointer]:
    if "@" not in text and "](" not in text:
        return
    prose, alone = _CODE_SPAN.sub("", text), only_points(text)
    for found in _POINTER.finditer(prose):
        written = found[1].replace("\\ ", " ").rstrip("._") if found[1] else unquote(found[3])
        if not written:
            continue
        path = posixpath.normpath(posixpath.join(posixpath.dirname(origin), written))
        name = posixpath.basename(path)
        if not found[1]:
            sent = alone or _SENDS_READER.search(prose[max(0, found.start() - 80) : found.start()])
            named = _GUIDE.search(name if in_guide else f"{name} {found[2]}")
            is_guide = (named or (sent and not in_guide)) and not _MANUAL.search(path)
            yield Pointer(path, True, bool(is_guide or _AGENTS_FOLDER.search(path)))
        elif not in_guide:
            is_document = bool(_DOCUMENT.search(name))
            yield Pointer(path, False, is_document or "." not in name, is_document or alone)
