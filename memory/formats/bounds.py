"""Keeping what readers yield within the limits."""

from memory.errors import TooLarge
from memory.formats.links import where
from memory.formats.records import Reading, Record
from memory.formats.words import shorten
from memory.limits import LIMITS


def add(reading: Reading, record: Record) -> None:
    """Add a record, refusing as soon as there are too many. Overlong text becomes its episode."""
    if len(reading.records) >= LIMITS.import_records:
        raise too_many(record)
    if max(len(record.statement), len(record.reason)) > LIMITS.text:
        record.episode = f"{record.statement}\n\n{record.reason}".strip()
        if len(record.episode.encode()) > LIMITS.episode_bytes:
            raise TooLarge(
                f"{where(record)}: the text is over the limit of {LIMITS.episode_bytes:,} bytes."
            )
        record.statement = shorten(record.statement, LIMITS.text)
        record.reason = shorten(record.reason, LIMITS.text)
        record.remark(f"Shortened to {LIMITS.text:,} characters. The whole text is its episode.")
    reading.records.append(record)


def too_many(record: Record) -> TooLarge:
    return TooLarge(f"{where(record)}: an import holds at most {LIMITS.import_records:,} records.")
