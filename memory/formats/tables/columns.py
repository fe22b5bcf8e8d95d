"""Finding a table's header, and which column holds what."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from memory.errors import Invalid
from memory.formats.records import Layout
from memory.formats.words import label, shorten

# A row's line in its file, and its cells.
Row = tuple[int, list[str]]
# The header of the column that the user has chosen for a field.
Chosen = Mapping[str, str]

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
# What a user may choose a column for. `details` is joined to the statement.
FIELDS = ("statement", "details", *list(_NAMES)[1:-3])
_TITLES = ("title", "titre", "titel", "titulo", "summary")
_DETAILS = ("description", "details", "body", "summary", "beschreibung", "descripcion")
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
    # For a workbook.
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""

    @property
    def layout(self) -> Layout:
        columns = {name: self.header[position] for name, position in self.positions.items()}
        return Layout(self.header, columns, self.sheets, self.sheet)


class Unplaced(Invalid):
    """The user has to choose a sheet or a column, from `layout`."""

    layout = Layout([])


def unplaced(message: str, layout: Layout, field: str = "column") -> Unplaced:
    refusal = Unplaced(message, field=field)
    refusal.layout = layout
    return refusal


def positions(header: Sequence[str], chosen: Chosen) -> dict[str, int]:
    names = [name.strip().casefold() for name in header]
    wanted = {column: name.casefold() for column, name in chosen.items() if name}
    taken = {column: names.index(name) for column, name in wanted.items() if name in names}
    known = sorted(
        (column[1], position, column[0])
        for position, name in enumerate(header)
        if (column := _column(name)) and column[0] not in chosen and position not in taken.values()
    )
    found = {column: position for _, position, column in reversed(known)}
    # A title alone says little, so it is followed by its description.
    if (
        "details" not in chosen
        and "statement" in found
        and label(header[found["statement"]]) in _TITLES
    ):
        free = [n for n in range(len(header)) if n not in (found | taken).values()]
        labels = {label(header[n]): n for n in free}
        if details := [labels[name] for name in _DETAILS if name in labels]:
            found["details"] = details[0]
    return found | taken


def score(cells: list[str], chosen: Chosen) -> int:
    """How much a row looks like the header: 0 if it names no statement column."""
    found = positions(cells[:200], chosen)
    return len(found.keys() - {"details"}) if "statement" in found else 0


def header_index(rows: list[Row], chosen: Chosen) -> int | None:
    """The best header among a table's first rows. A title such as "Decisions" scores less."""
    scores = [(score(cells, chosen), "statement" in map(label, cells[:200])) for _, cells in rows]
    best = max(scores, default=(0, False))
    return scores.index(best) if best[0] else None


def table(path: str, line: int, header: list[str], rows: Iterator[Row], chosen: Chosen) -> Table:
    found = Table(path, header, positions(header, chosen), rows)
    for column, name in chosen.items():
        if name and column not in found.positions:
            raise unplaced(f"{path}, line {line}: no column is named “{name}”.", found.layout)
    for column, position in found.positions.items():
        named = _column(header[position])
        if named and column not in chosen and sum(_column(name) == named for name in header) > 1:
            message = f"{path}, line {line}: two columns give the {column}. Rename one."
            raise unplaced(message, found.layout)
    return found


def no_header(path: str, rows: list[Row], chosen: Chosen) -> Unplaced:
    line, cells = max(rows, key=lambda row: sum(map(bool, row[1][:200])), default=(1, []))
    return unplaced(
        f"{path}, line {line}: no column is named “{chosen.get('statement') or 'statement'}”. "
        f"The row has: {shorten(', '.join(filter(None, cells)), 200) or 'nothing'}. "
        "Choose the one that holds the statement.",
        Layout([cell.strip() for cell in cells[:200]]),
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
