"""Accounts. They belong to the site, so an act on someone else's takes an `Admin`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allauth.mfa.models import Authenticator
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F, Q

from memory.actions.members import remove_member
from memory.errors import Invalid, NotFound, Stale, WrongState
from memory.gate.edits import Values, edited
from memory.models import Person, Project
from memory.permissions import Admin, memberships
from memory.sql import fetch
from memory.text.cleaning import clean_line

logger = logging.getLogger(__name__)

RESERVED_NAMES = {"system"}


def create_person(
    username: str,
    *,
    email: str = "",
    email_confirmed: bool = False,
    password: str | None = None,
    is_admin: bool = False,
) -> Person:
    """With no password, the account cannot be signed in to until one is set."""
    person = Person(
        username=Person.normalize_username(clean_line(username, "username", required=True)),
        email=clean_line(email, "email").lower(),
        email_confirmed=email_confirmed,
        is_admin=is_admin,
    )
    if person.username.lower() in RESERVED_NAMES:
        raise Invalid(f"The username “{person.username}” is reserved.", field="username")
    if password is not None:
        _require_good_password(person, password)
    person.set_password(password)
    save_person(person)
    return person


def create_first_admin(username: str, email: str, password: str) -> Person | None:
    """Call inside a transaction. None once anyone has an account."""
    fetch("LOCK TABLE memory_person IN SHARE ROW EXCLUSIVE MODE")
    if Person.objects.exists():
        return None
    return create_person(
        username, email=email, email_confirmed=True, password=password, is_admin=True
    )


def invite(admin: Admin, username: str, **details: Any) -> Person:
    """Takes what `create_person` does. An address from an admin counts as confirmed."""
    admin.require()
    person = create_person(username, email_confirmed=True, **details)
    _log(admin, "invite-admin" if person.is_admin else "invite", person)
    return person


def find_person(name: str, *, unconfirmed_too: bool = False) -> Person:
    """By username, or else by email address. Any lead can give an account an unconfirmed one."""
    name = clean_line(name, "username", required=True)
    by_email = Person.objects.filter(email__iexact=name)
    if not unconfirmed_too:
        by_email = by_email.filter(email_confirmed=True)
    person = Person.objects.filter(username__iexact=name).first() or by_email.first()
    if person is None:
        address = "with the address " if unconfirmed_too else "with the confirmed address "
        what = address if "@" in name else ""
        raise NotFound(f"There is no account {what}“{name}”.", field="username")
    return person


def set_password(person: Person, password: str) -> None:
    """This also ends their sign-ins and voids their password links."""
    _require_good_password(person, password)
    person.set_password(password)
    person.save(update_fields=["password"])


def set_email(person: Person, email: str) -> None:
    """For an address that is known to be theirs: whoever holds it can get into the account."""
    person.email, person.email_confirmed = clean_line(email, "email").lower(), True
    save_person(person, ["email", "email_confirmed"])


def change_email(admin: Admin, person: Person, email: str, *, seen: Values | None = None) -> None:
    with _administering(admin, "set-email", person):
        if edited({"email": person.email}, {"email": email}, seen):
            set_email(person, email)


def grant_password_link(admin: Admin, person: Person) -> None:
    """Comes before a link is shown to an admin, who could take the account over with it."""
    with _administering(admin, "password-link", person):
        if not person.is_active:
            raise WrongState(f"{person.username}'s account is deactivated. Reactivate it first.")


def reset_totp(admin: Admin, person: Person, *, seen: int | None = None) -> None:
    """For a lost phone, which may itself be signed in. `seen` is that authenticator's id."""
    with _administering(admin, "reset-totp", person):
        theirs = Authenticator.objects.filter(user=person)
        if seen and theirs.filter(type=Authenticator.Type.TOTP).exclude(pk=seen).exists():
            raise Stale(
                f"{person.username} set up another device after you opened the page. "
                "Nothing was changed."
            )
        theirs.delete()
        end_sign_ins(person)


def set_admin(admin: Admin, person: Person, is_admin: bool) -> None:
    with _administering(admin, "make-admin" if is_admin else "remove-admin", person):
        if not is_admin:
            _require_another_admin(person)
        person.is_admin = is_admin
        person.save(update_fields=["is_admin"])


def end_sign_ins(person: Person) -> None:
    """In every browser. Their password links become void too."""
    Person.objects.filter(pk=person.pk).update(sign_in_epoch=F("sign_in_epoch") + 1)
    person.refresh_from_db(fields=["sign_in_epoch"])


def deactivate_person(admin: Admin, person: Person) -> None:
    """They leave all of their projects, which revokes their assistants, or else nothing happens."""
    with _administering(admin, "deactivate", person):
        if not person.is_active:
            raise WrongState(f"{person.username}'s account is already deactivated.")
        _require_another_admin(person)
        for membership in memberships().filter(person=person).order_by("project_id"):
            _leave(admin, membership.project, person)
        person.is_active = False
        person.save(update_fields=["is_active"])
        end_sign_ins(person)


def reactivate_person(admin: Admin, person: Person) -> None:
    """They can sign in again. Only a project's leads can let them back in to it."""
    with _administering(admin, "reactivate", person):
        if person.is_active:
            raise WrongState(f"{person.username}'s account is already active.")
        person.is_active = True
        person.save(update_fields=["is_active"])


@contextmanager
def _administering(admin: Admin, action: str, person: Person) -> Iterator[None]:
    """Locks the admins too, so that two of them cannot remove each other at the same moment."""
    with transaction.atomic():
        involved = Person.objects.filter(Q(is_admin=True) | Q(pk=person.pk)).order_by("pk")
        list(involved.select_for_update(no_key=True))
        admin.require()
        person.refresh_from_db()
        yield
    _log(admin, action, person)


def _log(admin: Admin, action: str, person: Person) -> None:
    """Accounts have no ledger, and some of these acts could be used to take one over."""
    if admin.person:
        logger.warning("Site admin %s: %s %s", admin.person.username, action, person.username)


def _require_another_admin(person: Person) -> None:
    admins = Person.objects.filter(is_admin=True, is_active=True)
    if list(admins) == [person]:
        raise WrongState(f"{person.username} is the only site admin. Make someone else one first.")


def _leave(admin: Admin, project: Project, person: Person) -> None:
    try:
        remove_member(admin.inside(project), person)
    except WrongState as refusal:
        # The operator may learn which project it is. A site admin may be an outsider to it.
        if admin.person is None:
            raise WrongState(f"In {project.slug}: {refusal.message}") from None
        raise WrongState(
            f"{person.username} is a project's only lead, or one of the two that independent "
            "review needs. They, or the operator, must make someone else a lead first."
        ) from None


def _require_good_password(person: Person, password: str) -> None:
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), field="password") from None


def save_person(person: Person, fields: list[str] | None = None) -> None:
    try:
        person.clean_fields(exclude={"password", "digest_bookmark"})
        with transaction.atomic():
            person.save(update_fields=fields)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid(messages[0], field=field) from None
    except IntegrityError as error:
        field = "email" if "one_person_per_email" in str(error) else "username"
        taken = getattr(person, field)
        raise WrongState(
            f"There is already an account with the {field} {taken}.", field=field
        ) from None
