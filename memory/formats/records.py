"""What every reader yields. Plain data: readers need neither Django nor a database."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from memory.formats.words import shorten

Status = Literal[
    "current", "superseded", "partly_superseded", "retracted", "expired", "refused", "pending"
]


@dataclass(frozen=True, slots=True)
class File:
    """One file of an import. `path` is relative to what was imported, with forward slashes."""

    path: str
    # Or a function that fetches them: most of a repository's files are never read.
    content: bytes | Callable[[], bytes] = b""
    # As the user named it. Otherwise it is detected.
    encoding: str | None = None
    # What takes the place of a guess, because the user named it for an earlier import.
    usual_encoding: str = ""
    # For a symbolic link: the path that it leads to.
    target: str = ""
    # It is here only because the file that the user named points to it.
    is_brought_along: bool = False

    @property
    def data(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content()


@dataclass(slots=True)
class Record:
    """One statement as its source gives it. Links hold the `ref` of other records."""

    ref: str
    statement: str
    file: str
    line: int = 0
    # What identifies the record from one import to the next. Empty: it is matched by likeness.
    key: str = ""
    context: str = ""
    # For a rule of a context file: the folder or globs that it covers, or "" for everywhere.
    scope: str | None = None
    on_request: bool = False
    status: Status = "current"
    date: datetime.date | None = None
    ended: datetime.date | None = None
    author: str = ""
    reason: str = ""
    # Locators that the record itself cites. With none, it rests on its file.
    sources: tuple[str, ...] = ()
    subject: str = ""
    kind: str = "fact"
    tags: tuple[str, ...] = ()
    # ("date", "2027-01-31"), ("trigger", "the delay changes") or ("work", "OPS-142").
    ends: tuple[str, str] | None = None
    replaces: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()
    derived_from: tuple[str, ...] = ()
    # The whole document, or text too long for a statement. Kept word for word.
    episode: str = ""
    # The lines of the file as written, where a correction can be offered as a patch.
    raw: str = ""
    # The entry that the record stands for, when the file is one of our own exports.
    entry: int | None = None
    # What the reader was unsure of. Shown in the report.
    note: str = ""
    # Its status as the source words it: empty if it gives none, and None where none is expected.
    status_word: str | None = None
    # All that a document decides, of which the statement is only the opening. None marks a
    # record that is read as version 0.1.0 read it.
    decision: str | None = ""
    # What 0.1.0 made of the same text, if that was different.
    formerly: tuple["Record", ...] = ()

    def remark(self, text: str) -> None:
        if text not in self.note:
            self.note = shorten(f"{self.note} {text}")

    @property
    def pieces(self) -> tuple["Record", ...]:
        return self.formerly or (self,)


@dataclass(frozen=True, slots=True)
class Skipped:
    file: str
    why: str
    can_be_included: bool = False


@dataclass(frozen=True, slots=True)
class Layout:
    """What there is to choose from in a table, and the header that each field was read from."""

    header: list[str]
    columns: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""


@dataclass(slots=True)
class Reading:
    format: str
    records: list[Record] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # The files that were opened.
    files: list[str] = field(default_factory=list)
    # Of those, the ones that were opened only because another points to them.
    pointed: list[str] = field(default_factory=list)
    # Lines that 0.1.0 took for rules, such as banners.
    dropped: list[Record] = field(default_factory=list)
    layout: Layout | None = None
    notice: str = ""
    # The file says that it is not the whole source, so what it lacks has not been removed.
    is_partial: bool = False
    # The encoding of each file that is not UTF-8.
    encodings: dict[str, str] = field(default_factory=dict)
    # For our own exports: the id of the ledger that `Record.entry` numbers belong to.
    ledger: str = ""
    # For our own exports: the entries that the file held when it was written.
    exported: tuple[int, ...] = ()


IN_FORCE = ("current", "partly_superseded")

RETIRED = ("superseded", "retracted", "expired")

DROPPED = (*RETIRED, "refused")
