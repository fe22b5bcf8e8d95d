"""Assistants' bearer tokens, and the rate at which they may be used."""

import datetime
import hashlib
import secrets

from django.db import connection

from memory import clock
from memory.errors import Refusal, Throttled
from memory.limits import LIMITS
from memory.models import Door, Token
from memory.permissions import Caller

PREFIX = "crg_"
LAST_USE_PRECISION = datetime.timedelta(minutes=1)


class BadToken(Refusal):
    code = "unauthenticated"


def generate() -> str:
    return PREFIX + secrets.token_hex(24)


def digest(token: str) -> str:
    """A plain hash is enough: tokens are random, so there is nothing to guess."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def bearer(authorization: str) -> str:
    """The token in an Authorization header."""
    scheme, _, secret = authorization.strip().partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise BadToken("Send an assistant's token in the header `Authorization: Bearer TOKEN`.")
    return secret.strip()


def authenticate(secret: str, door: Door) -> Caller:
    tokens = Token.objects.select_related("project", "assistant__actor", "assistant__owner__person")
    token = tokens.filter(digest=digest(secret)).first()
    if token is None:
        raise BadToken("This token is not known.")
    assistant, owner = token.assistant, token.assistant.owner
    if not token.is_live or not assistant.is_active:
        raise BadToken("This token has expired or been revoked.")
    if not owner.is_active or not owner.person.is_active:
        raise BadToken("This token's owner is no longer in the project.")
    now = clock.now()
    if token.last_used_at is None or now - token.last_used_at > LAST_USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return Caller(token.project, assistant.actor, door, owner.role, owner.person, assistant)


def count_request(caller: Caller, *, writing: bool) -> None:
    """Count one of an assistant's requests in the database, which all workers share."""
    if caller.assistant is None:
        return
    minute, second = divmod(int(clock.now().timestamp()), 60)
    with connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO memory_usage AS used (actor_id, minute, reads, writes)
            VALUES (%s, %s, %s, %s)
            ON CONFLICT (actor_id) DO UPDATE SET
                minute = greatest(used.minute, excluded.minute),
                reads = excluded.reads + (used.minute >= excluded.minute)::int * used.reads,
                writes = excluded.writes + (used.minute >= excluded.minute)::int * used.writes
            RETURNING reads, writes
            """,
            [caller.actor.pk, minute, int(not writing), int(writing)],
        )
        reads, writes = cursor.fetchone()
    used, limit, what = (
        (writes, LIMITS.writes_per_minute, "writes")
        if writing
        else (reads, LIMITS.reads_per_minute, "reads")
    )
    if used > limit:
        raise Throttled(
            f"An assistant is limited to {limit:,} {what} a minute.", retry_after=60 - second
        )
