"""What the filter forms of these pages share."""

import datetime
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from review.web.forms import Form

# Far enough from the calendar's ends that a time in any zone stays inside it.
YEARS = range(1000, 9999)


class Day(forms.DateField):
    default_error_messages = {"invalid": "Give a date as year-month-day, such as 2026-04-28."}

    def __init__(self, label: str) -> None:
        widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
        super().__init__(label=label, required=False, input_formats=["%Y-%m-%d"], widget=widget)

    def validate(self, value: datetime.date | None) -> None:
        if value and value.year not in YEARS:
            raise forms.ValidationError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")


class OneOf(forms.ChoiceField):
    def __init__(self, label: str, choices: Sequence[tuple[str, Any]]) -> None:
        invalid = f"Choose one of {', '.join(value for value, _ in choices)}."
        super().__init__(
            label=label,
            required=False,
            choices=[("", "Any"), *choices],
            error_messages={"invalid_choice": invalid},
        )


class PeriodForm(Form):
    """`from` and `to`: days in the project's time zone, both included."""

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        # `from` is a keyword, so it cannot be declared like other fields.
        self.fields |= {"from": Day("From"), "to": Day("To")}

    def clean(self) -> None:
        start, end = self.period
        if start and end and end < start:
            self.add_error("to", "This is before the first date.")

    @property
    def period(self) -> tuple[datetime.date | None, datetime.date | None]:
        return self.cleaned_data.get("from"), self.cleaned_data.get("to")
