"""Single sign-on by OpenID Connect. It opens existing accounts, and never makes one."""

import logging
from collections.abc import Callable
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from requests import RequestException

from memory.actions.people import set_email
from memory.models import Person

logger = logging.getLogger(__name__)

FAILED = "Single sign-on did not go through. Try again, and tell a site admin if it lasts."


def provider_name() -> str:
    """Empty where single sign-on is not set up."""
    apps = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
    return str(apps[0]["name"]) if apps else ""


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Matches by address every time, so nothing of the provider's is stored."""
        verified = [address.email for address in sociallogin.email_addresses if address.verified]
        if not verified:
            _turn_away(request, "Your provider did not give a verified email address.")
        email = verified[0].lower()
        person = Person.objects.filter(email=email).first()
        if person is None:
            _turn_away(request, f"There is no account for {email}. Ask a site admin for one.")
        if not person.email_confirmed:
            # Whoever made the account might be the one who knows its password.
            if person.has_usable_password():
                _turn_away(
                    request,
                    f"{email} is not confirmed here yet. Sign in with your password and confirm "
                    "it under My account, or ask a site admin.",
                )
            set_email(person, email)
        sociallogin.user = person
        sociallogin.state["process"] = AuthProcess.LOGIN

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: str, exception: Any = None, **_: Any
    ) -> None:
        if error == AuthError.CANCELLED:
            _turn_away(request, "Single sign-on was cancelled.")
        logger.warning("Single sign-on failed.", exc_info=exception)
        _turn_away(request, FAILED)


def _turn_away(request: HttpRequest, why: str) -> NoReturn:
    messages.error(request, why)
    raise ImmediateHttpResponse(redirect("account_login"))


def _surviving_outages(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @login_not_required
    def guarded(request: HttpRequest, provider_id: str) -> HttpResponse:
        try:
            return view(request, provider_id)
        except RequestException:
            logger.warning("The single sign-on provider did not answer.", exc_info=True)
            _turn_away(request, FAILED)

    return guarded


start = require_POST(_surviving_outages(views.login))
callback = _surviving_outages(views.callback)
