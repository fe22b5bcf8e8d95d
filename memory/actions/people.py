"""Accounts."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from memory.errors import Invalid, NotFound, WrongState
from memory.gate.text import clean_line
from memory.models import Person

RESERVED_NAMES = {"system"}


def create_person(
    username: str, *, email: str = "", password: str | None = None, is_admin: bool = False
) -> Person:
    """With no password, the account cannot be signed in to until one is set."""
    person = Person(
        username=Person.normalize_username(clean_line(username, "username", required=True)),
        email=clean_line(email, "email").lower(),
        is_admin=is_admin,
    )
    if person.username.lower() in RESERVED_NAMES:
        raise Invalid(f"The username “{person.username}” is reserved.", field="username")
    try:
        person.clean_fields(exclude={"password"})
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid(messages[0], field=field) from None
    if password is not None:
        try:
            validate_password(password, person)
        except ValidationError as error:
            raise Invalid(" ".join(error.messages), field="password") from None
    person.set_password(password)
    try:
        with transaction.atomic():
            person.save()
    except IntegrityError as error:
        field = "email" if "one_person_per_email" in str(error) else "username"
        taken = getattr(person, field)
        raise WrongState(
            f"There is already an account with the {field} {taken}.", field=field
        ) from None
    return person


def find_person(name: str) -> Person:
    """By username, or else by email address."""
    name = clean_line(name, "username", required=True)
    people = Person.objects.all()
    person = (
        people.filter(username__iexact=name).first() or people.filter(email__iexact=name).first()
    )
    if person is None:
        raise NotFound(f"There is no account “{name}”.", field="username")
    return person
