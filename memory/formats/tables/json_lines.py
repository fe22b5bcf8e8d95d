"""JSON objects as the rows of a table."""

from collections import defaultdict

from memory.formats import jsontext
from memory.formats.tables import columns
from memory.formats.tables.columns import Chosen, Row, Table
from memory.formats.words import label


def table(path: str, text: str, chosen: Chosen) -> Table:
    # Parsed twice, for the keys and then for the rows, so that the objects are never all held.
    keys: dict[str, None] = {}
    for _, found in jsontext.objects(path, text):
        keys.update(dict.fromkeys(found))
    spellings: dict[str, list[str]] = defaultdict(list)
    for key in keys:
        spellings[label(key) or key].append(key)
    header = [names[0] for names in spellings.values()]
    if "statement" not in columns.positions(header, chosen):
        raise columns.no_header(path, [(1, header)], chosen)
    # Rows may each bring keys of their own, which are reported but need no cell.
    read = sorted({*columns.positions(header, chosen).values()})
    order = [*read, *(n for n in range(len(header)) if n not in read)]
    groups = list(spellings.values())
    position = {key: place for place, n in enumerate(order[:100]) for key in groups[n]}

    def row(line: int, found: dict[str, object]) -> Row:
        cells = [""] * min(len(header), 100)
        for key, value in found.items():
            if key in position and value is not None:
                cells[position[key]] = jsontext.as_text(value)
        return line, cells

    rows = (row(*item) for item in jsontext.objects(path, text))
    return columns.table(path, 1, [header[n] for n in order], rows, chosen)
