"""What a lead may do about an account that another lead could hold.

Whoever is given an account's password link can take the account, with every project that it is in.
"""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db.models import Q, QuerySet

from memory.models import Invitation, Motion, MotionKind, Person, Policy, Project, Role
from memory.permissions import Caller, memberships


def unclaimed() -> QuerySet[Person]:
    """Accounts that a lead made, which nobody has used and no admin has vouched for."""
    return Person.objects.filter(
        last_login=None,
        password__startswith=UNUSABLE_PASSWORD_PREFIX,
        email_confirmed=False,
        is_admin=False,
    )


def places_of(person: Person) -> list[Project]:
    """The projects that they are in, or will be once a second lead agrees."""
    asked = Motion.objects.filter(is_open=True, kind=MotionKind.ROLE, about=person.pk)
    joined = memberships().filter(person=person)
    either = Q(pk__in=joined.values("project")) | Q(pk__in=asked.values("project"))
    return list(Project.objects.filter(either))


def may_renew(caller: Caller, person: Person) -> bool:
    """Whoever had the last link may, and whoever could alone have given all that it opens."""
    if not unclaimed().filter(pk=person.pk).exists():
        return False
    if Invitation.objects.filter(person=person, by=caller.person).exists():
        return True
    led = memberships().filter(
        person=caller.person, role=Role.LEAD, project__policy=Policy.STANDARD
    )
    return set(places_of(person)) <= {membership.project for membership in led}


def doubt_about(project: Project, person: Person) -> str | None:
    """Why their address may not be theirs, unless it is confirmed or a lead here gave it."""
    if person.email_confirmed:
        return None
    invitation = Invitation.objects.filter(person=person).select_related("by").first()
    inviter = invitation.by if invitation else None
    if memberships().filter(project=project, role=Role.LEAD, person=inviter).exists():
        return None
    return (
        f"Nobody has confirmed {person.email}. {inviter or 'A lead'} gave it when inviting "
        f"{person.username}, and chose who got that account."
    )
