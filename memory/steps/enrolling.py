"""Bringing actors and their keys into a ledger."""

from django.db.models import QuerySet

from memory.errors import WrongState
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Actor, ActorType, Membership, Person, Role
from memory.permissions import memberships, reviewers
from memory.text.sameness import same


def add_actor(act: Act, type: ActorType, name: str, person: Person | None) -> int:
    number = act.next_number(Actor)
    act.emit(number, events.ActorAdded(type=type, person=person.pk if person else None, name=name))
    act.renew_key(number)
    return number


def namesakes(act: Act, name: str) -> list[Actor]:
    """Those who have left count too, since history goes on naming them."""
    names = Actor.objects.of(act.project).values_list("pk", "name")
    return list(Actor.objects.filter(pk__in=[pk for pk, held in names if same(held, name)]))


def require_own_name(act: Act, person: Person) -> None:
    """Before a person first joins: history must never take them for an assistant."""
    if any(actor.is_assistant for actor in namesakes(act, person.username)):
        raise WrongState(
            f"An assistant in this project goes by “{person.username}”, so no person can. "
            "They need an account with another username.",
            field="username",
        )


def set_role(act: Act, actor: int, person: Person, role: str, *, active: bool = True) -> None:
    act.emit(actor, events.MemberSet(person=person.pk, role=role, active=active))


def counted_leads(act: Act) -> QuerySet[Membership]:
    """Those who have joined. The operator's word for an invitee is enough."""
    team = memberships() if act.caller.actor.is_system else reviewers(act.project)
    return team.filter(project=act.project, role=Role.LEAD)
