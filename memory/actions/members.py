"""Who is in a project, and in which role."""

from memory.actions.assistants import deactivate_assistant
from memory.errors import Invalid, Stale, WrongState
from memory.ledger.append import Act
from memory.models import ActorType, Membership, MotionKind, Person, Policy, Role
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.enrolling import add_actor, counted_leads, require_own_name, set_role
from memory.steps.handing_over import end_unfit_assignments
from memory.steps.seconding import lapse, move

_RANKS = (Role.AUDITOR, Role.MEMBER, Role.LEAD)


def set_member(caller: Caller, person: Person, role: str) -> bool:
    """Add a person to the project, or change their role. False if that waits for another lead."""
    with acting(caller, Right.OVERSEE) as act:
        return give_role(act, person, role)


def add_member(caller: Caller, person: Person, role: str) -> bool:
    """The same, but it never lowers a role: whoever adds someone may not know that they are in."""
    with acting(caller, Right.OVERSEE) as act:
        _require_role(role)
        known = _membership(act, person)
        if known and known.is_active and _RANKS.index(known.role) > _RANKS.index(role):
            raise WrongState(
                f"{person.username} is already in the project, as {known.role}, and stays so. "
                "To lower a role, change it beside their name.",
                field="username",
            )
        return give_role(act, person, role)


def change_role(caller: Caller, person: Person, role: str, *, seen: str | None = None) -> bool:
    """Only for someone who is still in the project, and in the role that was `seen`."""
    with acting(caller, Right.OVERSEE) as act:
        if (known := _present(act, person)).role != role:
            _require_unchanged(known, seen)
        return give_role(act, person, role)


def give_role(act: Act, person: Person, role: str) -> bool:
    _require_role(role)
    if not Person.objects.filter(pk=person.pk, is_active=True).exists():
        raise WrongState(f"{person.username}'s account is deactivated.", field="username")
    known = _membership(act, person)
    held = known.role if known and known.is_active else None
    if held == role:
        return True
    if known:
        _require_other_leads(act, known)
    else:
        require_own_name(act, person)
    # A lead who could bring in a second account alone could be both author and reviewer.
    gains = _RANKS.index(role) > _RANKS.index(held or Role.AUDITOR)
    if gains and act.caller.needs_seconding:
        act.caller.require(Right.MANAGE)  # In an archived project, nobody could second it.
        seconded = move(act, MotionKind.ROLE, about=person.pk, choice=role)
        if not seconded:
            return False
    actor = (
        known.actor.number if known else add_actor(act, ActorType.PERSON, person.username, person)
    )
    set_role(act, actor, person, role)
    _settle(act, person, known)
    return True


def remove_member(caller: Caller, person: Person, *, seen: str | None = None) -> None:
    with acting(caller, Right.OVERSEE) as act:
        take_out(act, person, seen=seen)


def take_out(act: Act, person: Person, *, seen: str | None = None) -> None:
    """History keeps their name. Their assistants are revoked, and stay so if they come back."""
    known = _present(act, person)
    _require_unchanged(known, seen)
    _require_other_leads(act, known)
    for assistant in known.assistants.filter(is_active=True).order_by("pk"):
        deactivate_assistant(act, assistant)
    set_role(act, known.actor.number, person, known.role, active=False)
    _settle(act, person, known)


def _settle(act: Act, person: Person, before: Membership | None) -> None:
    """What follows from a change of their role."""
    end_unfit_assignments(act)
    # Motions about their role lapse, and so do their own: only a lead's can be seconded.
    lapse(act, kind=MotionKind.ROLE, about=person.pk)
    if before and before.role == Role.LEAD:
        lapse(act, author_id=before.pk)


def _membership(act: Act, person: Person) -> Membership | None:
    return (
        Membership.objects.select_related("actor")
        .filter(project=act.project, person=person)
        .first()
    )


def _present(act: Act, person: Person) -> Membership:
    known = _membership(act, person)
    if known is None or not known.is_active:
        raise WrongState(f"{person.username} is not in this project.")
    return known


def _require_role(role: str) -> None:
    if role not in Role.values:
        raise Invalid(f"The role must be one of {', '.join(Role.values)}.", field="role")


def _require_unchanged(known: Membership, seen: str | None) -> None:
    if seen not in (None, known.role):
        raise Stale(
            f"{known.actor}'s role became {known.role} after you opened the page. "
            "Nothing was changed."
        )


def _require_other_leads(act: Act, leaving: Membership) -> None:
    if leaving.role != Role.LEAD or not leaving.is_active:
        return
    if act.project.is_archived and act.caller.actor.is_system:
        return  # A forgotten project must not keep the account of someone who has left open.
    others = len(counted_leads(act).exclude(pk=leaving.pk))
    if others == 0:
        raise WrongState(
            f"{leaving.actor} is the only lead. Make someone who has joined a lead first."
        )
    if others == 1 and act.project.policy == Policy.INDEPENDENT:
        raise WrongState(
            "Independent review needs two leads who have joined. "
            "Add one, or change the policy first."
        )
