"""The chosen sheet of an XLSX workbook, or the first that has a `statement` column."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from memory.errors import Invalid, TooLarge
from memory.formats.choices import Choices
from memory.formats.files import ZIP_ERRORS, too_large
from memory.formats.records import File, Layout
from memory.formats.tables import columns, shared_strings
from memory.formats.tables.columns import Row, Table
from memory.limits import LIMITS

# A sheet is loaded as one rectangle, so a single far-off cell could take gigabytes.
_MOST_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb"""\br\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]{0,200}(?<!/)>""")


def table(file: File, choices: Choices) -> Table:
    names: list[str] = []
    try:
        _check_size(file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        sheets = sorted(
            workbook.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible
        )
        names = [sheet.name for sheet in sheets]
        found = _first_table(file.path, workbook, names, choices)
    except (CalamineError, *ZIP_ERRORS):
        raise Invalid(
            f"{file.path} cannot be read as XLSX: it is cut off, damaged, protected by a password "
            "or in another format. Save it again as XLSX or CSV."
        ) from None
    except columns.Unplaced as refusal:
        refusal.layout = replace(refusal.layout, sheets=names, sheet=choices.sheet)
        raise
    found.sheets = names
    return found


def _first_table(
    path: str, workbook: CalamineWorkbook, names: list[str], choices: Choices
) -> Table:
    wanted = [n for n in names if choices.sheet.lower() in ("", " ".join(n.lower().split()))]
    if not wanted:
        message = f"{path} has no sheet “{choices.sheet}”. It has: {', '.join(names)}."
        raise columns.unplaced(message, Layout([]), "sheet")
    first: list[Row] = []
    for name in wanted:
        rows = _rows(workbook.get_sheet_by_name(name))
        top = list(islice(rows, columns.HEADER_ROWS))
        first = first or top
        index = columns.header_index(top, choices.columns)
        if index is not None and any(any(cells) for _, cells in top[index + 1 :]):
            found = columns.table(path, *top[index], chain(top[index + 1 :], rows), choices.columns)
            return replace(found, sheet=name)
    if columns.header_index(first, choices.columns) is not None:
        raise columns.unplaced(f"{path} has no rows under its header.", Layout([]), "sheet")
    raise columns.no_header(path, first[:5], choices.columns)


def _check_size(file: File) -> None:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        archive_parts = archive.infolist()
        if "xl/workbook.xml" not in archive.namelist() or any(
            part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            for part in archive_parts
        ):
            raise zipfile.BadZipFile
        if sum(part.file_size for part in archive_parts) > LIMITS.import_bytes:
            raise too_large(file.path)
        parts = []
        for part in archive_parts:
            # Reading each part also proves, by its checksum, that it is no larger than it claims.
            with archive.open(part) as stream:
                parts.append(stream.read(part.file_size + 1))
            if (cells := _extent(parts[-1])) > _MOST_CELLS:
                raise TooLarge(
                    f"{file.path}: a sheet spans {cells:,} cells, and the limit is "
                    f"{_MOST_CELLS:,}. Delete any cells far outside the table."
                )
    if shared_strings.exceed(parts, LIMITS.import_bytes):
        raise too_large(file.path)


def _extent(xml: bytes) -> int:
    letters, rows = {b"A"}, 0
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    return rows * max(map(_column_number, letters))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        for line, values in enumerate(sheet.iter_rows(), 1):
            yield line, [_text(value) for value in values]


def _text(value: object) -> str:
    match value:
        case str():
            return value.replace("\r\n", "\n").strip()
        case datetime.datetime():
            return value.date().isoformat()
        case float() if value.is_integer():
            return str(int(value))
    return str(value)
