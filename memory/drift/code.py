"""Telling a repository's working code from what only talks about it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from pygments.lexer import Lexer
from pygments.lexers import TextLexer, find_lexer_class_for_filename
from pygments.token import Comment, String, is_token_subtype

Role = Literal["code", "string", "comment"]

# Old names live on in these: prose, generated files, and other people's code.
_NOT_CODE = re.compile(
    r"\.(md[cx]?|markdown|rst|adoc|txt|svg|snap|golden|map|lock|sum|log|csv|jsonl|patch|diff|po"
    r"|ipynb|png|jpe?g|gif|webp|ico|pdf|woff2?|ttf|zip|gz|jar|wasm|mp[34])$|[.-](lock|min)\.\w+$"
    r"|(^|/)(node_modules|vendor|third_party|migrations?|migrate)/|(^|/)docs?/.*\.html$"
    r"|(^|/)(changelog|changes|news|history|license|\.\w+rules|\.\w*ignore)$",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(^|[/_.-])(tests?|specs?|e2e|fixtures?|testdata|examples?|samples?|templates)[/_.-]"
    r"|[a-z]Tests?[./]"
)
_KEYWORDS = (
    "class|interface|struct|enum|trait|type|typealias|record|object|protocol|module|mod|namespace"
    "|def|defp|defmodule|fn|fun|func|function|macro_rules!|define|const|static|let|var|val"
)
_OPENS_DEFINITION = re.compile(rf"^[ \t]*(?:\w+ ){{0,3}}(?:{_KEYWORDS}) +\w+ *[(:<={{]", re.M)
_EDGE = re.compile(r"(?<!\w)")
_EDGE_OF_LABEL = re.compile(r"(?<!\w)(?<!\w[-:])")
_RUNS_ON = re.compile(r"-?\w")
# How far above a word the lexer starts. Whole files would take it too long.
_RUN_UP = 2_000


@dataclass(frozen=True, eq=False)
class CodeFile:
    path: str
    text: str

    def number_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def line_at(self, offset: int) -> str:
        end = self.text.find("\n", offset)
        return self.text[self.text.rfind("\n", 0, offset) + 1 : end if end >= 0 else None]

    def role_at(self, offset: int) -> Role:
        start = max(0, offset - _RUN_UP)
        openings = [found.start() for found in _OPENS_DEFINITION.finditer(self.text, start, offset)]
        if openings or start:
            start = openings[-1] if openings else self.text.rfind("\n", start, offset) + 1 or offset
        if self.line_at(offset).lstrip().startswith(("* ", "// ", "# ")):
            return "comment"
        tokens = _lexer(self.path).get_tokens_unprocessed(
            self.text[start : offset + _RUN_UP] + "\n"
        )
        for at, kind, value in tokens:
            if start + at + len(value) > offset:
                is_remark = is_token_subtype(kind, Comment) and kind != Comment.Preproc
                if is_remark or kind == String.Doc:
                    return "comment"
                return "string" if is_token_subtype(kind, String) else "code"
        return "code"

    def mentions(self, name: str) -> Iterator[int]:
        """Where `name` stands as a whole, and not as a part of a longer name."""
        edge = _EDGE_OF_LABEL if "-" in name else _EDGE
        at = -1
        while (at := self.text.find(name, at + 1)) >= 0:
            if edge.match(self.text, at) and not _RUNS_ON.match(self.text, at + len(name)):
                yield at

    def definitions(self, name: str) -> Iterator[int]:
        """Where a line has the shape that gives `name` a meaning, in most languages."""
        for at in self.mentions(name):
            start = self.text.rfind("\n", 0, at) + 1
            if at - start < 200 and defines(
                self.text[start:at], self.line_at(at)[at - start + len(name) :]
            ):
                yield at


_DECLARES = re.compile(rf"[^#/*\"'`]*\b(?:{_KEYWORDS})\s+(?:\([^()]*\)\s*|self\.|mut |\*)?")
_MODIFIERS = re.compile(
    r"\s*(?:(?!return|await|new|throw|else|if|import)[\w<>\[\],.?@*&]+ +)*[\"']?"
)
_GIVES_VALUE = re.compile(r"[\"']?\??\s*(:(?!:)|:?=(?![=>]))|(<.*>)?\(.*\{\s*$|\s*\{ get")


def defines(before: str, after: str) -> bool:
    """Whether a name between these two parts of a line is being defined."""
    if _DECLARES.fullmatch(before):
        return "import " not in before
    return bool(_GIVES_VALUE.match(after) and _MODIFIERS.fullmatch(before))


def declared_in(text: str) -> set[str]:
    """The names that a keyword such as `class` or `let` introduces."""
    return set(re.findall(rf"\b(?:{_KEYWORDS}) +(\w+)", text))


@cache
def is_code(path: str) -> bool:
    return not _NOT_CODE.search(path) or path.endswith("CMakeLists.txt")


@cache
def is_aside(path: str) -> bool:
    """Whether a file is a test or an example, which may well keep what the product has lost."""
    return bool(_ASIDE.search(path))


def _lexer(path: str) -> Lexer:
    name = posixpath.basename(path)
    return _lexer_for(f"file{ending}" if (ending := posixpath.splitext(name)[1]) else name)


@lru_cache(maxsize=256)
def _lexer_for(name: str) -> Lexer:
    lexer: Lexer = (find_lexer_class_for_filename(name) or TextLexer)()
    return lexer
