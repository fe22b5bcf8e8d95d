"""CSV that a spreadsheet shows as text, and that the table reader turns back exactly."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

# Without it, Excel reads the file in a legacy encoding.
BYTE_ORDER_MARK = "\ufeff"
# Apostrophes already in front are counted in, so that adding one more can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
# Some locales split cells at semicolons or tabs, which would start a formula mid-text.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s')


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """The header and then each row, as one line of CSV. None is an empty cell."""
    for row in chain([header], rows):
        yield ",".join(map(_cell, row)) + "\r\n"


def neutralise(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def restore(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _cell(value: object) -> str:
    text = "" if value is None else neutralise(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
