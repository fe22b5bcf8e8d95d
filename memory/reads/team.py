"""Who is in a project, and who has been invited to it and has not come yet."""

import datetime
from typing import NamedTuple

from django.conf import settings
from django.db.models.functions import Lower

from memory import clock
from memory.gate.invitees import may_renew
from memory.models import Invitation, Membership, MotionKind, Person
from memory.permissions import Caller, Right, awaited, memberships, reviewers
from memory.steps.seconding import open_motions


class Invitee(NamedTuple):
    person: Person
    role: str
    # None while their role waits for another lead.
    membership: Membership | None
    # None where a site admin made the account, or 0.1.0 did.
    invitation: Invitation | None
    may_renew: bool

    @property
    def has_expired(self) -> bool:
        """The link, unless they have used it."""
        if self.invitation is None or self.person.has_usable_password():
            return False
        lasts = datetime.timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
        return self.invitation.at + lasts < clock.now()


class Team(NamedTuple):
    members: list[Membership]
    invitees: list[Invitee]


def team(caller: Caller) -> Team:
    project = caller.project
    absent = {
        membership.person_id: membership
        for membership in memberships().filter(project=project, person__in=awaited())
    }
    roles = dict(open_motions(project).filter(kind=MotionKind.ROLE).values_list("about", "choice"))
    roles |= {pk: membership.role for pk, membership in absent.items()}
    invitations = Invitation.objects.select_related("by").in_bulk(roles)
    invitees = [
        Invitee(
            person,
            roles[person.pk],
            absent.get(person.pk),
            invitations.get(person.pk),
            caller.may(Right.OVERSEE) and may_renew(caller, person),
        )
        for person in awaited().filter(pk__in=roles, is_active=True).order_by(Lower("username"))
    ]
    return Team(list(reviewers(project).order_by(Lower("actor__name"))), invitees)
