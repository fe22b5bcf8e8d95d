"""Links with which a person sets their password. They need no mail server."""

from allauth.core import ratelimit
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from memory.actions.people import set_password
from memory.errors import Throttled
from memory.models import Person
from review.installation import mail
from review.pages.accounts.adapters import attempts_key
from review.pages.accounts.forms import ForgottenForm, NewPasswordForm
from review.web.forms import done, posted, render_form

# Stands in the address for the token, once that is in the session.
HIDDEN = "set-password"
SESSION_KEY = "password_link"


class _Tokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Person, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)}:{user.sign_in_epoch}"


def password_link(person: Person) -> str:
    """Good for three days and one use. Signing in, or being deactivated, also makes it void."""
    key = [urlsafe_base64_encode(str(person.pk).encode()), _Tokens().make_token(person)]
    return f"{settings.CORRIGENDA_URL}{reverse('choose_password', args=key)}"


@login_not_required
@transaction.atomic
def choose_password(request: HttpRequest, uidb64: str, token: str) -> HttpResponse:
    if token != HIDDEN:
        # No page is ever shown at the link's own address, so it is never sent as a Referer.
        request.session[SESSION_KEY] = token
        return redirect("choose_password", uidb64, HIDDEN)
    person = _locked_person(uidb64)
    if not person or not _Tokens().check_token(person, request.session.get(SESSION_KEY)):
        return render(request, "account/void_link.html")
    form = NewPasswordForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            set_password(person, form.cleaned_data["new_password1"])
            return _on_to_sign_in(request, person)
    return render_form(request, "account/choose_password.html", form, {"person": person})


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(posted(request))
    if mail.can_send() and form.is_valid():
        with form.showing_refusals():
            _mail_link(request, form.cleaned_data["email"].lower())
            outcome = (
                "If an account with a password has that address, and it is confirmed, a link is on "
                "its way. If none comes, ask a site admin."
            )
            return done(request, outcome, "account_login")
    return render_form(request, "account/forgotten.html", form, {"can_mail": mail.can_send()})


def _locked_person(uidb64: str) -> Person | None:
    """Locked, so that of two who use one link at the same moment only one succeeds."""
    try:
        pk = int(urlsafe_base64_decode(uidb64))
    except ValueError:
        return None
    return Person.objects.select_for_update(no_key=True).filter(pk=pk, is_active=True).first()


def _on_to_sign_in(request: HttpRequest, person: Person) -> HttpResponse:
    """The link signs nobody in, so it is no way round the second step."""
    for name in (person.username, person.email):
        ratelimit.clear(request, action="login_failed", key=attempts_key(name))
    logout(request)
    return done(request, f"Password saved. Sign in as {person.username}.", "account_login")


def _mail_link(request: HttpRequest, email: str) -> None:
    if not ratelimit.consume(request, action="reset_password", key=email):
        raise Throttled("Too many links were asked for. Try again in an hour.", retry_after=3600)
    person = Person.objects.filter(email=email, email_confirmed=True, is_active=True).first()
    if person and person.has_usable_password():
        context = {"person": person, "link": password_link(person)}
        mail.deliver_unseen(mail.compose(email, "choose a new password", "password", **context))
