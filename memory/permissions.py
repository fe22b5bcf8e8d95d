"""Who may act. What the state of the record allows is for each action to say."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import IntegrityError
from django.db.models import Exists, OuterRef, Q, QuerySet

from memory import clock
from memory.errors import Archived, Forbidden, NotFound
from memory.limits import LIMITS
from memory.models import (
    Actor,
    ActorType,
    Assistant,
    Door,
    Membership,
    Person,
    Policy,
    Project,
    Proposal,
    Receipt,
    Role,
)
from memory.models.numbered import row_id
from memory.models.reliance import rely_on
from memory.sql import columns, fetch, instances

NO_SUCH_PROJECT = "There is no such project."
ARCHIVED = "This project is archived, so its record is read-only. A lead can unarchive it."

_MEMBER = f"""
    SELECT role, {columns(Project, Actor)} FROM memory_membership AS member
    JOIN memory_project ON memory_project.id = member.project_id
    JOIN memory_actor ON memory_actor.id = member.actor_id
    JOIN memory_person ON memory_person.id = member.person_id
    WHERE member.person_id = %s AND slug = %s AND member.is_active AND memory_person.is_active
"""


class Right(Enum):
    """Each value finishes the sentence "You may not ..."."""

    READ = "read this project"
    EXPORT = "export the ledger or spreadsheets: that takes a person, not a token"
    WRITE = "add, check or propose here: auditors and their assistants only read"
    AUDIT = "audit: that takes a lead or an auditor"
    OVERSEE = "look after this project's people, keys and ledger: that takes a lead"
    MANAGE = "manage this project: that takes a lead"
    DECIDE = "decide this: that takes a lead, signed in with a browser"


_ROLE_RIGHTS: dict[str, set[Right]] = {
    Role.MEMBER: {Right.READ, Right.EXPORT, Right.WRITE},
    Role.AUDITOR: {Right.READ, Right.EXPORT, Right.AUDIT},
    Role.LEAD: set(Right),
}
# An archived record can still be read, so someone must still say by whom, and keep it intact.
_WHILE_ARCHIVED = {Right.READ, Right.EXPORT, Right.AUDIT, Right.OVERSEE}


@dataclass(frozen=True)
class Caller:
    """Someone inside one project, and the door that they came through."""

    project: Project
    actor: Actor
    door: Door
    # An assistant's are its owner's. The system has a lead's role, and for a person the site
    # admin who set it going, if one did.
    role: str
    person: Person | None = None
    assistant: Assistant | None = None

    @classmethod
    def of(cls, membership: Membership, door: Door) -> "Caller":
        return cls(membership.project, membership.actor, door, membership.role, membership.person)

    @classmethod
    def find(cls, person: Person, slug: str, door: Door) -> "Caller":
        for role, *row in fetch(_MEMBER, [person.pk, slug], prepared=True):
            project, actor = instances([Project, Actor], row)
            rely_on(Membership, [actor.pk])
            return cls(project, actor, door, role, person)
        raise NotFound(NO_SUCH_PROJECT)

    @classmethod
    def system(
        cls, project: Project, door: Door = Door.COMMAND, admin: Person | None = None
    ) -> "Caller":
        """The project itself: it settles due dates, and stands for an operator at the shell."""
        number = Actor.SYSTEM_NUMBER
        actor = Actor(
            id=row_id(project.pk, number),
            project=project,
            number=number,
            type=ActorType.SYSTEM,
            name="system",
        )
        return cls(project, actor, door, Role.LEAD, admin)

    def again(self) -> "Caller":
        """The same caller with the rights and the project settings of this moment."""
        if self.person is None or self.actor.is_system:
            return replace(self, project=Project.objects.get(pk=self.project.pk))
        now = Caller.find(self.person, self.project.slug, self.door)
        if self.assistant is None:
            return now
        assistant = Assistant.objects.filter(pk=self.assistant.pk, is_active=True).first()
        if assistant is None:
            raise Forbidden("This assistant has been revoked.")
        return replace(now, actor=self.actor, assistant=assistant)

    def may(self, right: Right) -> bool:
        return self._holds(right) and (right in _WHILE_ARCHIVED or not self.project.is_archived)

    def _holds(self, right: Right) -> bool:
        if self.assistant and right not in (Right.READ, Right.WRITE):
            return False
        if right is Right.DECIDE and not self.in_browser:
            return False
        return right in _ROLE_RIGHTS[self.role]

    def require(self, right: Right) -> None:
        if not self._holds(right):
            raise Forbidden(f"You may not {right.value}.")
        if not self.may(right):
            raise Archived(ARCHIVED)

    @property
    def rights(self) -> dict[str, bool]:
        """For templates: `caller.rights.decide`."""
        return {right.name.lower(): self.may(right) for right in Right}

    @property
    def in_browser(self) -> bool:
        return self.door == Door.PAGE and self.actor.type == ActorType.PERSON

    @property
    def acts_directly(self) -> bool:
        """Whether a new entry or a declared ending applies at once, without review."""
        return self.assistant is None and self.project.policy == Policy.STANDARD

    @property
    def needs_seconding(self) -> bool:
        """Whether a lead's word takes another lead's. The operator's never does."""
        return self.project.policy == Policy.INDEPENDENT and not self.actor.is_system

    def answers_for(self, actor: Actor) -> bool:
        """Whether this is that actor, or the person who owns it."""
        if actor.pk == self.actor.pk:
            return True
        return self.actor.type == ActorType.PERSON and actor.person_id == self.actor.person_id


@dataclass(frozen=True)
class Admin:
    """Who looks after accounts and creates projects: a site admin, or else the operator."""

    person: Person | None

    def require(self) -> None:
        admins = Person.objects.filter(is_admin=True, is_active=True)
        if self.person and not admins.filter(pk=self.person.pk).exists():
            raise Forbidden("Only a site admin manages accounts, and creates and deletes projects.")

    def inside(self, project: Project) -> Caller:
        """They are no member of it, so the project signs. Its settings log names them."""
        return Caller.system(project, Door.PAGE if self.person else Door.COMMAND, self.person)


OPERATOR = Admin(None)


@contextmanager
def unless_deleted(project: Project) -> Iterator[None]:
    """For what is written without the project's lock, and so may come just after its deletion."""
    try:
        yield
    except IntegrityError:
        if Project.objects.filter(pk=project.pk).exists():
            raise
        raise NotFound(NO_SUCH_PROJECT) from None


def memberships() -> QuerySet[Membership]:
    """Those that count: active ones of active people."""
    return Membership.objects.filter(is_active=True, person__is_active=True).select_related(
        "project", "actor", "person"
    )


def awaited() -> QuerySet[Person]:
    """Invited, and never signed in. Whom the operator gave a password needs no invitation."""
    has_link = Q(password__startswith=UNUSABLE_PASSWORD_PREFIX) | Q(invitation__isnull=False)
    return Person.objects.filter(has_link, last_login=None)


def reviewers(project: Project) -> QuerySet[Membership]:
    """Those who count as a second pair of eyes."""
    return memberships().filter(~Exists(awaited().filter(pk=OuterRef("person"))), project=project)


def callers(person: Person, door: Door) -> list[Caller]:
    """The person in each of their projects that is not archived."""
    mine = memberships().filter(person=person, project__is_archived=False)
    return [Caller.of(membership, door) for membership in mine.order_by("project__name")]


class Deciders:
    """Who may decide whose proposals, under the project's review policy."""

    def __init__(self, project: Project) -> None:
        self.standard = project.policy == Policy.STANDARD
        team = reviewers(project).values_list("pk", "role")
        self._everyone = project.memberships.values_list("pk", flat=True)
        self.leads = {actor for actor, role in team if role == Role.LEAD}
        self.has_members = any(role == Role.MEMBER for _, role in team)

    def objection(self, caller: Caller, proposal: Proposal) -> str | None:
        """Why the caller may not accept or refuse this proposal, if they may not."""
        if caller.project.is_archived:
            return ARCHIVED
        if not caller.in_browser:
            return "Deciding takes a person, signed in with a browser."
        by_only_lead = self.standard and self.leads == {proposal.author_id}
        if proposal.author_id == caller.actor.pk:
            if by_only_lead and not self.has_members:
                return None
            others = (
                "A member"
                if by_only_lead
                else "Another lead"
                if caller.role == Role.LEAD
                else "A lead"
            )
            return f"Nobody decides their own proposal. {others} can."
        if caller.role == Role.LEAD:
            if not self.standard and caller.answers_for(proposal.author):
                return (
                    "Under independent review, another lead decides what your assistant proposes."
                )
            return None
        if caller.role == Role.MEMBER and by_only_lead:
            return None
        return "A lead decides this proposal."

    def require(self, caller: Caller, proposal: Proposal) -> None:
        if objection := self.objection(caller, proposal):
            raise Forbidden(objection)
        if self.leads == {proposal.author_id}:
            # The only lead is an exception, which rests on nobody else being one.
            rely_on(Membership, self._everyone)


def kept_since() -> datetime.datetime:
    return clock.now() - datetime.timedelta(days=LIMITS.receipt_days)


def visible_receipts(caller: Caller) -> QuerySet[Receipt]:
    """Everyone's for leads and auditors; else one's own, and one's assistants'."""
    receipts = Receipt.objects.filter(project=caller.project, at__gte=kept_since())
    if caller.may(Right.AUDIT):
        return receipts
    if caller.assistant:
        return receipts.filter(actor=caller.actor)
    return receipts.filter(actor__person=caller.person)
