"""The settings for signing in: people (docs/accounts.md) and MCP clients (docs/assistants.md)."""

import os

from review.installation.environment import client_hosts
from review.installation.provider import provider_apps

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 3 * 24 * 60 * 60

ACCOUNT_ADAPTER = "review.pages.accounts.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_LOGOUT_REDIRECT_URL = LOGIN_URL
ACCOUNT_SESSION_REMEMBER = True
# Counted in the database's cache. Only failures count, as a whole office may share one address.
ACCOUNT_RATE_LIMITS = {
    "login": None,
    "reauthenticate": None,
    "login_failed": "20/m/ip,5/5m/key",
    "reset_password": "20/m/ip,3/h/key",
    "manage_email": "5/h/user",
    "register_client": "20/m/ip",
}

MFA_ADAPTER = "review.pages.accounts.adapters.TwoStepAdapter"
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "Corrigenda"
MFA_TOTP_TOLERANCE = 1

SOCIALACCOUNT_ADAPTER = "review.pages.accounts.sso.SingleSignOnAdapter"
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": provider_apps(os.environ)}}

# Tokens are opaque and `openid` is no scope, so nothing is signed and there is no key to keep.
IDP_OIDC_SCOPE_CHOICES = IDP_OIDC_DEFAULT_SCOPES = ["record"]
IDP_OIDC_REFRESH_TOKEN_EXPIRES_IN = 90 * 24 * 60 * 60
IDP_OIDC_CIMD_ALLOWED_HOSTS = client_hosts()
IDP_OIDC_CIMD_ENABLED = bool(IDP_OIDC_CIMD_ALLOWED_HOSTS)
IDP_OIDC_DCR_REQUIRES_INITIAL_ACCESS_TOKEN = False
# Hosted clients share addresses. Registrations are counted as `register_client`, before any work.
IDP_OIDC_RATE_LIMITS = {"client_registration": None, "cimd_fetch": "30/m/ip"}
