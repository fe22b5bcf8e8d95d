"""A table's rows as records."""

import datetime
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, islice

from memory.errors import Invalid
from memory.formats import bounds, dates, statuses
from memory.formats.choices import Choices
from memory.formats.links import where
from memory.formats.records import Reading, Record, Skipped, Status
from memory.formats.tables import ids
from memory.formats.tables.columns import Table
from memory.formats.words import label, shorten, tidy

_KINDS = ("decision", "rule", "fact", "reference")
_NOTHING = frozenset(("", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nan", "nat", "\\n"))
_ENDING = re.compile(r"(?is)(date|trigger|work)\s*:\s*(.+)")
# A column repeats a few values many times over.
_status = lru_cache(maxsize=256)(statuses.read)
_date = lru_cache(maxsize=16_384)(dates.parse)

# A date that waits for the table's order to be known: its record, its column, and how it reads.
_Dated = tuple[Record, str, dates.Written]


def read(table: Table, format: str, date_order: str | None, choices: Choices) -> Reading:
    if "status" not in choices.columns:
        _find_unnamed_status(table)
    reading = Reading(format, layout=table.layout)
    status_of = lru_cache(maxsize=256)(partial(statuses.of_cell, chosen=choices.statuses))
    dated: list[_Dated] = []
    empty: set[str] = set()
    for number, (line, cells) in enumerate(_filled(table), 1):
        cells["statement"] = _joined(cells["statement"], _value(cells, "details"))
        if not cells["statement"]:
            reading.skipped.append(Skipped(table.path, f"line {line} has no statement"))
            empty.add(cells.get("id", ""))
            continue
        record = _record(table.path, line, number, cells)
        _set_status(record, cells, *status_of(cells.get("status", "")))
        dated += _dates(record, cells)
        reading.ledger = reading.ledger or cells.get("ledger", "")
        if reading.ledger and cells.get("ledger") == reading.ledger:
            record.entry = (
                int(entry) if re.fullmatch(r"\d{1,9}", entry := cells.get("entry", "")) else None
            )
        bounds.add(reading, record)
    _settle_dates(dated, date_order)
    ids.resolve(reading.records, empty)
    _doubt_ended(reading.records)
    read_columns = set(table.positions.values())
    if unread := [name for n, name in enumerate(table.header) if name and n not in read_columns]:
        why = f"columns that are not read: {shorten(', '.join(unread), 300)}"
        reading.skipped.append(Skipped(table.path, why))
    for name in (name for name in table.sheets if name != table.sheet):
        why = f"the sheet {name!r}: only {table.sheet!r} is read"
        reading.skipped.append(Skipped(table.path, why))
    return reading


def _find_unnamed_status(table: Table) -> None:
    """A column of statuses under another name must not leave its rejected rows current."""
    if "status" in table.positions:
        return
    top = list(islice(table.rows, 200))
    table.rows = chain(top, table.rows)
    for position in sorted(set(range(len(table.header))) - set(table.positions.values()))[:100]:
        values = [cells[position] for _, cells in top if "".join(cells[position : position + 1])]
        if 2 * sum(len(value) < 30 and bool(_status(value)) for value in values) > len(values):
            table.positions["status"] = position
            return


def _filled(table: Table) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's cells by column, without empty rows and repeats of the header."""
    positions = table.positions.items()
    is_export = "ledger" in table.positions
    for line, cells in table.rows:
        if any(cells) and cells != table.header:
            cells = cells if is_export else list(map(tidy, cells))
            yield line, {name: cells[n] if n < len(cells) else "" for name, n in positions}


def _value(cells: dict[str, str], column: str) -> str:
    text = cells.get(column, "")
    return "" if len(text) < 5 and text.lower() in _NOTHING else text


def _split(text: str, separator: str) -> tuple[str, ...]:
    if not text:
        return ()
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split(separator, text)))))


def _record(path: str, line: int, number: int, cells: dict[str, str]) -> Record:
    key = ids.clean(cells.get("id", ""))
    tags = _value(cells, "tags")
    record = Record(
        ref=key or (f"row {number}" if "id" in cells else str(number)),
        key=key,
        statement=cells["statement"],
        file=path,
        line=line,
        context=" ".join(_value(cells, "context").split()),
        author=_value(cells, "author"),
        reason=_value(cells, "reason"),
        subject=_value(cells, "subject"),
        sources=_split(_value(cells, "source"), r"\n|[,;] (?=https?://)"),
        tags=_split(tags, r"[,\n]" if "," in tags else r"[;|\n]"),
        replaces=_split(_value(cells, "replaces"), r"\n"),
        replaced_by=_split(_value(cells, "replaced_by"), r"\n"),
        derived_from=_split(_value(cells, "derived_from"), r"\n"),
    )
    if kind := _value(cells, "kind"):
        if (known := label(kind).removesuffix("s")) in _KINDS:
            record.kind = known
        else:
            record.remark(f"The kind {shorten(kind, 80)!r} is not known, so it is a fact.")
    return record


def _joined(title: str, details: str) -> str:
    if not (title and details) or details.startswith(title.rstrip(".")):
        return details or title
    return f"{title} {details}" if title.endswith((".", "?", "!", ":")) else f"{title}. {details}"


def _set_status(record: Record, cells: dict[str, str], word: str, status: Status | None) -> None:
    record.status = status or ("pending" if "status" in cells else "current")
    if "status" in cells:
        record.status_word = word
        if not status:
            record.remark(statuses.doubt(cells["status"]))
    if record.status == "current" and record.replaced_by:
        record.status = "superseded"
    if record.status == "current" and "suspended" in cells.get("marks", ""):
        record.status = "pending"
        record.remark("It was suspended when it was exported.")


def _dates(record: Record, cells: dict[str, str]) -> Iterator[_Dated]:
    texts = {column: _value(cells, column) for column in ("date", "ended")}
    if ends := _value(cells, "ends"):
        named = _ENDING.fullmatch(ends)
        kind = named[1].lower() if named else "date" if _looks_like_date(ends) else "trigger"
        record.ends = (kind, named[2] if named else ends)
        texts["ends"] = record.ends[1] if kind == "date" else ""
    for column, text in texts.items():
        if not text:
            continue
        if written := _date(text):
            yield record, column, written
        elif column != "ends" and not re.search(r"\d", text):
            record.remark(f"Its {column} column says {shorten(text, 80)!r}, which is no date.")
        else:
            raise Invalid(
                f"{where(record)}: {shorten(text, 80)!r} in the {column} column is not a date. "
                "Write it as YYYY-MM-DD."
            )


def _looks_like_date(text: str) -> bool:
    return bool(_date(text) or re.fullmatch(r"\d+[-/.]\d+[-/.]\d+", text))


def _settle_dates(dated: list[_Dated], date_order: str | None) -> None:
    order = date_order or dates.shown_order(written for _, _, written in dated)
    for record, column, written in dated:
        day: datetime.date | None = written.under(order)
        if day is None:
            raise Invalid(f"{where(record)}: {written.doubt(order)}", field="date_order")
        if column == "ends":
            record.ends = ("date", day.isoformat())
        else:
            setattr(record, column, day)


def _doubt_ended(records: list[Record]) -> None:
    replaced = {ref for record in records for ref in record.replaces}
    for record in records:
        if record.status == "current" and record.ended and record.ref not in replaced:
            record.status = "pending"
            record.remark(f"It ended on {record.ended}, but no status says how.")
