"""Where django-allauth asks what this site allows, and how it speaks."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.core import context
from allauth.mfa.adapter import DefaultMFAAdapter
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.models import Person
from memory.sealing import seal, unseal

FRESH_SECONDS = 5 * 60
MISMATCH = "That name and password do not match."
TOO_MANY = "Too many failed attempts. Try again in five minutes."


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": MISMATCH,
        "username_password_mismatch": MISMATCH,
        "incorrect_password": "That is not your password.",
        "rate_limited": TOO_MANY,
        "too_many_login_attempts": TOO_MANY,
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """The pages say what happened in their own words."""

    def respond_user_inactive(self, request: HttpRequest, user: Person) -> HttpResponse:
        messages.error(request, "This account is deactivated. A site admin can reactivate it.")
        return redirect("account_login")

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """Not of someone who has just signed in, or who has neither a password nor a code."""
        request = context.request
        records = get_authentication_records(request, request.user)
        is_fresh = any(time.time() - record["at"] < FRESH_SECONDS for record in records)
        return not is_fresh and bool(self.get_reauthentication_methods(request.user))

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: str) -> str:
        # The default has the Host header in it, which would give a guesser a count per port.
        return attempts_key(credentials.get("email") or credentials["username"])


class TwoStepAdapter(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is wrong, or has been used. Try the next one."
    }

    def encrypt(self, text: str) -> str:
        return seal(text.encode())

    def decrypt(self, encrypted_text: str) -> str:
        return unseal(encrypted_text).decode()


def attempts_key(name: str) -> str:
    return f"name:{name.lower()}"
