"""Helpers for forms. A form only parses: the rules are the actions', and so are the messages."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from memory import errors
from memory.models.numbered import MAX_NUMBER
from review.statuses import status_of


class Form(forms.Form):
    # The form's field for each of the record's field names, where they differ.
    aliases: Mapping[str, str] = {}
    refusal: errors.Refusal | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""

    @property
    def is_stale(self) -> bool:
        """It was refused for what its sender had not seen, so their ticks are to be made again."""
        return bool(self.refusal and self.refusal.code == "changed_since_seen")

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """Put an action's refusal beside the field that caused it, keeping all that was typed."""
        try:
            yield
        except errors.Refusal as refusal:
            if isinstance(refusal, errors.Forbidden | errors.NotFound) and not refusal.field:
                raise
            self.refusal = refusal
            name = self.aliases.get(refusal.field or "", refusal.field or "")
            shown = name in self.fields and not self.fields[name].widget.is_hidden
            self.add_error(name if shown else None, refusal.message)


class EditForm(Form):
    """Edits in place. Each field comes back with the value that the page first showed in it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = True
            # On Back a browser would put the old value beside the fresh hidden one, as an edit.
            field.widget.attrs["autocomplete"] = "off"

    @property
    def seen(self) -> dict[str, Any]:
        """For the action. A script need not say what it saw, and then its values stand."""
        seen = {}
        for bound in self:
            if (name := bound.html_initial_name) in self.data:
                value = bound.field.hidden_widget().value_from_datadict(self.data, self.files, name)
                with suppress(forms.ValidationError):
                    seen[bound.name] = bound.field.to_python(value)
        return seen

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        with super().showing_refusals():
            yield
        if isinstance(stale := self.refusal, errors.Stale) and stale.field in self.fields:
            # The refusal shows them the other's value, so the next press may replace it.
            self.data = data = cast(QueryDict, self.data).copy()
            values = stale.now if isinstance(stale.now, list) else [stale.now]
            data.setlist(self[stale.field].html_initial_name, [str(value) for value in values])


class ThreadedForm(Form):
    """Decides an item that can have a thread. Its page gives the desk's frame `last_comment`."""

    last_comment = forms.IntegerField(required=False, widget=forms.HiddenInput)


class FreeText(forms.CharField):
    """Free text, passed on as typed so that the write gate can name the position of a fault."""

    def __init__(self, *, rows: int = 0, placeholder: str = "", **options: Any) -> None:
        attrs = {"dir": "auto"} | ({"placeholder": placeholder} if placeholder else {})
        widget = forms.Textarea(attrs | {"rows": rows}) if rows else forms.TextInput(attrs)
        options = {"required": False, "strip": False, "widget": widget} | options
        super().__init__(**options)
        self.validators.clear()


class Numbers(forms.Field):
    """Row numbers, from tick boxes of one name, or typed as "3, 7"."""

    widget: Any = forms.MultipleHiddenInput

    def __init__(self, *, required: bool = False, **options: Any) -> None:
        super().__init__(required=required, **options)

    def prepare_value(self, value: Any) -> Any:
        typed = isinstance(value, list) and isinstance(self.widget, forms.TextInput)
        return ", ".join(map(str, value)) if typed else value

    def to_python(self, value: Any) -> list[int]:
        text = " ".join(value) if isinstance(value, list) else value or ""
        words = re.findall(r"[^\s,#]+", text)
        for word in words:
            if not _is_number(word):
                raise forms.ValidationError(f"“{word[:20]}” is not an entry's number.")
        return list(dict.fromkeys(map(int, words)))


def number_in(data: QueryDict, name: str, default: int = 0) -> int:
    """A query parameter that pages themselves write, so a bad one is just ignored."""
    value = str(data.get(name, ""))
    return int(value) if _is_number(value) else default


def numbers_in(data: QueryDict, name: str) -> list[int]:
    return list(dict.fromkeys(int(value) for value in data.getlist(name) if _is_number(value)))


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def done(request: HttpRequest, outcome: str, to: str, *arguments: Any) -> HttpResponse:
    """After an act: go on, so that reloading does not repeat it, and say there what happened."""
    messages.success(request, outcome)
    return redirect(to, *arguments)


def render_form(
    request: HttpRequest, template: str, form: Form, context: Mapping[str, Any] | None = None
) -> HttpResponse:
    status = status_of(form.refusal) if form.refusal else 422 if form.errors else 200
    return render(request, template, {"form": form, **(context or {})}, status=status)


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdecimal() and len(word) <= 10 and int(word) <= MAX_NUMBER
