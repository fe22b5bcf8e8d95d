"""What a person's consent to an OAuth client is worth.

A consent is one of an assistant's tokens, so the ledger has it and it is revoked like any other.
It has no secret. The client holds django-allauth's codes, access tokens and refresh tokens, here
called credentials, and each of those leads back to its consent.
"""

import datetime
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from allauth.idp.oidc.models import Client
from allauth.idp.oidc.models import Token as Credential
from django.db import transaction

from memory import clock, tokens
from memory.models import Door, Project, Token
from memory.permissions import Caller

SCOPE = "record"

# Our own type of credential: a refresh token that has been exchanged, kept to know it again.
SPENT = "sp"
SPENT_KEPT = datetime.timedelta(days=14)
# A client that retries, or whose windows refresh together, sends the same token twice.
RETRY = datetime.timedelta(minutes=1)
UNUSED_CLIENT_KEPT = datetime.timedelta(days=30)


class Consent(NamedTuple):
    client: str
    # django-allauth's `grant_id`, which all credentials that stem from one code share.
    id: str

    @classmethod
    def behind(cls, credential: Credential) -> "Consent":
        return cls(credential.client_id, credential.get_grant_id() or "")

    @property
    def digest(self) -> str:
        """No text encodes to the byte 0xFF, so no bearer token has this digest."""
        return hashlib.sha256(b"\xff" + self.id.encode()).hexdigest()


def authenticate(secret: str, audience: str) -> Caller:
    credential = Credential.objects.select_related("user").lookup(
        Credential.Type.ACCESS_TOKEN, secret
    )
    if credential is None or not credential.is_valid():
        raise tokens.BadToken("This token is not known, or has expired.")
    if credential.get_resources() != [audience]:
        raise tokens.BadToken("This token is for another address.")
    return tokens.holder(Consent.behind(credential).digest, Door.MCP)


def live(project: Project) -> dict[str, Client]:
    """By digest, the client of each member's consent for which it still holds a credential."""
    held = Credential.objects.valid().filter(user__memberships__project=project).exclude(type=SPENT)
    return {
        Consent.behind(each).digest: each.client
        for each in held.select_related("user", "client")
        if each.is_valid() and not each.data.get("claimed")  # A code is claimed once it is used.
    }


def forget(project: Project) -> None:
    """Before a project is deleted. Its credentials are in a table that has no link to it."""
    digests = set(Token.objects.of(project).exclude(client="").values_list("digest", flat=True))
    held = Credential.objects.filter(user__memberships__project=project)
    ours = [each.pk for each in held if Consent.behind(each).digest in digests]
    Credential.objects.filter(pk__in=ours).delete()


@contextmanager
def exchanging(secret: str) -> Iterator[Credential | None]:
    """Wraps the exchange of a code or a refresh token, and gives it unless it is void.

    django-allauth alone would let two requests at the same moment both use one refresh token.
    """
    with transaction.atomic():
        found = Credential.objects.valid().by_value(secret)
        types = (Credential.Type.AUTHORIZATION_CODE, Credential.Type.REFRESH_TOKEN, SPENT)
        credential = found.filter(type__in=types).select_for_update().first()
        if credential and _ends_its_consent(credential):
            consent = Consent.behind(credential)
            Credential.objects.filter(user=credential.user_id, data__grant_id=consent.id).delete()
            credential = None
        yield credential
        if credential and credential.type == Credential.Type.REFRESH_TOKEN and not found.exists():
            credential.pk, credential.type = None, SPENT
            credential.created_at, credential.expires_at = clock.now(), clock.now() + SPENT_KEPT
            credential.save()


def sweep() -> None:
    """Forget expired credentials, and old registrations that nobody ever consented to."""
    expired = Credential.objects.expired().select_for_update(skip_locked=True)
    with transaction.atomic():
        Credential.objects.filter(pk__in=expired.values("pk")).delete()
        old = Client.objects.filter(created_at__lt=clock.now() - UNUSED_CLIENT_KEPT, token=None)
        old.exclude(pk__in=Token.objects.values("client")).delete()


def _ends_its_consent(credential: Credential) -> bool:
    # A spent token that comes back has two holders, and nothing says which is the thief.
    if credential.type == SPENT and clock.now() - credential.created_at > RETRY:
        return True
    try:
        tokens.holder(Consent.behind(credential).digest, Door.MCP)
    except tokens.BadToken:
        return True
    return False
