"""The one way in to the readers: detect the format, read, and check the result."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from memory.errors import Empty, Invalid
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
from memory.formats.choices import NONE, Choices
from memory.formats.decoding import decode, encoding_of, is_unusual
from memory.formats.records import File, Reading, Skipped
from memory.formats.tables import delimited, json_lines, rows, workbook
from memory.limits import LIMITS

FORMATS = ("context", "adr", "csv", "tsv", "xlsx", "jsonl", "mem0", "mcp-memory")
ALIASES = {"agents-md": "context"}
DATE_ORDERS = dates.ORDERS
UNWANTED = "not a file that this import reads"

# A zip, and the container of old or password-protected Excel files.
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'[\s\x1e]*(?:\[\s*)?\{\s*["}]')


def read(
    files: list[File],
    *,
    format: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    choices: Choices = NONE,
) -> Reading:
    """The records in `files`. Without `format`, names and content decide it."""
    format = ALIASES.get(format or "", format)
    if format and format not in FORMATS:
        raise Invalid(f"{format!r} is not a format. Use {', '.join(FORMATS)}.", field="format")
    if date_order and date_order not in DATE_ORDERS:
        raise Invalid("The date order is dmy or mdy.", field="date_order")
    files = [replace(file, encoding=encoding, usual_encoding=choices.encoding) for file in files]
    named = [file for file in files if not file.is_brought_along]
    if len(named) == 1 and not (named[0].target or named[0].path.endswith("/")):
        reading = _read_file(files, format, date_order, choices)
    else:
        reading = _read_folder(files, format, date_order, choices)
    if len(reading.records) > LIMITS.import_records:
        raise bounds.too_many(reading.records[LIMITS.import_records])
    if not reading.records and not reading.ledger:
        raise _nothing_found(reading.files or [file.path for file in files], reading.skipped)
    links.check(reading.records)
    used = {record.file for record in reading.records if reading.format != "xlsx"}
    read_as = ((file.path, encoding_of(file)) for file in files if file.path in used)
    reading.encodings = {path: name for path, name in read_as if name and is_unusual(name)}
    return reading


def _read_folder(
    files: list[File], format: str | None, date_order: str | None, choices: Choices
) -> Reading:
    real = {file.path for file in files if not file.target}
    by_path = {file.path: file for file in files if (file.target or file.path) in real}
    listing = selection.Listing(by_path, choices)
    format, chosen = listing.choose(format)
    left_out = {}
    for path in chosen:
        if (target := by_path[path].target) and target in chosen:
            left_out[path] = Skipped(path, f"a link to {target}, which is imported")
        elif not listing.wants(path) and context.applies_on_request(by_path[path]):
            left_out[path] = Skipped(path, "it has no applyTo, so it applies only on request", True)
    chosen = [path for path in chosen if path not in left_out]
    if format == "context" and not (chosen or any(map(context.has_context_name, by_path))):
        raise Empty("There is no context file here, such as AGENTS.md or .cursor/rules/*.mdc.")
    if not chosen:
        reading = Reading(format or "")
    elif format == "context":
        reading = context.read(list(by_path.values()), chosen, listing.why_not_follow)
    elif format == "adr":
        metadata = {path: by_path[beside] for path, beside in listing.metadata(chosen).items()}
        reading = decisions.read([by_path[path] for path in chosen], date_order, choices, metadata)
        reading.files = [*chosen, *(file.path for file in metadata.values())]
    elif len(chosen) == 1:
        reading = _read_file([by_path[chosen[0]]], format, date_order, choices)
    else:
        raise Invalid(f"There are several tables ({_some(chosen)}). Import each on its own.")
    reading.files = reading.files or chosen
    reading.skipped += left_out.values()
    reading.skipped += _unread(files, listing, reading)
    return reading


def _unread(files: list[File], listing: selection.Listing, reading: Reading) -> list[Skipped]:
    """What was left out for a reason comes first, by name. The rest is given by its folder."""
    known = {*reading.files, *(skipped.file for skipped in reading.skipped)}
    notable: dict[str, Skipped] = {}
    for file in (file for file in files if file.path not in known):
        path, checkout = file.path, listing.checkout(file.path)
        if file.target and not path.endswith("/") and path not in listing.paths:
            notable[path] = Skipped(path, "a link that leads to no file inside the folder")
        elif checkout:
            notable[checkout] = Skipped(checkout, selection.ANOTHER_CHECKOUT)
        elif path in listing.paths and selection.may_hold_rules(path):
            is_named = context.has_context_name(path) or listing.wants(path) is False
            if is_named and (why := listing.why_not(path)):
                notable[path] = Skipped(path, why, can_be_included=True)
    paths = [listing.checkout(file.path) or file.path for file in files]
    rest = selection.unread(paths, known | set(notable))
    return [*notable.values(), *(Skipped(p, UNWANTED, selection.is_document(p)) for p in rest)]


def _read_file(
    files: list[File], format: str | None, date_order: str | None, choices: Choices
) -> Reading:
    """The first of `files`. Any others are those that it points to."""
    file = files[0]
    if format == "xlsx" or (not format and file.data.startswith(_WORKBOOK_MARKS)):
        return rows.read(workbook.table(file, choices), "xlsx", date_order, choices)
    text = decode(file)
    match format := format or _detect(file, text, choices):
        case "context":
            listing = selection.Listing([each.path for each in files], choices)
            return context.read(files, (), listing.why_not_follow)
        case "adr":
            return decisions.read([file], date_order, choices)
        case "mem0":
            return mem0.read(file.path, text, choices)
        case "mcp-memory":
            return mcp_memory.read(file.path, text)
    table = (json_lines if format == "jsonl" else delimited).table(file.path, text, choices.columns)
    return rows.read(table, format, date_order, choices)


def _detect(file: File, text: str, choices: Choices) -> str:
    suffix = PurePosixPath(file.path).suffix.lower()
    if context.has_context_name(file.path):
        return "context"
    if selection.is_document(file.path):
        is_markdown = suffix.startswith(".m")
        return "context" if is_markdown and not decisions.is_decision_record(file) else "adr"
    if _JSON.match(text) or suffix in (".json", ".jsonl", ".ndjson"):
        _, first = next(jsontext.objects(file.path, text), (1, {}))
        if mcp_memory.recognises(first):
            return "mcp-memory"
        return "mem0" if mem0.recognises(first) and not choices.columns else "jsonl"
    if suffix in (".tsv", ".tab"):
        return "tsv"
    if suffix in selection.TABLES or choices.columns or delimited.has_header(text):
        return "csv"
    if suffix in ("", ".txt"):
        return "adr" if decisions.is_decision_record(file) else "context"
    raise Invalid(
        f"The format of {file.path} is not known. Choose one of: {', '.join(FORMATS)}.",
        field="format",
    )


def _nothing_found(paths: list[str], skipped: list[Skipped]) -> Invalid:
    reasons = _some([f"{item.file} ({item.why})" for item in skipped])
    return Empty(
        f"No records were found in {_some(paths)}." + f" Skipped: {reasons}." * bool(skipped)
    )


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
