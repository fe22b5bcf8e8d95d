"""The one way in to the readers: detect the format, read, and check the result."""

from importlib import import_module

from memory.errors import Invalid, TooLarge
from memory.importers import links, selection
from memory.importers.files import Unread
from memory.importers.records import File, Reading, Skipped
from memory.limits import LIMITS

FORMATS = ("context", "adr", "csv", "tsv", "xlsx", "jsonl", "mem0", "mcp-memory")
ALIASES = {"agents-md": "context"}
DATE_ORDERS = ("dmy", "mdy")


def read(files: list[File], *, format: str | None = None, date_order: str | None = None) -> Reading:
    """The records in `files`. Without `format`, names and content decide it."""
    format = ALIASES.get(format or "", format)
    if format and format not in FORMATS:
        raise Invalid(f"{format!r} is not a format. Use {', '.join(FORMATS)}.", field="format")
    if date_order and date_order not in DATE_ORDERS:
        raise Invalid("The date order is dmy or mdy.", field="date_order")
    wanted = [file for file in files if not isinstance(file, Unread)]
    format = format or selection.choose([file.path for file in wanted], None)[0]
    if len(wanted) > 1 and format != "context":
        raise Invalid("Only context files can be imported.")
    reading: Reading = import_module("memory.importers.context").read(wanted)
    reading.skipped += [Skipped(file.path, file.why) for file in files if isinstance(file, Unread)]
    if len(reading.records) > LIMITS.import_records:
        raise TooLarge(f"An import holds at most {LIMITS.import_records:,} records.")
    if not reading.records:
        raise Invalid(f"No records were found in {', '.join(file.path for file in files[:3])}.")
    links.check(reading.records)
    return reading
