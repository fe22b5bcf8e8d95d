"""Where a project sends its news, and how that goes."""

import time
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path

from memory.errors import WrongState
from memory.models import Destination, Occasion, Service
from memory.outbox import destinations as record
from memory.outbox.leases import ATTEMPT_SECONDS
from memory.outbox.messages import Undelivered
from memory.permissions import Caller, Right
from review.installation import mail
from review.outbox import services
from review.web.access import project_button, project_page
from review.web.forms import EditForm, Form, FreeText, done, number_in, posted, render_form


class DestinationForm(Form):
    address = FreeText(placeholder="https://…")
    name = FreeText(placeholder="#reviews", help_text="Optional. It is shown only here.")
    occasions = forms.MultipleChoiceField(
        label="What to send", choices=Occasion, required=False, widget=forms.CheckboxSelectMultiple
    )
    quotes = forms.BooleanField(
        required=False,
        label="Quote the statement",
        help_text="Everyone there can read it, and erasing it here will not take it back.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["address"].widget.attrs |= {"autocomplete": "off", "spellcheck": "false"}


class NewForm(DestinationForm):
    service = forms.ChoiceField(choices=[each for each in Service.choices if each[0] != "mail"])
    field_order = ["service"]

    def __init__(self, *args: Any) -> None:
        super().__init__(*args, initial={"occasions": Occasion.values})
        self.fields["address"].help_text = "Of an incoming webhook. It is not shown again."


class ChangeForm(DestinationForm, EditForm):
    # The address is never shown, so this stands for it.
    address_number = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, destination: Destination, *args: Any) -> None:
        names = ("name", "occasions", "quotes", "address_number")
        shown = {name: getattr(destination, name) for name in names}
        super().__init__(*args, initial=shown)
        self.fields["address"].label = "New address"
        self.fields["address"].help_text = "Leave it empty to keep the present one."
        if destination.service == Service.MAIL:
            del self.fields["address"], self.fields["quotes"]
            self.fields["occasions"].choices = [(t, t.label) for t in record.MAILED]  # type: ignore[attr-defined]


@project_page(Right.OVERSEE)
def destinations(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = NewForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            return _added(request, caller, record.add_destination(caller, **form.cleaned_data))
    found = record.destinations(caller)
    context = {
        "rows": [_row(destination) for destination in found],
        "mails_auditors": any(destination.service == Service.MAIL for destination in found),
        "can_mail": mail.can_send(),
        "auditors": record.auditors_addresses(caller.project),
    }
    return render_form(request, "destinations/list.html", form, context)


@project_button(Right.OVERSEE, on="destinations")
def mail_auditors(request: HttpRequest, caller: Caller) -> str:
    new = record.add_destination(caller, Service.MAIL)
    return f"{new.name} is added."


@project_page(Right.OVERSEE)
def destination(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    found = record.find_destination(caller, number)
    form = ChangeForm(found, posted(request))
    if form.is_valid():
        with form.showing_refusals():
            del form.cleaned_data["address_number"]
            record.change_destination(caller, number, seen=form.seen, **form.cleaned_data)
            return done(request, "Saved.", "destinations", caller.project.slug)
    return render_form(request, "destinations/change.html", form, _row(found))


@project_button(Right.OVERSEE, on="destinations")
def send_test(request: HttpRequest, caller: Caller, number: int) -> str:
    found = record.find_destination(caller, number)
    try:
        services.send(found, record.trial_message(caller), time.monotonic() + ATTEMPT_SECONDS)
    except Undelivered as failure:
        raise WrongState(f"The test did not reach {found.name}. {failure.message}") from failure
    record.try_again(caller, number)
    return f"{found.name} took the test message."


@project_button(Right.OVERSEE, on="destinations")
def retry(request: HttpRequest, caller: Caller, number: int) -> str:
    record.try_again(caller, number)
    return "It will be tried again in a moment."


@project_button(Right.OVERSEE, on="destinations")
def skip(request: HttpRequest, caller: Caller, number: int) -> str:
    seen = number_in(request.POST, "seen") if "seen" in request.POST else None
    record.skip_backlog(caller, number, seen=seen)
    return "It will hear only of what is new."


@project_button(Right.OVERSEE, on="destinations")
def remove(request: HttpRequest, caller: Caller, number: int) -> str:
    record.remove_destination(caller, number)
    return "The destination is removed."


def _added(request: HttpRequest, caller: Caller, new: Destination) -> HttpResponse:
    if new.service == Service.WEBHOOK:
        outcome = f"{new.name} is added. Give its signing secret to the receiver."
        return done(request, outcome, "destination", caller.project.slug, new.pk)
    return done(request, f"{new.name} is added.", "destinations", caller.project.slug)


def _row(destination: Destination) -> dict[str, Any]:
    return {
        "destination": destination,
        "outbox": destination.outbox,
        "host": urlsplit(destination.address).hostname,
    }


urls = [
    path("", destinations, name="destinations"),
    path("auditors/", mail_auditors, name="mail_auditors"),
    path("<int:number>/", destination, name="destination"),
    path("<int:number>/test/", send_test, name="destination_test"),
    path("<int:number>/retry/", retry, name="destination_retry"),
    path("<int:number>/skip/", skip, name="destination_skip"),
    path("<int:number>/remove/", remove, name="destination_remove"),
]
