"""Changing what a context file says, and no other byte of it.

Each edit tries some layouts, and keeps the first that reads back as exactly what was meant.
"""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from memory.errors import Empty, Invalid
from memory.formats import context, front_matter, markdown
from memory.formats.context import stencil
from memory.formats.decoding import encoding_of
from memory.formats.matching import wording
from memory.formats.records import File, Record
from memory.text.contexts import CONTEXT_SEPARATOR

_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")
_MARKER = re.compile(r"[-*+•] +")

# The lines of a file, each with its own ending.
Lines = list[str]


class Editor:
    def __init__(self, file: File) -> None:
        self.path = file.path
        self._encoding = _exact_encoding(file)
        try:
            text = file.data.decode(self._encoding)
        except UnicodeError:
            raise Invalid(f"{file.path} is not all in {self._encoding}.") from None
        if text.encode(self._encoding) != file.data:
            raise Invalid(f"{file.path} would not be saved as it is. Convert it to UTF-8.")
        self._mark = text[: len(text) - len(text.lstrip("\ufeff"))]
        self._lines: Lines = _LINE.findall(text.lstrip("\ufeff"))
        endings = Counter(filter(None, map(_ending, self._lines)))
        self._newline = endings.most_common(1)[0][0] if endings else "\n"
        # Every line has an ending while we work. The last one's is taken off again.
        self._is_open_ended = bool(self._lines) and not _ending(self._lines[-1])
        if self._is_open_ended:
            self._lines[-1] += self._newline
        self.records = self._read(self._lines)

    @property
    def data(self) -> bytes:
        return self._encoded(self._lines)

    def replace(self, old: Record, statements: Sequence[str]) -> bool:
        """With no statements, removes it. Lines above it keep their numbers, but for headings."""
        wanted = self._said(self.records) - self._said([old]) + Counter(map(wording, statements))
        return self._settle(self._replacements(old, statements), wanted)

    def add(self, statement: str, heading: str) -> int | None:
        """The line at which it now stands."""
        wanted = self._said(self.records) + Counter([wording(statement)])
        if not self._settle(self._additions(self._lines, [statement], heading), wanted):
            return None
        return [r.line for r in self.records if wording(r.statement) == wording(statement)][-1]

    def _settle(self, layouts: Iterable[Lines], wanted: Counter[str]) -> bool:
        for lines in layouts:
            try:
                records = self._read(lines)
            except (Invalid, UnicodeError):
                continue
            if self._said(records) == wanted:
                self._lines, self.records = lines, records
                return True
        return False

    def _replacements(self, old: Record, statements: Sequence[str]) -> Iterator[Lines]:
        start, end = _span(old)
        if statements:
            for first in stencil.layouts(old.raw, old.statement, statements[0]):
                rest = [stencil.laid_out_like(old.raw, other) for other in statements[1:]]
                for gap in ("\n", "\n\n"):
                    yield self._spliced(self._lines, start, end, gap.join([first, *rest]))
        # Where it cannot stand in the old one's place, as in a table, it goes below.
        for lines in self._removals(start, end):
            if statements:
                yield from self._additions(lines, statements, _heading_of(old))
            else:
                yield lines
                yield self._without_orphans(lines, start)

    def _removals(self, start: int, end: int) -> Iterator[Lines]:
        lines = self._lines
        above, below = lines[:start], lines[end:]
        # Bullets under it move up a level, or they would pass to the bullet before.
        nested = _under(lines, start, end)
        if nested > end:
            shift = _indent(next(line for line in below if line.strip())) - _indent(lines[start])
            moved = [line[min(shift, _indent(line)) :] for line in lines[end:nested]]
            yield above + moved + lines[nested:]
        if above and not above[-1].strip() and not "".join(below[:1]).strip():
            yield above[:-1] + below
        yield above + below
        yield [*above, self._newline, *below]

    def _without_orphans(self, lines: Lines, start: int) -> Lines:
        """A heading or a lead-in with nothing left under it would be read as a rule."""
        known = self._said(self.records)
        while orphans := [r for r in self._read(lines) if wording(r.statement) not in known]:
            first, end = _span(orphans[-1])
            if first > start:
                break
            end += end < len(lines) and not lines[end].strip()
            lines = lines[:first] + lines[end:]
        return lines

    def _additions(self, lines: Lines, statements: Sequence[str], heading: str) -> Iterator[Lines]:
        title = heading.rpartition(CONTEXT_SEPARATOR)[2].strip("# ")
        records = self._read(lines)
        under = [r for r in records if not heading or _ends_with(r.context, heading.strip("# "))]
        marker, opening = "- ", ""
        if under:
            start, end = _span(under[-1])
            place = _under(lines, start, end)
            marker = found[0] if (found := _MARKER.match(lines[start])) else marker
            gaps = ("", "\n") if found else ("\n",)
        else:
            place, gaps = self._below_heading(lines, title) or len(lines), ("\n",)
            opening = f"## {title}\n\n" if title and not self._below_heading(lines, title) else ""
        bullets = "\n".join(stencil.laid_out_like(marker, each) for each in statements)
        closings = ("", "\n") if place < len(lines) else ("",)
        for text in (bullets, "\n\n".join(statements)):
            for gap in gaps if place and lines[place - 1].strip() else ("",):
                for closing in closings:
                    yield self._spliced(lines, place, place, f"{gap}{opening}{text}{closing}")

    def _below_heading(self, lines: Lines, title: str) -> int | None:
        _, body = front_matter.split("\n".join(line.rstrip("\r\n") for line in lines))
        for block in markdown.parse(body, file=self.path):
            if block.kind == "heading" and block.text.casefold() == title.casefold():
                return block.end
        return None

    def _spliced(self, lines: Lines, start: int, end: int, text: str) -> Lines:
        """New lines end as those whose place they take."""
        endings = [_ending(line) for line in lines[start:end]] or [self._newline]
        new = [t + endings[min(n, len(endings) - 1)] for n, t in enumerate(text.split("\n"))]
        return lines[:start] + new + lines[end:]

    def _encoded(self, lines: Lines) -> bytes:
        text = "".join(lines)
        if self._is_open_ended and lines:
            text = text.removesuffix(_ending(lines[-1]))
        return (self._mark + text).encode(self._encoding)

    def _read(self, lines: Lines) -> list[Record]:
        try:
            return context.read([File(self.path, self._encoded(lines))]).records
        except Empty:
            return []

    @staticmethod
    def _said(records: Iterable[Record]) -> Counter[str]:
        return Counter(wording(record.statement) for record in records)


def _exact_encoding(file: File) -> str:
    """One that keeps a byte order mark as a character, so that it is written back as it was."""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    name = marks.get(file.data[:2]) or encoding_of(file)
    if name is None:
        raise Invalid(f"{file.path} is a binary file, not text.")
    return name.removesuffix("-sig")


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _span(record: Record) -> tuple[int, int]:
    return record.line - 1, record.line + record.raw.count("\n")


def _under(lines: Lines, start: int, end: int) -> int:
    """Where the lines that are indented under a bullet end."""
    for number in range(end, len(lines)):
        if lines[number].strip():
            if _indent(lines[number]) <= _indent(lines[start]):
                break
            end = number + 1
    return end


def _heading_of(record: Record) -> str:
    return record.context.rpartition(CONTEXT_SEPARATOR)[2]


def _ends_with(context: str, heading: str) -> bool:
    whole, end = (f"{CONTEXT_SEPARATOR}{text}".casefold() for text in (context, heading))
    return whole.endswith(end)
