"""Accounts. They belong to the site, so these acts are a site admin's or the operator's."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F, Q

from memory.actions.members import remove_member
from memory.errors import Invalid, NotFound, WrongState
from memory.models import Door, Person, Project
from memory.permissions import Caller, memberships
from memory.text.cleaning import clean_line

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
    _save(person)
    return person


def find_person(name: str) -> Person:
    """By username, or else by confirmed email address: anyone can claim an unconfirmed one."""
    name = clean_line(name, "username", required=True)
    by_email = Person.objects.filter(email__iexact=name, email_confirmed=True)
    person = Person.objects.filter(username__iexact=name).first() or by_email.first()
    if person is None:
        what = "with the confirmed address " if "@" in name else ""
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
    _save(person, ["email", "email_confirmed"])


def set_admin(person: Person, is_admin: bool) -> None:
    with _administering(person):
        if not is_admin:
            _require_another_admin(person)
        person.is_admin = is_admin
        person.save(update_fields=["is_admin"])


def end_sign_ins(person: Person) -> None:
    """In every browser. Their password links become void too."""
    Person.objects.filter(pk=person.pk).update(sign_in_epoch=F("sign_in_epoch") + 1)
    person.refresh_from_db(fields=["sign_in_epoch"])


def deactivate_person(person: Person, door: Door) -> None:
    """They leave all of their projects, which revokes their assistants, or else nothing happens."""
    with _administering(person):
        if not person.is_active:
            raise WrongState(f"{person.username}'s account is already deactivated.")
        _require_another_admin(person)
        for membership in memberships().filter(person=person).order_by("project_id"):
            _leave(membership.project, person, door)
        person.is_active = False
        person.save(update_fields=["is_active"])
        end_sign_ins(person)


def reactivate_person(person: Person) -> None:
    """They can sign in again. Only a project's leads can let them back in to it."""
    with _administering(person):
        if person.is_active:
            raise WrongState(f"{person.username}'s account is already active.")
        person.is_active = True
        person.save(update_fields=["is_active"])


@contextmanager
def _administering(person: Person) -> Iterator[None]:
    """Locks the admins too, so that two of them cannot remove each other at the same moment."""
    with transaction.atomic():
        involved = Person.objects.filter(Q(is_admin=True) | Q(pk=person.pk)).order_by("pk")
        list(involved.select_for_update(no_key=True))
        person.refresh_from_db()
        yield


def _require_another_admin(person: Person) -> None:
    admins = Person.objects.filter(is_admin=True, is_active=True)
    if list(admins) == [person]:
        raise WrongState(f"{person.username} is the only site admin. Make someone else one first.")


def _leave(project: Project, person: Person, door: Door) -> None:
    try:
        remove_member(Caller.system(project, door), person)
    except WrongState as refusal:
        # The operator may learn which project it is. A site admin may be an outsider to it.
        if door == Door.COMMAND:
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


def _save(person: Person, fields: list[str] | None = None) -> None:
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
