"""Paths, URLs and tickets: one spelling for each, and the terms that they are posted under."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from memory.search.shelves import Indexable
from memory.text import globs
from memory.text.contexts import CONTEXT_SEPARATOR

GLOB = "=glob:"
# In a glob's term, this comes before each pattern that is excepted from it.
BUT = ",!"
# How many folders at the end of an absolute path can belong to the repository.
DEEPEST = 16

_WEB = re.compile(r"https?://(?:www\.)?")
_LINES = re.compile(r"(?::l?\d+(?:[-:]l?\d+)*:?|\(\d+(?:,\d+)?\))$")
_ANCHOR = re.compile(r"(?:#|::)[^/]*$")
_ABSOLUTE = re.compile(r"/|~/|[a-z]:/")
_EXTENSION = re.compile(r"\.[a-z][a-z\d]*$")
_TICKET = re.compile(r"[A-Z][A-Z\d]+-\d+|#\d+")
_BARE_FILE = re.compile(r"[A-Z][a-z]+file|LICEN[CS]E|CODEOWNERS|README")
_NAME_IN_TEXT = re.compile(r"[^\s`'\"“”‘’«»<>|*,;，。、；：（）「」]+")
_LINK_TARGET = re.compile(r"\]\((?=[^\s()]+\))")


def normal(locator: str) -> str:
    """The spelling that all spellings of a locator share. Letter case is ignored."""
    text = unicodedata.normalize("NFC", locator).strip().strip("`<>\"'").casefold()
    if web := _WEB.match(text):
        return "https://" + unquote(text[web.end() :].partition("#")[0]).rstrip("/")
    if text.startswith("file://"):
        text = unquote(text.removeprefix("file://"))
    path = text.replace("\\", "/")
    if ("/" in path or "." in path) and not _is_numbered_issue(path):
        path = _ANCHOR.sub("", path)
    path = _LINES.sub("", path) or path
    return posixpath.normpath(" ".join(path.split())) if path else ""


def _is_numbered_issue(path: str) -> bool:
    """`owner/repo#12` is a ticket, whereas `docs/guide.md#12` is a place in a file."""
    before, _, after = path.rpartition("#")
    return after.isdecimal() and not _EXTENSION.search(before)


def is_url(locator: str) -> bool:
    return locator.startswith("https://")


def is_absolute(locator: str) -> bool:
    return bool(_ABSOLUTE.match(locator))


def tails(path: str) -> list[str]:
    """`a/b/c` gives `b/c` and `c`."""
    folders = path.split("/")
    return ["/".join(folders[start:]) for start in range(1, len(folders))[-DEEPEST:]]


def term(relation: str, locator: str) -> str:
    """Hashed, because a locator can be longer than an index key may be."""
    digest = hashlib.blake2b(locator.encode(errors="replace"), digest_size=10)
    return f"={relation}:{digest.hexdigest()}"


def source_terms(document: Indexable) -> set[str]:
    terms = set(_scope_terms(document.context) if document.context else ())
    for relation, locators in ("cites", document.locators), ("names", named_in(document.statement)):
        for locator in locators:
            terms.update(_terms_for(relation, locator))
    return terms


@lru_cache(maxsize=1024)
def _terms_for(relation: str, written: str) -> tuple[str, ...]:
    if not (locator := normal(written)):
        return ()
    ends = tails(locator) if is_absolute(locator) else []
    return term(relation, locator), *(term(f"{relation}-tail", end) for end in ends)


def named_in(text: str) -> Iterator[str]:
    """Whatever in a text looks like a path, a file name, a URL or a ticket."""
    for written in _NAME_IN_TEXT.findall(_LINK_TARGET.sub(" ", text)):
        if written.isalpha() and written.islower():
            continue
        name = written.lstrip("([").rstrip(".:!?)]")
        if _BARE_FILE.fullmatch(name) if name.isalnum() else _is_locator(name):
            yield name
            if name.startswith("@"):
                yield name[1:]


def _is_locator(name: str) -> bool:
    return (
        "/" in name
        or "\\" in name
        or bool(_TICKET.fullmatch(name) or _EXTENSION.search(normal(name)))
    )


def _scope_terms(context: str) -> Iterator[str]:
    """The first part of a context says which files it covers, unless it is a mere heading."""
    scope = " ".join(context.partition(CONTEXT_SEPARATOR)[0].split())
    # A backslash parts folders, as on Windows, unless it escapes a bracket.
    scope = re.sub(r"\\([\[\]()])", r"[\1]", unicodedata.normalize("NFC", scope)).replace("\\", "/")
    patterns = globs.split(scope)
    but = "".join(f"{BUT}{p[1:].removeprefix('./')}" for p in patterns if p.startswith("!"))
    names_files = any(_BARE_FILE.fullmatch(p) or _EXTENSION.search(p.casefold()) for p in patterns)
    for pattern in (p.casefold() for p in patterns if not p.startswith("!")):
        is_bare = names_files and "/" not in pattern and " " not in pattern
        if globs.is_glob(pattern) or is_bare or but or "[[]" in pattern:
            if len(pattern) <= globs.LONGEST:
                yield GLOB + pattern + but.casefold() * (len(but) <= globs.LONGEST)
        elif "/" in pattern or _EXTENSION.search(pattern):
            yield term("covers", posixpath.normpath(pattern))
