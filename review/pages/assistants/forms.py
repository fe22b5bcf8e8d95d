import datetime
from typing import Any

from django import forms

from memory import clock
from memory.actions.assistants import can_grant
from memory.permissions import Caller
from review.web.forms import Form, FreeText

LIFETIMES = {"": "Never", "7": "In a week", "30": "In 30 days", "365": "In a year"}


class TokenForm(Form):
    expires = forms.ChoiceField(label="The token expires", choices=LIFETIMES, required=False)

    @property
    def expires_at(self) -> datetime.datetime | None:
        days = self.cleaned_data["expires"]
        return clock.now() + datetime.timedelta(days=int(days)) if days else None


class AssistantForm(TokenForm):
    name = FreeText(
        label="Name",
        required=True,
        placeholder="claude-on-my-laptop",
        help_text="History shows it beside all that it reports and proposes.",
    )
    may_end = forms.BooleanField(
        label="Let it declare work done without review",
        required=False,
        help_text="For a CI job, say. Entries that end with that work then expire at once.",
    )
    reviewed_in_git = forms.BooleanField(
        label="Its changes are reviewed in git",
        required=False,
        help_text="For the job that syncs one repository. What is merged takes effect at once.",
    )
    field_order = ["name"]

    def __init__(self, caller: Caller, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not can_grant(caller):
            del self.fields["may_end"], self.fields["reviewed_in_git"]
