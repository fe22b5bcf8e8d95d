"""Assistants' bearer tokens, and the rate at which they may be used."""

import datetime
import hashlib
import secrets

from django.db import connection

from memory import clock
from memory.errors import Refusal, Throttled
from memory.limits import LIMITS
from memory.models import Actor, Assistant, Door, Membership, Person, Project, Token
from memory.permissions import Caller, unless_deleted
from memory.sql import columns, fetch, instances

PREFIX = "crg_"
LAST_USE_PRECISION = datetime.timedelta(minutes=1)

_JOINED = (Token, Project, Assistant, Actor, Membership, Person)
_HOLDER = f"""
    SELECT {columns(*_JOINED)} FROM memory_token
    JOIN memory_project ON memory_project.id = memory_token.project_id
    JOIN memory_assistant ON memory_assistant.actor_id = memory_token.assistant_id
    JOIN memory_actor ON memory_actor.id = memory_assistant.actor_id
    JOIN memory_membership ON memory_membership.actor_id = memory_assistant.owner_id
    JOIN memory_person ON memory_person.id = memory_membership.person_id
    WHERE digest = %s
"""

# A request of the minute before may come in late. One from earlier still means that the clock was
# put back, and the count starts again.
_GOES_ON = "(used.minute - excluded.minute BETWEEN 0 AND 1)"
_COUNT = f"""
    INSERT INTO memory_usage AS used (actor_id, minute, reads, writes)
    VALUES (%s, %s, %s, %s)
    ON CONFLICT (actor_id) DO UPDATE SET
        minute = CASE WHEN {_GOES_ON} THEN used.minute ELSE excluded.minute END,
        reads = excluded.reads + {_GOES_ON}::int * used.reads,
        writes = excluded.writes + {_GOES_ON}::int * used.writes
    RETURNING reads, writes
"""
# A count that is lost in a crash does no harm, so its commit need not wait for the disk.
_UNHURRIED = ", set_config('synchronous_commit', 'off', true)"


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
    return holder(digest(secret), door)


def holder(digest: str, door: Door) -> Caller:
    rows = fetch(_HOLDER, [digest], prepared=True)
    if not rows:
        raise BadToken("This token is not known.")
    token, project, assistant, actor, owner, person = instances(_JOINED, rows[0])
    if not token.is_live or not assistant.is_active:
        raise BadToken("This token has expired or been revoked.")
    if not owner.is_active or not person.is_active:
        raise BadToken("This token's owner is no longer in the project.")
    now = clock.now()
    if token.last_used_at is None or abs(now - token.last_used_at) > LAST_USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return Caller(project, actor, door, owner.role, person, assistant)


def count_request(caller: Caller, *, writing: bool) -> None:
    """Count one of an assistant's requests in the database, which all workers share."""
    if caller.assistant is None:
        return
    minute, second = divmod(int(clock.now().timestamp()), 60)
    sql = _COUNT if connection.in_atomic_block else _COUNT + _UNHURRIED
    values = [caller.actor.pk, minute, int(not writing), int(writing)]
    with unless_deleted(caller.project):
        [(reads, writes, *_)] = fetch(sql, values, prepared=True)
    used, limit, what = (
        (writes, LIMITS.writes_per_minute, "writes")
        if writing
        else (reads, LIMITS.reads_per_minute, "reads")
    )
    if used > limit:
        raise Throttled(
            f"An assistant is limited to {limit:,} {what} a minute.", retry_after=60 - second
        )
