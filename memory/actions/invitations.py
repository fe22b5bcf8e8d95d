"""A lead brings someone in, who may have no account yet, and looks after their invitation."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db import transaction

from memory.actions.members import add_member, give_role, take_out
from memory.actions.people import (
    RESERVED_NAMES,
    create_person,
    end_sign_ins,
    find_person,
    save_person,
)
from memory.errors import Forbidden, NotFound, Stale, WrongState
from memory.gate.invitees import doubt_about, may_renew, places_of, unclaimed
from memory.ledger.append import Act
from memory.models import Invitation, MotionKind, Person
from memory.permissions import Caller, Right, awaited, memberships
from memory.steps.acting import acting
from memory.steps.enrolling import namesakes
from memory.steps.seconding import lapse
from memory.text.cleaning import clean_line

# Leaves room for a domain within a username's 150 characters.
STEM_LENGTH = 64


class Unconfirmed(WrongState):
    """An account has this address, on the word of a lead of another project."""

    def __init__(self, message: str, *, person: Person) -> None:
        super().__init__(message, field="username")
        self.person = person


class Brought(NamedTuple):
    person: Person
    # Whether the account was made just now, so that its link may be shown.
    is_new: bool
    # For another lead to agree.
    waits: bool


def bring_in(
    caller: Caller, name: str, role: str, *, invite: bool = False, trusted: str = ""
) -> Brought:
    """Add someone by username or address. With `invite`, make an account if they have none.

    `trusted` is the username of an account whose unconfirmed address the lead chooses to believe.
    """
    caller.require(Right.OVERSEE)
    name = clean_line(name, "username", required=True)
    # A username that is taken may be someone else's. An address that is taken is theirs.
    if invite and not Person.objects.filter(email__iexact=name).exists():
        return _invite(caller, name, role)
    person = find_person(name, unconfirmed_too=True)
    is_meant = person.username.lower() in (name.lower(), trusted.lower())
    if not is_meant and (doubt := doubt_about(caller.project, person)):
        raise Unconfirmed(doubt, person=person)
    return Brought(person, is_new=False, waits=not add_member(caller, person, role))


def renew_invitation(caller: Caller, pk: int, *, seen: str | None = None) -> Person:
    """Comes before a new link is shown. Earlier ones become void."""
    with _attending_to(caller, pk, seen) as (act, person):
        if not may_renew(act.caller, person):
            raise Forbidden(
                f"A link for {person.username} would open more than you gave them. "
                "Whoever invited them, or a site admin, can make one."
            )
        end_sign_ins(person)
        _note(act, person)
        return person


def cancel_invitation(
    caller: Caller, pk: int, *, seen: str | None = None, seen_role: str | None = None
) -> Person:
    """An account that was made for this project alone is closed, and its name and address freed."""
    with _attending_to(caller, pk, seen) as (act, person):
        if memberships().filter(project=act.project, person=person).exists():
            take_out(act, person, seen=seen_role)
        lapse(act, kind=MotionKind.ROLE, about=pk)
        if unclaimed().filter(pk=pk).exists() and not places_of(person):
            person.email, person.is_active = "", False
            save_person(person, ["email", "is_active"])
            end_sign_ins(person)
            _note(act, person)
        return person


def _invite(caller: Caller, name: str, role: str) -> Brought:
    """A lead's word confirms no address."""
    with acting(caller, Right.OVERSEE) as act:
        username, email = (_username_for(act, name), name.lower()) if "@" in name else (name, "")
        if person := _cancelled(username):
            person.email, person.is_active = email, True
            save_person(person, ["email", "is_active"])
        else:
            person = create_person(username, email=email)
        _note(act, person)
        return Brought(person, is_new=True, waits=not give_role(act, person, role))


@contextmanager
def _attending_to(caller: Caller, pk: int, seen: str | None) -> Iterator[tuple[Act, Person]]:
    """The account is locked first, as it is when its link is used or it is deactivated."""
    with transaction.atomic():
        person = Person.objects.select_for_update(no_key=True).filter(pk=pk).first()
        with acting(caller, Right.OVERSEE) as act:
            if person is None or act.project not in places_of(person):
                raise NotFound("There is no such invitation. It may have been cancelled.")
            if not awaited().filter(pk=pk).exists():
                raise WrongState(f"{person.username} has joined meanwhile. Nothing was changed.")
            latest = Invitation.objects.filter(person=person).first()
            if latest and seen not in (None, latest.stamp):
                raise Stale(
                    f"{latest.by} made a new link for {person.username} after you opened the "
                    "page. Nothing was changed."
                )
            yield act, person


def _note(act: Act, person: Person) -> None:
    latest = {"by": act.caller.person, "at": act.now}
    Invitation.objects.update_or_create(person=person, defaults=latest)


def _cancelled(username: str) -> Person | None:
    closed = unclaimed().filter(is_active=False, email="", invitation__isnull=False)
    return (
        closed.select_for_update(of=["self"], no_key=True).filter(username__iexact=username).first()
    )


def _username_for(act: Act, email: str) -> str:
    """For o'brien@example.com, obrien; if that is taken, obrien.example; and then numbers."""
    local, _, domain = (re.sub(r"[^\w.+-]", "", part) for part in email.lower().rpartition("@"))
    stem = local[:STEM_LENGTH] or "guest"
    longer = f"{stem}.{domain.partition('.')[0][:STEM_LENGTH]}"
    names = itertools.chain([stem, longer], (f"{longer}-{count}" for count in itertools.count(2)))
    return next(name for name in names if _is_free(act, name))


def _is_free(act: Act, username: str) -> bool:
    if username in RESERVED_NAMES or any(each.is_assistant for each in namesakes(act, username)):
        return False
    is_taken = Person.objects.filter(username__iexact=username).exists()
    return not is_taken or _cancelled(username) is not None
