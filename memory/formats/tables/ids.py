"""The ids by which a table's rows name one another."""

import re
import unicodedata

from memory.formats.records import Record

_LINKS = ("replaces", "replaced_by", "derived_from")


def clean(text: str) -> str:
    """Data frames write the whole number 12 as 12.0."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def resolve(records: list[Record], empty: set[str]) -> None:
    """Split link cells into ids. `empty` holds the ids of rows that have no statement."""
    known = {record.ref for record in records} | empty
    # A spreadsheet may drop the zeros of 007 in one column and keep them in another.
    loosely: dict[str, str | None] = {}
    for ref in known:
        loosely[_loose(ref)] = None if _loose(ref) in loosely else ref
    for record in records:
        for link in _LINKS:
            if cells := getattr(record, link):
                named = (piece for cell in cells for piece in _pieces(cell, known))
                refs = dict.fromkeys(
                    p if p in known else loosely.get(_loose(p)) or p for p in named
                )
                for ref in sorted(refs.keys() & empty):
                    record.remark(f"Its link to row {ref}, which is empty, is left out.")
                setattr(record, link, tuple(ref for ref in refs if ref not in empty))


def _pieces(cell: str, known: set[str]) -> list[str]:
    """An id may itself hold spaces or commas, so text is split only while it is not an id."""
    pieces = [cell]
    for separator in (r"[,;|]", r"\s+(?:(?:and|&)\s+)?"):
        split = ([p] if p in known else re.split(separator, p) for p in pieces)
        pieces = [part.strip() for parts in split for part in parts]
    return [clean(bare) for p in pieces if (bare := p if p in known else p.strip("[]'\""))]


def _loose(ref: str) -> str:
    plain = unicodedata.normalize("NFKC", ref).casefold().lstrip("#0")
    return f"{float(plain):.0f}" if re.fullmatch(r"\d(\.\d+)?e\+\d\d", plain) else plain
