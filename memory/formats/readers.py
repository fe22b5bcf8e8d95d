"""The one way in to the readers: detect the format, read, and check the result."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from memory.errors import Invalid
from memory.formats import (
    bounds,
    context,
    dates,
    decisions,
    jsontext,
    links,
    mcp_memory,
    mem0,
    selection,
)
from memory.formats.decoding import decode, encoding_of, is_unusual
from memory.formats.records import File, Reading, Skipped
from memory.formats.tables import delimited, json_lines, rows, workbook
from memory.limits import LIMITS

FORMATS = ("context", "adr", "csv", "tsv", "xlsx", "jsonl", "mem0", "mcp-memory")
ALIASES = {"agents-md": "context"}
DATE_ORDERS = dates.ORDERS

# A zip, and the container of old or password-protected Excel files.
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'[\s\x1e]*(?:\[\s*)?\{\s*["}]')


def read(
    files: list[File],
    *,
    format: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> Reading:
    """The records in `files`. Without `format`, names and content decide it."""
    format = ALIASES.get(format or "", format)
    if format and format not in FORMATS:
        raise Invalid(f"{format!r} is not a format. Use {', '.join(FORMATS)}.", field="format")
    if date_order and date_order not in DATE_ORDERS:
        raise Invalid("The date order is dmy or mdy.", field="date_order")
    files = [replace(file, encoding=encoding) for file in files]
    if len(files) == 1 and not (files[0].target or files[0].path.endswith("/")):
        reading = _read_file(files[0], format, date_order)
    elif any(file.is_brought_along for file in files):
        reading = context.read(files)
    else:
        reading = _read_folder(files, format, date_order)
    if len(reading.records) > LIMITS.import_records:
        raise bounds.too_many(reading.records[LIMITS.import_records])
    if not reading.records and not reading.ledger:
        raise _nothing_found(reading.files or [file.path for file in files], reading.skipped)
    links.check(reading.records)
    used = {record.file for record in reading.records if reading.format != "xlsx"}
    named = ((file.path, encoding_of(file)) for file in files if file.path in used)
    reading.encodings = {path: name for path, name in named if name and is_unusual(name)}
    return reading


def _read_folder(files: list[File], format: str | None, date_order: str | None) -> Reading:
    real = {file.path for file in files if not file.target}
    by_path = {file.path: file for file in files if (file.target or file.path) in real}
    format, chosen = selection.choose(by_path, format)
    aliases = {path: to for path in chosen if (to := by_path[path].target) and to in chosen}
    chosen = [path for path in chosen if path not in aliases]
    if format == "context":
        if not chosen:
            raise Invalid(
                "There is no context file here, such as AGENTS.md or .cursor/rules/*.mdc."
            )
        reading = context.read(list(by_path.values()), chosen)
    elif format == "adr" or not chosen:
        reading = decisions.read([by_path[path] for path in chosen], date_order)
    elif len(chosen) == 1:
        reading = _read_file(by_path[chosen[0]], format, date_order)
    else:
        raise Invalid(f"There are several tables ({_some(chosen)}). Import each on its own.")
    reading.files = reading.files or chosen
    why = {
        file.path: "a link that leads to no file inside the folder"
        for file in files
        if file.path not in by_path
    }
    why |= {path: f"a link to {target}, which is imported" for path, target in aliases.items()}
    for path in selection.unread([file.path for file in files], reading.files):
        reading.skipped.append(Skipped(path, why.get(path, "not a file that this import reads")))
    return reading


def _read_file(file: File, format: str | None, date_order: str | None) -> Reading:
    if format == "xlsx" or (not format and file.data.startswith(_WORKBOOK_MARKS)):
        table, skipped = workbook.table(file)
        reading = rows.read(table, "xlsx", date_order)
        reading.skipped += skipped
        return reading
    text = decode(file)
    match format := format or _detect(file, text):
        case "context":
            return context.read([file])
        case "adr":
            return decisions.read([file], date_order)
        case "mem0":
            return mem0.read(file.path, text)
        case "mcp-memory":
            return mcp_memory.read(file.path, text)
        case "jsonl":
            return rows.read(json_lines.table(file.path, text), format, date_order)
    return rows.read(delimited.table(file.path, text), format, date_order)


def _detect(file: File, text: str) -> str:
    suffix = PurePosixPath(file.path).suffix.lower()
    if context.is_context_file(file.path):
        return "context"
    if selection.is_document(file.path):
        is_markdown = suffix.startswith(".m")
        return "context" if is_markdown and not decisions.is_decision_record(file) else "adr"
    if _JSON.match(text) or suffix in (".json", ".jsonl", ".ndjson"):
        _, first = next(jsontext.objects(file.path, text), (1, {}))
        if mcp_memory.recognises(first):
            return "mcp-memory"
        return "mem0" if mem0.recognises(first) else "jsonl"
    if suffix in (".tsv", ".tab"):
        return "tsv"
    if suffix in selection.TABLES or delimited.has_header(text):
        return "csv"
    if suffix in ("", ".txt"):
        return "adr" if decisions.is_decision_record(file) else "context"
    raise Invalid(
        f"The format of {file.path} is not known. Name it with --format: {', '.join(FORMATS)}.",
        field="format",
    )


def _nothing_found(paths: list[str], skipped: list[Skipped]) -> Invalid:
    reasons = _some([f"{item.file} ({item.why})" for item in skipped])
    return Invalid(
        f"No records were found in {_some(paths)}." + f" Skipped: {reasons}." * bool(skipped)
    )


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
