from typing import Any

from allauth.account.adapter import get_adapter
from django import forms

from memory.models import Person
from review.web.forms import EditForm, Form, FreeText

PASSWORD_ADVICE = "At least 8 characters. A few unrelated words make a good one."


class Password(forms.CharField):
    def __init__(
        self, label: str, autocomplete: str, *, keep: bool = False, **options: Any
    ) -> None:
        widget = forms.PasswordInput({"autocomplete": autocomplete}, render_value=keep)
        super().__init__(label=label, strip=False, widget=widget, **options)


class NewPasswordForm(Form):
    aliases = {"password": "new_password1"}

    new_password1 = Password("New password", "new-password", help_text=PASSWORD_ADVICE)
    new_password2 = Password("New password again", "new-password")

    def clean_new_password2(self) -> str:
        again: str = self.cleaned_data["new_password2"]
        if again != self.cleaned_data.get("new_password1", again):
            raise forms.ValidationError("The two passwords differ.")
        return again


class OwnerForm(Form):
    """For changes that someone at an unattended browser must not be able to make."""

    current_password = Password("Current password", "current-password")

    def __init__(self, person: Person, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.person = person

    def clean_current_password(self) -> None:
        adapter = get_adapter()
        if not adapter.reauthenticate(self.person, self.cleaned_data["current_password"]):
            raise adapter.validation_error("incorrect_password")


class ChangePasswordForm(NewPasswordForm, OwnerForm):
    pass


class ChangeEmailForm(OwnerForm):
    email = forms.EmailField(
        max_length=254, help_text="We mail it a code, to see that it is yours."
    )
    field_order = ["email"]


class MailedCodeForm(Form):
    code = forms.CharField(widget=forms.TextInput({"autocomplete": "one-time-code"}))


class ForgottenForm(Form):
    email = forms.EmailField(max_length=254)


class PersonEmailForm(Form):
    email = forms.EmailField(
        required=False,
        label="Email (optional)",
        help_text="Be sure that it is theirs: password resets and single sign-on go by it.",
    )


class EditEmailForm(EditForm, PersonEmailForm):
    pass


class InviteForm(PersonEmailForm):
    username = FreeText(required=True)
    is_admin = forms.BooleanField(
        required=False, label="Site admin: manages accounts and creates projects"
    )
    field_order = ["username"]
