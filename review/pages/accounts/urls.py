"""Only the django-allauth views listed here can be reached. They go by the names it expects."""

from allauth.account import views as account
from allauth.mfa.base import views as mfa
from django.urls import include, path

from review.installation.provider import PROVIDER_ID
from review.pages.accounts import first_run, links, my_account, people, sso, two_step

_provider = {"provider_id": PROVIDER_ID}

account_pages = [
    path("", my_account.account, name="account"),
    path("login/", account.login, name="account_login"),
    path("logout/", account.logout, name="account_logout"),
    path("reauthenticate/", account.reauthenticate, name="account_reauthenticate"),
    path("welcome/<uidb64>/<token>/", links.choose_password, name="choose_password"),
    path("password/reset/", links.forgotten, name="forgotten"),
    path("password/change/", my_account.change_password, name="change_password"),
    path("email/", my_account.change_email, name="change_email"),
    path("email/confirm/", my_account.confirm_email, name="confirm_email"),
    path("digest/", my_account.digest, name="choose_digest"),
    path("2fa/authenticate/", two_step.EnterCode.as_view(), name="mfa_authenticate"),
    path("2fa/reauthenticate/", mfa.reauthenticate, name="mfa_reauthenticate"),
    path("2fa/totp/activate/", two_step.TurnOn.as_view(), name="mfa_activate_totp"),
    path("2fa/totp/deactivate/", two_step.TurnOff.as_view(), name="mfa_deactivate_totp"),
    path("2fa/recovery-codes/", two_step.ShowCodes.as_view(), name="mfa_view_recovery_codes"),
    path("2fa/recovery-codes/generate/", two_step.NewCodes.as_view(), name="new_recovery_codes"),
    path("sso/", sso.start, _provider, name="openid_connect_login"),
    path("sso/callback/", sso.callback, _provider, name="openid_connect_callback"),
]

urlpatterns = [
    path("setup/<key>/", first_run.first_run, name="first_run"),
    path("accounts/", include(account_pages)),
    path("people/", people.people, name="people"),
    path("people/invite/", people.invite, name="invite"),
    path("people/<int:pk>/", people.one_person, name="person"),
    path("people/<int:pk>/change/", people.change, name="person_change"),
]
