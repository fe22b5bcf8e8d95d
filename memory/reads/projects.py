"""Projects as the site sees them: in use, archived, deleted, and the example."""

from typing import NamedTuple

from memory.errors import NotFound
from memory.gate.invented import is_example
from memory.ledger.vetting import signed_project
from memory.models import DeletedLedger, Door, Person, Project
from memory.permissions import Admin, callers, memberships

_NOT_ARCHIVED = "There is no such archived project."


class Listed(NamedTuple):
    project: Project
    # Empty for a site admin who is not in it.
    role: str
    is_deletable: bool


class Directory(NamedTuple):
    in_use: list[Listed]
    archived: list[Listed]
    deleted: list[DeletedLedger]


def directory(person: Person) -> Directory:
    """Their own projects. A site admin also sees those that they could delete, or that were."""
    roles = dict(memberships().filter(person=person).values_list("project", "role"))
    projects = Project.objects.all() if person.is_admin else Project.objects.filter(pk__in=roles)
    rows = [
        Listed(project, roles.get(project.pk, ""), person.is_admin and is_deletable(project))
        for project in projects.order_by("name", "pk")
    ]
    rows = [row for row in rows if row.role or row.is_deletable]
    deleted = DeletedLedger.objects.select_related("by").order_by("-at")
    return Directory(
        in_use=[row for row in rows if not row.project.is_archived],
        archived=[row for row in rows if row.project.is_archived],
        deleted=list(deleted) if person.is_admin else [],
    )


def deletable(admin: Admin, pk: int) -> Project:
    """Any other project stays as hidden from a site admin as from everyone outside it."""
    admin.require()
    project = Project.objects.filter(pk=pk).first()
    if project is None or not is_deletable(project):
        raise NotFound(_NOT_ARCHIVED)
    return project


def archived(admin: Admin, pk: int) -> Project:
    """By the ledger's word, since this opens the ledger to an admin who is not in the project."""
    project = signed_project(deletable(admin, pk))
    if not project.is_archived:
        raise NotFound(_NOT_ARCHIVED)
    return project


def is_deletable(project: Project) -> bool:
    return project.is_archived or is_example(project)


def needs_ledger(project: Project) -> bool:
    """Whether it must be taken before the project is deleted."""
    return not is_example(project)


def has_example(person: Person) -> bool:
    return any(is_example(caller.project) for caller in callers(person, Door.PAGE))
