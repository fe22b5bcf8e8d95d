"""Bringing actors and their keys into a ledger."""

from django.db.models import QuerySet

from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Actor, ActorType, Membership, Person, Role
from memory.permissions import memberships, reviewers


def add_actor(act: Act, type: ActorType, name: str, person: Person | None) -> int:
    number = act.next_number(Actor)
    act.emit(number, events.ActorAdded(type=type, person=person.pk if person else None, name=name))
    act.renew_key(number)
    return number


def set_role(act: Act, actor: int, person: Person, role: str, *, active: bool = True) -> None:
    act.emit(actor, events.MemberSet(person=person.pk, role=role, active=active))


def counted_leads(act: Act) -> QuerySet[Membership]:
    """Those who have joined. The operator's word for an invitee is enough."""
    team = memberships() if act.caller.actor.is_system else reviewers(act.project)
    return team.filter(project=act.project, role=Role.LEAD)
