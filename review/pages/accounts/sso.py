"""Single sign-on by OpenID Connect. It opens existing accounts, and never makes one."""

import logging
import re
from collections.abc import Callable
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin, SocialToken
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from requests import RequestException

from memory.actions.people import set_email
from memory.errors import Forbidden
from memory.models import Person
from review.pages.accounts.claims import has_verified_address, vouched_address

logger = logging.getLogger(__name__)

FAILED = "Single sign-on did not go through. Try again, and tell a site admin if it lasts."
CLIENT_REFUSED = (
    " The provider did not accept this client. Check CORRIGENDA_OIDC_CLIENT_ID, "
    "CORRIGENDA_OIDC_CLIENT_SECRET and CORRIGENDA_OIDC_CLIENT_AUTH."
)


def provider_name() -> str:
    """Empty where single sign-on is not set up."""
    apps = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
    return str(apps[0]["name"]) if apps else ""


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Matches by address every time, so nothing of the provider's is stored."""
        tenant = sociallogin.provider.app.settings["trusted_tenant"]
        try:
            email = vouched_address(tenant=tenant, **sociallogin.account.extra_data)
        except Forbidden as refusal:
            _turn_away(request, refusal.message)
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
        # The log leaves exceptions' messages out, and this one is the operator's to mend.
        hint = CLIENT_REFUSED if re.search("(invalid|unauthorized)_client", str(exception)) else ""
        logger.warning("Single sign-on failed.%s", hint, exc_info=exception)
        _turn_away(request, FAILED)


class _Provider(views.OpenIDConnectOAuth2Adapter):
    def complete_login(
        self, request: HttpRequest, app: SocialApp, token: SocialToken, **kwargs: Any
    ) -> SocialLogin:
        """Asks UserInfo only for what the ID token lacks: some providers have none, or refuse."""
        signed = kwargs["response"].get("id_token")
        id_token = self._decode_id_token(app, signed) if signed else {}
        userinfo = {}
        is_enough = has_verified_address(id_token) or app.settings["trusted_tenant"]
        if not is_enough and "userinfo_endpoint" in self.openid_config:
            userinfo = self._fetch_user_info(token.token)
        subjects = {claims.get("sub") for claims in (id_token, userinfo) if claims}
        if len(subjects) != 1 or None in subjects:
            raise OAuth2Error("The provider did not name one person.")
        claims = {"id_token": id_token, "userinfo": userinfo}
        return self.get_provider().sociallogin_from_response(request, claims)


def _come_back(request: HttpRequest, provider_id: str) -> HttpResponse:
    if not provider_name():
        raise Http404
    view: Callable[..., HttpResponse] = OAuth2CallbackView.adapter_view(
        _Provider(request, provider_id)
    )
    return view(request)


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
callback = _surviving_outages(_come_back)
