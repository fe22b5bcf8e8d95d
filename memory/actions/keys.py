"""Revoking and rotating actors' signing keys. What a key signed while it was valid stays valid."""

from memory.errors import WrongState
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Key, PrivateKey
from memory.permissions import Caller, Right
from memory.steps.acting import acting


def revoke_key(caller: Caller, number: int) -> None:
    """Its actor has no key until their next act, which makes one."""
    with acting(caller, Right.OVERSEE) as act:
        _revoke(act, number)


def rotate_key(caller: Caller, number: int) -> None:
    with acting(caller, Right.OVERSEE) as act:
        act.renew_key(_revoke(act, number), by=act.caller.actor.number)


def _revoke(act: Act, number: int) -> int:
    """Returns the number of the key's actor."""
    key = Key.objects.select_related("actor").find(act.project, number)
    if key.actor is None:
        raise WrongState("The root key is what identifies this ledger. It cannot be replaced.")
    if key.revoked_at:
        raise WrongState(f"Key {number} is already revoked.")
    by = act.caller.actor.number
    act.emit(number, events.KeyRevoked(actor=key.actor.number, public=key.public, by=by))
    PrivateKey.objects.filter(key=key).delete()
    return key.actor.number
