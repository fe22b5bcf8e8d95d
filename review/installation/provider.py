"""Reads the single sign-on provider from the environment. Django is not set up yet."""

import re
from collections.abc import Mapping
from typing import Any

from review.installation.errors import SetupError

PROVIDER_ID = "sso"
REQUIRED = ("CORRIGENDA_OIDC_ISSUER", "CORRIGENDA_OIDC_CLIENT_ID", "CORRIGENDA_OIDC_CLIENT_SECRET")
# What the provider says is believed because of TLS, so only this machine may do without.
_SECURE = re.compile(r"https://\S+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?")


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
    app = {
        "provider_id": PROVIDER_ID,
        "name": environment.get("CORRIGENDA_OIDC_NAME") or "single sign-on",
        "client_id": client_id,
        "secret": secret,
        "settings": {"server_url": issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    return [app]
