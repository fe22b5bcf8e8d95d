"""Which project is the example, and which accounts are its cast."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db.models import QuerySet

from memory.models import Actor, Person, Project

EXAMPLE_NAME = "Example: Onboarding"
_FOUNDER = Actor.SYSTEM_NUMBER + 1


def is_example(project: Project) -> bool:
    """By who founded it, as 0.1.0 left no other mark. One that was renamed has been adopted."""
    if project.name != EXAMPLE_NAME:
        return False
    founder = Actor.objects.numbered(project, [_FOUNDER]).values("person")
    return invented_people(project).filter(pk__in=founder).exists()


def invented_people(project: Project) -> QuerySet[Person]:
    """The example's cast, unless someone has since made one of the accounts their own."""
    return Person.objects.filter(
        pk__in=Actor.objects.of(project).values("person"),
        username__regex=r"^(lena|mira|ben)\.example(-\d+)?$",
        password__startswith=UNUSABLE_PASSWORD_PREFIX,
        email="",
        email_confirmed=False,
        last_login=None,
        invitation=None,
    )
