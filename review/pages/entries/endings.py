"""The two fields that say what ends an entry."""

import calendar
import datetime
import re

from django import forms

from memory.formats import dates
from memory.models import EndsKind
from memory.models.content import Ending
from memory.text.sameness import SOURCE_CHANGES

WITH_SOURCE = "source"
MONTHS = {"3-months": 3, "6-months": 6, "12-months": 12}
ENDINGS = {
    EndsKind.TRIGGER: "When something happens…",
    EndsKind.WORK: "When some work is done…",
    EndsKind.DATE: "On a date…",
    WITH_SOURCE: "When its source changes",
    "3-months": "In three months",
    "6-months": "In six months",
    "12-months": "In a year",
}
_LEAD_IN = re.compile(
    r"^(?:(?:ends|expires|on|after|before|until|till|by|at|in|the"
    r"|(?:start|beginning|end) of(?: day)?)\s+)+",
    re.I,
)
_NUMBER_OR_VERSION = re.compile(r"\d+|(?!\d\d\.\d\d\.\d\d$)\d\d?(?:\.\d\d?)+")
_IN_FIGURES = re.compile(r"\d{1,4}([-/])\d\d?\1\d{1,4}")


def typed_date(text: str) -> datetime.date | None:
    """The day that is all of `text`. Half a date is refused: as a trigger it would never fire."""
    text = _LEAD_IN.sub("", text.strip())
    if _NUMBER_OR_VERSION.fullmatch(text):
        return None
    written = dates.parse(text)
    if not (written and re.search(r"\d{4}", text)):
        if written or _IN_FIGURES.fullmatch(text) or dates.parse(f"{text} 2000"):
            raise forms.ValidationError(f"Which day is “{text}”? Write it as YYYY-MM-DD.")
        return None
    if len(re.findall(r"\d+|[^\W\d]{3,}", written.text)) < 3:
        raise forms.ValidationError(f"“{text}” has no day. Write it as YYYY-MM-DD.")
    if day := written.under(None):
        return day
    raise forms.ValidationError(
        f"“{text}” could be {written.dmy} or {written.mdy}. Write it as one of those."
    )


def ending(kind: str, value: str, today: datetime.date) -> Ending:
    if kind == WITH_SOURCE:
        return Ending(EndsKind.TRIGGER, SOURCE_CHANGES)
    if kind in MONTHS:
        year, month = divmod(today.year * 12 + today.month - 1 + MONTHS[kind], 12)
        day = min(today.day, calendar.monthrange(year, month + 1)[1])
        return Ending(EndsKind.DATE, datetime.date(year, month + 1, day).isoformat())
    return Ending(kind, value)
