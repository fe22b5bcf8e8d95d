"""Who is in a project, and in which role."""

from memory.actions.assistants import deactivate_assistant
from memory.errors import Invalid, WrongState
from memory.ledger.append import Act
from memory.models import ActorType, Membership, Person, Policy, Role
from memory.permissions import Caller, Right, memberships
from memory.steps.acting import acting
from memory.steps.enrolling import add_actor, set_role


def set_member(caller: Caller, person: Person, role: str) -> None:
    """Add a person to the project, or change their role."""
    if role not in Role.values:
        raise Invalid(f"The role must be one of {', '.join(Role.values)}.", field="role")
    with acting(caller, Right.MANAGE) as act:
        if not Person.objects.filter(pk=person.pk, is_active=True).exists():
            raise WrongState(f"{person.username}'s account is deactivated.", field="username")
        known = _membership(act, person)
        if known and known.is_active and known.role == role:
            return
        if known:
            _require_other_leads(act, known)
        actor = (
            known.actor.number
            if known
            else add_actor(act, ActorType.PERSON, person.username, person)
        )
        set_role(act, actor, person, role)


def remove_member(caller: Caller, person: Person) -> None:
    """History keeps their name. Their assistants are revoked, and stay so if they come back."""
    with acting(caller, Right.MANAGE) as act:
        known = _membership(act, person)
        if known is None or not known.is_active:
            raise WrongState(f"{person.username} is not in this project.")
        _require_other_leads(act, known)
        for assistant in known.assistants.filter(is_active=True).order_by("pk"):
            deactivate_assistant(act, assistant)
        set_role(act, known.actor.number, person, known.role, active=False)


def _membership(act: Act, person: Person) -> Membership | None:
    return (
        Membership.objects.select_related("actor")
        .filter(project=act.project, person=person)
        .first()
    )


def _require_other_leads(act: Act, leaving: Membership) -> None:
    if leaving.role != Role.LEAD or not leaving.is_active:
        return
    others = (
        memberships().filter(project=act.project, role=Role.LEAD).exclude(pk=leaving.pk).count()
    )
    if others == 0:
        raise WrongState(f"{leaving.actor} is the only lead. Make someone else a lead first.")
    if others == 1 and act.project.policy == Policy.INDEPENDENT:
        raise WrongState("Independent review needs two leads. Add one, or change the policy first.")
