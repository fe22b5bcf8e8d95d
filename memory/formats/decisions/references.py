"""Which record a link, a file name or a number such as "ADR-7" means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from memory.formats import dates
from memory.formats.decisions.document import Document, unnumbered
from memory.formats.decisions.markup import INLINE_LINK
from memory.formats.words import fold, label

_SUFFIX = r"\.(?:md|markdown|mdx|rst|adoc|asciidoc|html?)"
_MENTION = re.compile(
    rf"{INLINE_LINK.pattern}"
    rf"|(?P<path>https?://[^\s<>)]+|(?<![\w./-])[\w./-]{{1,200}}{_SUFFIX}\b"
    r"|\b(?:adr[-_]?)?\d{3,8}(?:-[a-z][a-z0-9]*)+)"
    r"|\b(?P<prefix>m?adr|dr|decision|record|(?-i:[A-Z]{2,5}))s?"
    r"(?:[\s#_-]{0,3}| n[°ºor]\.? ?)(?P<named>\d{1,5})(?![\d.]\d)"
    r"|(?<![\w§.-])#?(?P<bare>\d{1,5})(?![\w-]|\.\d)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?i)\W*(?:[a-z]{1,8}[\s#_-]{0,3})?(\d{1,5})(?!\d|-\d\d-\d\d)")


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    text: str
    ref: str | None
    # A number on its own means a record only where nothing else would make sense.
    is_bare: bool


class Catalogue:
    """The records of one import, by every name that they go by."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._paths: dict[str, str] = {}
        self._names: dict[str, list[str]] = defaultdict(list)
        self._slugs: dict[str, list[str]] = defaultdict(list)
        self._titles: dict[str, list[str]] = defaultdict(list)
        self._numbers: dict[int, list[str]] = defaultdict(list)
        # "RFC 12" names a record only where records are called so. Elsewhere it is like a ticket.
        self._prefixes = {"adr", "madr", "dr", "decision", "record"}
        for document in documents:
            for name in (*document.path.split("/"), document.heading):
                self._prefixes.update(re.findall(r"^\W*([a-z]{2,5}?)(?:s$|\W*\d)", name.lower()))
            self._paths[_stem(document.path)] = document.path
            self._names[document.name.lower()].append(document.path)
            self._slugs[_slug(document.name)].append(document.path)
            self._titles[label(document.title)].append(document.path)
            # Headings are often copied from another record, number and all.
            if number := _NUMBER.match(document.name) or _NUMBER.match(document.heading):
                self._numbers[int(number[1])].append(document.path)

    def mentions(self, text: str, origin: str) -> list[Mention]:
        """Everything in `text` that may name a record, as seen from the record at `origin`."""
        undated = dates.mask(fold(text), "\0")
        found = []
        for match in _MENTION.finditer(text):
            if match["bare"] and undated[match.start("bare")] == "\0":
                continue
            refs = self._candidates(match, origin)
            if len(refs) > 1:
                refs = self._narrowed(refs, text[match.start() :], origin)
            ref = refs[0] if len(refs) == 1 else None
            name = match["label"] or match[0]
            found.append(Mention(match.start(), match.end(), name, ref, bool(match["bare"])))
        return found

    def titled(self, text: str) -> str | None:
        refs = self._titles.get(label(unnumbered(text)), [])
        return refs[0] if len(refs) == 1 else None

    def _candidates(self, match: re.Match[str], origin: str) -> list[str]:
        target = unquote((match["target"] or match["path"] or "").strip()).split(' "')[0]
        stem = _stem(re.split(r"[#?]", target)[0].rstrip("/.,;"))
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(origin), stem))
        if stem and beside in self._paths:
            return [self._paths[beside]]
        name = posixpath.basename(re.sub(r"/(?:readme|index)$", "", stem))
        if name in self._names:
            return self._names[name]
        if "://" in target or (match["prefix"] or "adr").lower() not in self._prefixes:
            return []
        # A record that was renumbered keeps the rest of its name.
        if _slug(name) and (
            renamed := [r for r in self._slugs.get(_slug(name), []) if r != origin]
        ):
            return renamed
        for text in (match["label"], name, match["named"], match["bare"]):
            if text and (ref := self.titled(text)):
                return [ref]
            if text and (number := _NUMBER.match(text)):
                return self._numbers.get(int(number[1]), [])
        return []

    def _narrowed(self, refs: list[str], text: str, origin: str) -> list[str]:
        """Numbers repeat: the title that follows decides, or else being in the same folder."""
        refs = [ref for ref in refs if ref != origin]
        words = label(text[:200])
        titled = [
            r for title, rs in self._titles.items() if title in words for r in rs if r in refs
        ]
        near = [ref for ref in refs if posixpath.dirname(ref) == posixpath.dirname(origin)]
        return titled or near or refs


def _slug(name: str) -> str:
    return re.sub(r"^(?:adr)?[\d_-]*", "", name.lower())


def _stem(path: str) -> str:
    return re.sub(rf"{_SUFFIX}$", "", path.lower())
