"""Reads the single sign-on provider from the environment. Django is not set up yet."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from review.installation.errors import SetupError

PROVIDER_ID = "sso"
REQUIRED = ("CORRIGENDA_OIDC_ISSUER", "CORRIGENDA_OIDC_CLIENT_ID", "CORRIGENDA_OIDC_CLIENT_SECRET")
# What the provider says is believed because of TLS, so only this machine may do without.
_SECURE = re.compile(r"https://\S+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?")
_TENANT = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CLIENT_AUTH = {"": None, "basic": "client_secret_basic", "post": "client_secret_post"}


def provider_apps(environment: Mapping[str, str]) -> list[dict[str, Any]]:
    """One app as django-allauth describes it, or none."""
    values = {name: environment.get(name, "").strip() for name in REQUIRED}
    if not any(values.values()):
        return []
    if missing := [name for name, value in values.items() if not value]:
        raise SetupError(f"Single sign-on also needs {' and '.join(missing)}.")
    issuer, client_id, secret = values.values()
    if not _SECURE.fullmatch(issuer):
        raise SetupError("CORRIGENDA_OIDC_ISSUER must be an https address.")
    client_auth = environment.get("CORRIGENDA_OIDC_CLIENT_AUTH", "").strip().lower()
    if client_auth not in _CLIENT_AUTH:
        raise SetupError("CORRIGENDA_OIDC_CLIENT_AUTH must be basic or post.")
    app = {
        "provider_id": PROVIDER_ID,
        "name": environment.get("CORRIGENDA_OIDC_NAME") or "single sign-on",
        "client_id": client_id,
        # RFC 6749 has it percent-encoded inside the header, which django-allauth leaves out.
        "secret": quote(secret, safe="") if client_auth == "basic" else secret,
        "settings": {
            "server_url": issuer.rstrip("/"),
            "oauth_pkce_enabled": True,
            "token_auth_method": _CLIENT_AUTH[client_auth],
            "trusted_tenant": _trusted_tenant(environment, issuer),
        },
    }
    return [app]


def _trusted_tenant(environment: Mapping[str, str], issuer: str) -> str:
    tenant = environment.get("CORRIGENDA_OIDC_TRUSTED_TENANT", "").strip().lower()
    if tenant and not _TENANT.fullmatch(tenant):
        raise SetupError("CORRIGENDA_OIDC_TRUSTED_TENANT must be one tenant's ID, which is a UUID.")
    if tenant and tenant not in issuer.lower():
        raise SetupError(
            "With CORRIGENDA_OIDC_TRUSTED_TENANT, CORRIGENDA_OIDC_ISSUER must be that tenant's "
            f"own, such as https://login.microsoftonline.com/{tenant}/v2.0."
        )
    return tenant
