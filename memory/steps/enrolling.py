"""Bringing actors and their keys into a ledger."""

from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Actor, ActorType, Person


def add_actor(act: Act, type: ActorType, name: str, person: Person | None) -> int:
    number = act.next_number(Actor)
    act.emit(number, events.ActorAdded(type=type, person=person.pk if person else None, name=name))
    act.renew_key(number)
    return number


def set_role(act: Act, actor: int, person: Person, role: str, *, active: bool = True) -> None:
    act.emit(actor, events.MemberSet(person=person.pk, role=role, active=active))
