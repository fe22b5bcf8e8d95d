"""A person's own password, email address and digest."""

import time

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare, get_random_string
from django.views.decorators.http import require_POST

from memory.actions.people import set_email, set_password
from memory.errors import Invalid, Refusal, Throttled
from memory.reads.digest import choose_digest
from memory.reads.people import has_totp
from review.installation import mail
from review.pages.accounts import two_step
from review.pages.accounts.forms import ChangeEmailForm, ChangePasswordForm, MailedCodeForm
from review.web.access import person
from review.web.forms import done, posted, render_form

PENDING_EMAIL = "pending_email"
CODE_SECONDS = 60 * 60
# Too many to guess within the hour, and none that look alike.
CODE_LENGTH, CODE_LETTERS = 10, "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def account(request: HttpRequest) -> HttpResponse:
    context = {
        "can_mail": mail.can_send(),
        "has_totp": has_totp(person(request)),
        "codes_left": len(two_step.unused_recovery_codes(person(request))),
    }
    return render(request, "account/account.html", context)


def change_password(request: HttpRequest) -> HttpResponse:
    me = person(request)
    form = ChangePasswordForm(me, posted(request))
    if form.is_valid():
        with form.showing_refusals():
            set_password(me, form.cleaned_data["new_password1"])
            update_session_auth_hash(request, me)
            return done(request, "Password changed. Your other browsers are signed out.", "account")
    return render_form(request, "account/change_password.html", form)


def change_email(request: HttpRequest) -> HttpResponse:
    """The address is only noted here. Until it is confirmed it opens and blocks nothing."""
    if not mail.can_send():
        return redirect("account")
    me = person(request)
    form = ChangeEmailForm(me, posted(request), initial={"email": me.email})
    if form.is_valid():
        with form.showing_refusals():
            _mail_code(request, form.cleaned_data["email"])
            return redirect("confirm_email")
    return render_form(request, "account/change_email.html", form)


def confirm_email(request: HttpRequest) -> HttpResponse:
    pending = request.session.get(PENDING_EMAIL)
    if not pending or pending["until"] < time.time():
        messages.warning(request, "The code has expired. Ask for a new one.")
        return redirect("change_email")
    form = MailedCodeForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            if not constant_time_compare(form.cleaned_data["code"].upper(), pending["code"]):
                raise Invalid("That is not the code that we sent.", field="code")
            set_email(person(request), pending["email"])
            del request.session[PENDING_EMAIL]
            return done(request, "Email address confirmed.", "account")
    return render_form(request, "account/confirm_email.html", form, {"email": pending["email"]})


@require_POST
def digest(request: HttpRequest) -> HttpResponse:
    wanted = request.POST.get("digest") == "on"
    choose_digest(person(request), wanted)
    return done(request, f"The digest is {'on' if wanted else 'off'}.", "account")


def _mail_code(request: HttpRequest, email: str) -> None:
    if not ratelimit.consume(request, action="manage_email"):
        raise Throttled("Too many codes were asked for. Try again in an hour.", retry_after=3600)
    code = get_random_string(CODE_LENGTH, CODE_LETTERS)
    message = mail.compose(email, "confirm your address", "code", person=person(request), code=code)
    if not mail.deliver(message):
        raise Refusal("The mail could not be sent. Check the address, or ask a site admin.")
    until = time.time() + CODE_SECONDS
    request.session[PENDING_EMAIL] = {"email": email, "code": code, "until": until}
