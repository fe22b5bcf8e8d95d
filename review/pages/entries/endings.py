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
_LEAD_IN = re.compile(r"^(?:on|after|until|by)\s+(?:the\s+)?", re.IGNORECASE)


def typed_date(text: str) -> datetime.date | None:
    """The day that is all of `text`. Without its year in full, 1.2.10 is a version."""
    text = _LEAD_IN.sub("", text.strip())
    if text.isdecimal() or not re.search(r"\d{4}", text) or not (written := dates.parse(text)):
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
