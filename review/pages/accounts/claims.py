"""Which email address a single sign-on provider vouches for."""

from collections.abc import Mapping
from typing import Any

from memory.errors import Forbidden

Claims = Mapping[str, Any]

UNVERIFIED = "Your provider did not give a verified email address."


def vouched_address(id_token: Claims, userinfo: Claims, *, tenant: str) -> str:
    """An address and its verification come from the same reply, never one from each."""
    if tenant:
        return _address_in_tenant(id_token, tenant).lower()
    for claims in (id_token, userinfo):
        if has_verified_address(claims):
            return str(claims["email"]).lower()
    if "tid" in id_token:
        raise Forbidden(f"{UNVERIFIED} Whoever runs this site can tell it to trust your tenant.")
    raise Forbidden(UNVERIFIED)


def has_verified_address(claims: Claims) -> bool:
    return bool(claims.get("email")) and _is_true(claims.get("email_verified"))


def _address_in_tenant(claims: Claims, tenant: str) -> str:
    if str(claims.get("tid")).lower() != tenant:
        raise Forbidden("You signed in to another organisation than the one that this site trusts.")
    # A guest's address is the word of their own organisation, which the operator has not trusted.
    is_guest = tenant not in str(claims.get("idp", tenant)).lower() or _is_true(claims.get("acct"))
    verdicts = [_is_true(claims[name]) for name in ("email_verified", "xms_edov") if name in claims]
    address = str(claims.get("email") or claims.get("preferred_username"))
    if "@" not in address or not all(verdicts) or (is_guest and not verdicts):
        raise Forbidden(UNVERIFIED)
    return address


def _is_true(claim: Any) -> bool:
    """Some providers send a truth value as text, or as a number."""
    return str(claim).lower() in ("true", "1")
