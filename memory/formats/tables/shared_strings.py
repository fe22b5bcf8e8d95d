"""How much text a workbook's cells come to. Each gets its own copy of a string that they share."""

import re
from collections.abc import Callable, Collection
from xml.parsers import expat

_TABLE = re.compile(rb"[<:]sst[\s>]")
_SHEET = re.compile(rb"[<:]sheetData[\s>]")


def exceed(parts: Collection[bytes], most: int) -> bool:
    """Raises ValueError if the XML is damaged."""
    tables, sheets = list(filter(_TABLE.search, parts)), list(filter(_SHEET.search, parts))
    lengths: dict[str, int] = {}
    for table in tables:
        for index, length in enumerate(_lengths(table)):
            lengths[str(index)] = max(length, lengths.get(str(index), 0))
    longest = max(lengths.values(), default=0)
    # Most workbooks pass without their sheets being parsed twice.
    if longest * sum(sheet.count(b"</") for sheet in sheets) <= most:
        return False
    return sum(lengths.get(index, longest) for sheet in sheets for index in _uses(sheet)) > most


def _lengths(table: bytes) -> list[int]:
    return list(map(len, _texts(table, lambda name, attributes: name == "si")))


def _uses(sheet: bytes) -> list[str]:
    cells = _texts(sheet, lambda name, attributes: name == "c" and attributes.get("t") == "s")
    return [cell.strip() for cell in cells]


def _texts(xml: bytes, is_wanted: Callable[[str, dict[str, str]], bool]) -> list[str]:
    """All the text inside each wanted element."""
    texts: list[str] = []
    pieces: list[str] = []
    depth = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if depth or is_wanted(name.rpartition(":")[2], attributes):
            depth += 1

    def end(name: str) -> None:
        nonlocal depth
        if depth == 1:
            texts.append("".join(pieces))
            pieces.clear()
        depth = max(depth - 1, 0)

    def refuse_entities(*declaration: object) -> None:
        raise ValueError("A workbook declares no entities.")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda text: pieces.append(text) if depth else None
    parser.EntityDeclHandler = refuse_entities
    try:
        parser.Parse(xml, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(error) from None
    return texts
