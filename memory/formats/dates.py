"""Dates as people write them, in the languages that statuses are read in."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass

from memory.formats.words import fold, shorten

ORDERS = ("dmy", "mdy")

_MONTH_NAMES = (
    "january jan janvier janv januar janner enero ene janeiro gennaio januari",
    "february feb fevrier fevr fev februar febrero fevereiro febbraio februari",
    "march mar mars marz maerz mrz marzo marco maart",
    "april apr avril avr abril abr aprile",
    "may mai mayo maio maggio mei",
    "june jun juin juni junio junho giugno",
    "july jul juillet juil juli julio julho luglio",
    "august aug aout agosto ago augustus",
    "september sep sept septembre septiembre setiembre setembro settembre",
    "october oct octobre oktober okt octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec decembre dezember dez diciembre dic dezembro dicembre",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})(?![a-z])\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"(?P<year>[12]\d{3}|\d\d(?!:))"
_GAP = r"(?:[\s,/-]{1,3}(?:(?:of|de|del) )?)"
_FORMS = [
    re.compile(rf"(?<!\d)(?<!\d\.){form}(?!\d)")
    for form in (
        rf"{_YEAR} ?[-–/._年] ?(?P<month>\d\d?) ?[-–/._月] ?(?P<day>\d\d?)日?",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{_ANY_YEAR}",
        rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"{_DAY}{_GAP}?{_MONTH}{_GAP}?{_ANY_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_ANY_YEAR}",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"{_MONTH}{_GAP}{_YEAR}",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>[01]\d)(?![-/]\d)",
    )
]
# What may stand beside a date in a cell: a weekday before it, a time after it.
_BEFORE = re.compile(
    r"['\s]*(?:(?:mo|tu|we|th|fr|sa|su|lu|ma|me|je|ve|di|mi|do|so|ju|vi)[a-z]*\W+)?"
)
_AFTER = re.compile(r"(?:(?:t|,? (?:at |a |um )?)\s*\d\d?[:h.]?\d\d[\w\s:.,+()/-]*)?[.z]?\s*")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


@dataclass(frozen=True, slots=True)
class Written:
    """A date as written, read with the day first and with the month first."""

    text: str
    dmy: datetime.date | None
    mdy: datetime.date | None

    def under(self, order: str | None) -> datetime.date | None:
        """None if the date cannot be read in `order`, or needs an order and has none."""
        if order:
            return self.dmy if order == "dmy" else self.mdy
        if self.dmy and self.mdy and self.dmy != self.mdy:
            # Those who write dots put the day first.
            return self.dmy if "." in self.text[:3] else None
        return self.dmy or self.mdy

    def doubt(self, order: str | None = None) -> str:
        """Why `under` gave no date."""
        if not order:
            return (
                f"{self.text!r} could be {self.dmy:%d %B %Y} or {self.mdy:%d %B %Y}. "
                "Choose the date order: day first (dmy) or month first (mdy)."
            )
        return (
            f"{self.text!r} is not a date in the order {order}, which you chose or the other dates "
            "have. Write it as YYYY-MM-DD."
        )


def find(text: str) -> Written | None:
    """The first date in a piece of text."""
    found = _search(text)
    return _written(found, text) if found else None


def parse(text: str) -> Written | None:
    """The date that is the whole of `text`, such as a table's cell."""
    if len(text) > 80:
        return None
    if day := _from_number(text):
        return Written(text, day, day)
    found = _search(text)
    if not found:
        return None
    before, after = found.string[: found.start()], found.string[found.end() :]
    return _written(found, text) if _BEFORE.fullmatch(before) and _AFTER.fullmatch(after) else None


def unread(text: str) -> str:
    return f"The date {shorten(text, 80)!r} could not be read."


def mask(text: str, mark: str) -> str:
    """The text with each character of a date replaced by `mark`."""
    for form in _FORMS:
        text = form.sub(lambda found: mark * len(found[0]), text)
    return text


def shown_order(dates: Iterable[Written]) -> str | None:
    """The order that a source's dates give away, as 25/12/2024 does. The first one decides."""
    for date in dates:
        if not (date.dmy and date.mdy):
            return "dmy" if date.dmy else "mdy"
    return None


def _search(text: str) -> re.Match[str] | None:
    folded = fold(text)
    first = None
    for form in _FORMS:
        found = form.search(folded)
        if found and found.start() == 0:
            return found
        if found and (first is None or found.start() < first.start()):
            first = found
    return first


def _written(found: re.Match[str], text: str) -> Written | None:
    parts = found.groupdict()
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        dmy, mdy = _date(year, second, first), _date(year, first, second)
    else:
        month = _MONTHS.get(parts["month"]) or int(parts["month"])
        dmy = mdy = _date(year, month, int(parts.get("day", 1)))
    return Written(text[found.start() : found.end()], dmy, mdy) if dmy or mdy else None


def _date(year: int, month: int, day: int) -> datetime.date | None:
    try:
        return datetime.date(year, month, day)
    except ValueError:
        return None


def _from_number(text: str) -> datetime.date | None:
    """A spreadsheet's count of days, or a Unix time in seconds or milliseconds."""
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + datetime.timedelta(days=int(text[:5]))
    if found := re.fullmatch(r"(\d{9,10})(\d{3}|\.\d+)?", text):
        seconds = int(text[:-3] if len(text) > 10 and text.isdecimal() else found[1])
        if seconds < 2**32:
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
    return None
