"""Records made ready to reconcile: through the text rules, and with their links weighed."""

import datetime
import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeVar

from memory.actions.importing.report import Row
from memory.errors import Invalid
from memory.formats import links
from memory.formats.context.stencil import cut
from memory.formats.records import IN_FORCE, RETIRED, Record
from memory.formats.words import shorten
from memory.models.content import Content, Ending, Source
from memory.steps.imported import CHUNK, DETAILS, Digests, LineColumns
from memory.text.cleaning import DIRECTION_MARKS, clean, clean_line, verbatim
from memory.text.sameness import SOURCE_CHANGES

# Called with what is being done, how many records it is done for, and how many there are.
Progress = Callable[[str, int, int], object]
Cleaner = Callable[[Content], Content]
T = TypeVar("T")

HELD = "held"
_UNTIL_IT_CHANGES = Ending("trigger", SOURCE_CHANGES)


@dataclass(slots=True, eq=False)
class Incoming:
    """A record, and what the import makes of it."""

    record: Record
    content: Content
    # Where its file is, as entries cite it.
    locator: str
    # The record's own status, or the one that its successors and its ending date give it.
    status: str
    row: Row
    successors: tuple["Incoming", ...] = ()
    fingerprint: str = ""
    digests: tuple[str, str, str] | None = None
    # What it stands for in the record, to be remembered until the next import.
    entry: int | None = None
    proposal: int | None = None
    divergence: int | None = None
    # How many of the records that it derives from had no entry to link to.
    unlinked: int = 0
    # Its line was erased, and importing the same words again does not undo that.
    is_forgotten: bool = False
    # Its text cannot be stored, so the import leaves it, and what it stood for, alone.
    is_held: bool = False
    decision: str | None = None

    @property
    def was_ever_in_force(self) -> bool:
        return self.status not in ("pending", "refused")

    @property
    def has_lapsed(self) -> bool:
        """Its source calls it in force, and only the calendar says otherwise."""
        return self.status == "expired" and self.record.status in IN_FORCE

    @property
    def episode(self) -> tuple[str, str] | None:
        return (self.locator, self.record.episode) if self.record.episode else None

    @property
    def successor_in_force(self) -> "Incoming | None":
        return next((new for new in self.descendants() if new.status in IN_FORCE), None)

    def descendants(self) -> Iterator["Incoming"]:
        """Its successors, then theirs, and so on."""
        waiting, seen = list(self.successors), set(self.successors)
        for item in waiting:
            yield item
            waiting += [new for new in item.successors if new not in seen]
            seen.update(item.successors)

    def digested(self, digests: Digests) -> tuple[str, str, str]:
        if self.digests is None:
            record = self.record
            self.digests = digests.of_content(self.content, record.sources, record.derived_from)
        return self.digests

    def decided(self, digests: Digests) -> str | None:
        return self.decision or (self.record.decision and digests.of(self.record.decision))

    def keep(self, line: LineColumns) -> None:
        """Count as saying what the line said."""
        self.status, self.decision = line.status, line.decision
        self.digests = line.wording, line.context, "|".join(line.details.split("|")[: len(DETAILS)])

    def await_premise(self, ref: str) -> None:
        self.unlinked += 1
        self.row.remark(
            f"It derives from {ref}, which is not current here. "
            "Once it is, importing again proposes the link."
        )

    def stand_for(self, entry: int, note: str = "") -> None:
        self.entry = self.row.entry = entry
        self.proposal = None
        self.row.remark(note)


def prepare(
    records: Sequence[Record],
    name: str,
    today: datetime.date,
    progress: Progress,
    cleaned: Cleaner = Content.cleaned,
) -> list[Incoming]:
    files = {record.file for record in records}
    locators = {file: _locator(file, name, files) for file in files}
    items = [
        _item(record, locators[record.file], today, cleaned)
        for chunk in chunks(records, "Checking", progress)
        for record in chunk
    ]
    _link(items)
    for item in items:
        item.status = HELD if item.is_held else item.status
    return items


def chunks(items: Sequence[T], stage: str, progress: Progress) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), CHUNK):
        yield items[start : start + CHUNK]
        progress(stage, min(start + CHUNK, len(items)), len(items))


def _locator(file: str, name: str, files: set[str]) -> str:
    """A source is named by its path in its repository, unless someone chose another name."""
    suffix = PurePosixPath(name).suffix
    if name in files:
        return file
    if len(files) == 1 and suffix:
        return name if suffix == PurePosixPath(file).suffix else file
    if suffix and posixpath.basename(name) in files:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), file))
    return f"{name.rstrip('/')}/{file}" if "/" in name else file


def _item(record: Record, locator: str, today: datetime.date, cleaned: Cleaner) -> Incoming:
    _drop_direction_marks(record)
    content = Content(
        statement=record.statement,
        ends=Ending(*record.ends) if record.ends else _UNTIL_IT_CHANGES,
        sources=tuple(map(Source, record.sources or [locator])),
        kind=record.kind,
        subject=record.subject,
        context=record.context,
        tags=tuple(record.tags),
        claimed_author=record.author,
    )
    is_named = False
    try:
        # Refs are quoted in reasons, and a record with its own sources has not shown its file yet.
        is_named = bool(clean_line(f"{record.ref} {locator}", "id or file name"))
        content = cleaned(content)
        record.reason = clean(record.reason, "reason")
        record.note = clean(shorten(record.note), "note")
        if record.episode:
            verbatim(record.episode, "text")
    except Invalid as fault:
        if is_named and fault.code in ("credential", "forbidden_character"):
            record.status_word = None
            row = Row(record.ref, "skipped", note=f"It is held back. {fault.message}")
            return Incoming(
                record,
                Content(record.statement, _UNTIL_IT_CHANGES),
                locator,
                record.status,
                row,
                is_held=True,
            )
        message = f"{links.where(record)}: {fault.message}"
        raise type(fault)(message, field="file", code=fault.code) from None
    row = Row(record.ref, note=record.note, statement=content.statement, context=content.context)
    row.date, row.author, row.ended, row.ends = (
        record.date,
        record.author,
        record.ended,
        record.ends,
    )
    status: str = record.status
    if status in IN_FORCE and content.ends.date and content.ends.date < today:
        status = "expired"
    return Incoming(record, content, locator, status, row)


def _drop_direction_marks(record: Record) -> None:
    """They come with a phone number or a name that was pasted, and nobody meant them."""
    for name in ("statement", "context", "author", "reason", "subject"):
        text = getattr(record, name)
        if not text.isascii() and DIRECTION_MARKS.search(text):
            setattr(record, name, DIRECTION_MARKS.sub("", text))
            record.remark("Invisible marks of writing direction were removed.")


def _link(items: list[Incoming]) -> None:
    by_ref = {item.record.ref: item for item in items}
    for new_ref, old_ref in dict.fromkeys(links.replacements(item.record for item in items)):
        new, old = by_ref[new_ref], by_ref[old_ref]
        if not (new.was_ever_in_force and old.was_ever_in_force):
            never = old_ref if new.was_ever_in_force else new_ref
            for item in (old, new):
                item.row.remark(f"{new_ref} replaces {old_ref}, but {never} was never in force.")
            continue
        old.successors += (new,)
        if old.record.status == "current":
            old.status = "superseded"
    for item in items:
        if item.status in RETIRED:
            item.row.replaced_by = tuple(new.record.ref for new in item.successors)


def stored(item: Incoming, digests: Digests) -> LineColumns:
    record = item.record
    words, context, details = item.digested(digests)
    # Erasure finds a line by its entry or its proposal, so one with neither keeps no words.
    is_named = bool(item.entry or item.proposal) and not item.is_forgotten
    return LineColumns(
        record.ref if is_named else "",
        digests.of_key(record.key),
        item.locator if is_named else "",
        record.line,
        item.status,
        words,
        context,
        f"{details}|{item.unlinked}",
        cut(record.raw, item.content.statement),
        item.entry,
        item.proposal,
        item.divergence,
        item.decided(digests),
        record.scope if is_named else None,
        record.on_request,
    )
