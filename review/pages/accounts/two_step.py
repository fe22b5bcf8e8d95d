"""Two-step sign-in: django-allauth's pages."""

import time
from typing import Any

from allauth.account.internal.flows.login import record_authentication
from allauth.mfa.base import views as signing_in
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from memory.actions.people import end_sign_ins
from memory.models import Person
from memory.reads.people import has_totp, projects_requiring_totp
from review.web.access import person as signed_in
from review.web.forms import done
from review.web.submissions.models import REPLAYED_FOR

CODES_SHOWN_UNTIL = "codes_shown_until"


def unused_recovery_codes(person: Person) -> list[str]:
    rows = Authenticator.objects.filter(user=person, type=Authenticator.Type.RECOVERY_CODES)
    return [code for row in rows for code in row.wrap().get_unused_codes()]


class EnterCode(signing_in.AuthenticateView):
    def _build_forms(self) -> Any:
        # The default takes a post without a code for a security key's, which we do not offer.
        data = self.request.POST if self.request.method == "POST" else None
        self.auth_form = self.form_class(user=self.stage.login.user, data=data)
        self.webauthn_form = None
        return self.auth_form


class TurnOn(totp.ActivateTOTPView):
    def form_valid(self, form: Any) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        # Their other browsers got in without a code.
        person = signed_in(self.request)
        end_sign_ins(person)
        update_session_auth_hash(self.request, person)
        # They have just given a code, so the recovery codes are shown without another.
        record_authentication(self.request, person, "mfa")
        _keep_showing_codes(self.request)
        messages.success(self.request, "Two-step sign-in is on.")
        return response

    def get_success_url(self) -> str:
        return reverse("mfa_view_recovery_codes")


class TurnOff(totp.DeactivateTOTPView):
    """Allowed even where a project requires it, since that is how one moves to a new phone."""

    success_url = "/accounts/"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not has_totp(signed_in(request)):
            return done(request, "Two-step sign-in is already off.", self.success_url)
        return super().dispatch(request, *args, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        if projects_requiring_totp(signed_in(self.request)):
            return redirect("mfa_activate_totp")
        messages.success(self.request, "Two-step sign-in is off.")
        return response


class NewCodes(codes.GenerateRecoveryCodesView):
    def form_valid(self, form: Any) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        _keep_showing_codes(self.request)
        return response


class ShowCodes(codes.ViewRecoveryCodesView):
    """The default shows them to one request, which a second click or a reload would lose."""

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context: dict[str, Any] = super().get_context_data(**kwargs)
        if time.time() < self.request.session.get(CODES_SHOWN_UNTIL, 0):
            unused = unused_recovery_codes(signed_in(self.request))
            context |= {"can_view_codes": True, "unused_codes": unused}
        return context


def _keep_showing_codes(request: HttpRequest) -> None:
    request.session[CODES_SHOWN_UNTIL] = time.time() + REPLAYED_FOR.total_seconds()
