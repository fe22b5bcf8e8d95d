"""Accounts, and what two-step sign-in asks of them."""

from allauth.mfa.models import Authenticator
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower

from memory.models import Person, Project, Role
from memory.permissions import Admin, memberships
from memory.text.cleaning import clean_line


def accounts(admin: Admin, q: str = "") -> QuerySet[Person]:
    admin.require()
    q = clean_line(q, "search")
    return (
        Person.objects.filter(Q(username__icontains=q) | Q(email__icontains=q))
        .annotate(has_totp=Exists(Authenticator.objects.filter(user=OuterRef("pk"))))
        .order_by("-is_active", Lower("username"))
    )


def totp_id(person: Person) -> int | None:
    devices = Authenticator.objects.filter(user=person, type=Authenticator.Type.TOTP)
    return next(iter(devices.values_list("pk", flat=True)), None)


def has_totp(person: Person) -> bool:
    return totp_id(person) is not None


def projects_requiring_totp(person: Person) -> list[Project]:
    led = memberships().filter(person=person, role=Role.LEAD, project__require_totp=True)
    return [membership.project for membership in led.order_by("project__name")]


def must_set_up_totp(person: Person, slug: str | None) -> bool:
    """Before they may see that project, or with no slug, all of theirs together."""
    strict = projects_requiring_totp(person)
    shown = (project.slug == slug if slug else not project.is_archived for project in strict)
    return any(shown) and not has_totp(person)
