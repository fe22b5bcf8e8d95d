"""Finding a table's header, and which column holds what."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memory.errors import Invalid
from memory.formats.words import label, shorten

# A row's line in its file, and its cells.
Row = tuple[int, list[str]]

# How far down the header may be, under titles and notes.
HEADER_ROWS = 50

# Of two columns that could hold the same thing, the one named earlier here is read.
_NAMES = {
    "statement": "statement, decision, text, rule, fact, memory, content, enonce, aussage, "
    "entscheidung, enunciado, declaracion, title, titre, titel, titulo, summary, description",
    "id": "id, identifier, ref, key, no, nr, number, num, numero, nummer",
    "status": "status, state, statut, etat, estado, zustand",
    "date": "date, decided, created, since, date decided, date created, start date, datum, fecha",
    "ended": "ended, end date, date ended, retired, superseded on",
    "author": "author, decided by, created by, decider, owner, who, by, auteur, autor",
    "reason": "reason, rationale, why, raison, motif, grund, begrundung, motivo, razon",
    "source": "source, link, url, reference, quelle, fuente",
    "subject": "subject, sujet, betreff, asunto",
    "kind": "kind, type, art, tipo",
    "tags": "tags, tag, labels, keywords, category, categories, etiquettes, etiquetas",
    "ends": "ends, ends when, ending, expires, expiry, expiry date, valid until, until",
    "replaces": "replaces, supersedes, supercedes, remplace, ersetzt, reemplaza",
    "replaced_by": "replaced by, superseded by, superceded by, remplace par, ersetzt durch, "
    "reemplazado por",
    "derived_from": "derived from, derives from, depends on, based on",
    "context": "context, contexte, kontext, contexto",
    "marks": "marks",
    "entry": "entry",
    "ledger": "ledger",
}
_COLUMNS = {
    name.replace(" ", ""): (column, rank)
    for column, names in _NAMES.items()
    for rank, name in enumerate(names.split(", "))
}
_QUALIFIERS = ("decision", "record", "row", "adr", "current", "the")
_ENDINGS = ("s", "id", "ids", "on", "at", "text", "name")


@dataclass(slots=True)
class Table:
    """The rows under a header, and the position of each column that is read."""

    path: str
    header: list[str]
    positions: dict[str, int]
    rows: Iterator[Row]


def positions(header: Iterable[str]) -> dict[str, int]:
    found = sorted(
        (column[1], position, column[0])
        for position, name in enumerate(header)
        if (column := _column(name))
    )
    return {column: position for _, position, column in reversed(found)}


def score(cells: list[str]) -> int:
    """How much a row looks like the header: 0 if it names no statement column."""
    found = positions(cells[:200])
    return len(found) if "statement" in found else 0


def header_index(rows: list[Row]) -> int | None:
    """The best header among a table's first rows. A title such as "Decisions" scores less."""
    scores = [(score(cells), "statement" in map(label, cells[:200])) for _, cells in rows]
    best = max(scores, default=(0, False))
    return scores.index(best) if best[0] else None


def table(path: str, line: int, header: list[str], rows: Iterator[Row]) -> Table:
    found = positions(header)
    for column, position in found.items():
        if sum(_column(name) == _column(header[position]) for name in header) > 1:
            raise Invalid(f"{path}, line {line}: two columns give the {column}. Rename one.")
    return Table(path, header, found, rows)


def no_header(path: str, rows: list[Row]) -> Invalid:
    line, cells = next((row for row in rows if any(row[1])), (1, []))
    return Invalid(
        f"{path}, line {line}: no column is named “statement”. "
        f"The first row has: {shorten(', '.join(filter(None, cells)), 200) or 'nothing'}."
    )


def _column(name: str) -> tuple[str, int] | None:
    """The column that a header names, and how loosely. `Date (UTC)` and `Decision ID` count."""
    if len(name) > 80:
        return None
    if name.strip() == "#":
        return "id", 50
    words = label(name.partition("(")[0].partition("[")[0]).replace(" ", "")
    if words in _COLUMNS:
        return _COLUMNS[words]
    shorter = [words.removeprefix(qualifier) for qualifier in _QUALIFIERS]
    shorter += [words.removesuffix(ending) for ending in _ENDINGS]
    for column, rank in filter(None, map(_COLUMNS.get, shorter)):
        if column == "statement" and words.endswith(("id", "ids")):
            return "id", 50
        return column, 2 * rank + 1 if column == "statement" else rank + 20
    return ("status", 50) if "status" in words and "date" not in words else None
