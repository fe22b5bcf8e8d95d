"""Bringing actors and their keys into a ledger."""

from memory.ledger.append import Act
from memory.ledger.keys import Signer
from memory.models import Actor, ActorType, Key, Person


def add_actor(act: Act, type: ActorType, name: str, person: Person | None) -> int:
    number = act.next_number(Actor)
    act.emit("actor.added", number, {"type": type, "person": person and person.pk}, {"name": name})
    add_key(act, number)
    return number


def add_key(act: Act, actor: int) -> None:
    signer, number = Signer.generate(), act.next_number(Key)
    act.emit("key.added", number, {"actor": actor, "public": signer.public})
    signer.store(act.project, number)
    act.sign_with(actor, signer)


def set_role(act: Act, actor: int, person: Person, role: str, *, active: bool = True) -> None:
    act.emit("member.set", actor, {"person": person.pk, "role": role, "active": active})
