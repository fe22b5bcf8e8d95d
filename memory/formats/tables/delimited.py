"""Text with a row to a line, whatever separates its cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from memory.errors import Invalid
from memory.formats import spreadsheets
from memory.formats.tables import columns
from memory.formats.tables.columns import Chosen, Row, Table

_SEPARATORS = ",;\t|"


def table(path: str, text: str, chosen: Chosen) -> Table:
    # Cells are bounded by the file's size, and overlong statements get their own message.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    separator, (line, header) = _header(path, text, chosen)
    style = _quoting(path, text, separator, line)
    rows = _checked(path, text, len(header), _rows(path, text, separator, line, style))
    return columns.table(path, line, header, rows, chosen)


def has_header(text: str) -> bool:
    """Whether a file of unknown kind is a table. A line that says "Rules" does not make it one."""
    try:
        _, (_, header) = _header("", text, {})
    except Invalid:
        return False
    return columns.score(header, {}) > 1 or "statement" in map(str.lower, header)


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\n]+\n?|\n", text))


def _header(path: str, text: str, chosen: Chosen) -> tuple[str, Row]:
    """The separator that makes the best header. Lines are split singly: a title is not CSV."""
    top = [line[:20_000] for line in islice(_lines(text), columns.HEADER_ROWS)]
    rows = [
        (
            separator,
            (number, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])),
        )
        for number, line in enumerate(top, 1)
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True)
    ]
    index = columns.header_index([row for _, row in rows], chosen)
    if index is None:
        raise columns.no_header(path, [row for _, row in rows[:20]], chosen)
    separator, (line, header) = rows[index]
    # In a table of one column, commas are only text.
    return separator if len(header) > 1 else "\0", (line, [name.strip() for name in header])


def _quoting(path: str, text: str, separator: str, header_line: int) -> dict[str, Any]:
    """Standard quotes if the file allows. Some programs write `\\"`, and TSV often has none."""
    styles: list[dict[str, Any]] = [{}]
    if '\\"' in text:
        styles.append({"escapechar": "\\"})
    if separator in "\t|\0":
        styles.append({"quoting": csv.QUOTE_NONE})
    for style in styles if len(styles) > 1 else ():
        try:
            deque(_rows(path, text, separator, header_line, style), maxlen=0)
        except Invalid as error:
            if "never closed" in error.message and separator == "\0":
                raise
            continue
        return style
    return {}


def _rows(
    path: str, text: str, separator: str, header_line: int, style: dict[str, Any]
) -> Iterator[Row]:
    lines = islice(_lines(text), header_line, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True, **style)
    line = header_line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        if "end of data" in str(error):
            problem = "a quotation mark is never closed. Is the file cut off?"
        else:
            problem = 'a quoted cell has a stray quotation mark. Write it twice ("") inside a cell.'
        raise Invalid(f"{path}, line {line}: {problem}") from None


def _checked(path: str, text: str, width: int, rows: Iterator[Row]) -> Iterator[Row]:
    last_line = 0 if text.endswith("\n") else text.count("\n") + 1
    all_full = True
    for line, cells in rows:
        if len(cells) > width and any(map(str.strip, cells[width:])):
            raise Invalid(
                f"{path}, line {line}: the row has {len(cells)} cells and the header has {width}. "
                "Put quotation marks round any text that contains the separator."
            )
        if 1 < len(cells) < width:
            if line == last_line and all_full:
                raise Invalid(
                    f"{path}, line {line}: the last row has {len(cells)} of {width} cells and no "
                    "line ending. Is the file cut off?"
                )
            all_full = False
        # A table copied from a chat may still have its code fence.
        if cells != ["```"]:
            yield line, [spreadsheets.restore(cell).strip() for cell in cells]
