"""Deleting a project: the one act that takes events out of the database."""

import logging
from functools import partial

import pgtrigger
from django.db import connection, transaction

from memory import clock, consents, search
from memory.errors import WrongState
from memory.gate.invented import invented_people, is_example
from memory.ledger.locking import take_head
from memory.ledger.vetting import signed_project
from memory.models import Actor, DeletedLedger, Head, Person, Project
from memory.models.belonging import rows_of
from memory.permissions import Admin

logger = logging.getLogger(__name__)


class NotTaken(WrongState):
    """The ledger has not been exported up to its last event."""


def delete_project(admin: Admin, project: Project) -> None:
    """It must be archived, and its ledger taken. The example need be neither."""
    admin.require()
    with transaction.atomic():
        head = take_head(admin.inside(project))
        # Readers take no turn at the head. This keeps them from storing a receipt meanwhile.
        Project.objects.select_for_update().get(pk=project.pk)
        project = signed_project(project)
        if not is_example(project):
            _require_taken(project, head)
        invented = list(invented_people(project).values_list("pk", flat=True))
        consents.forget(project)
        _delete_rows(project)
        elsewhere = Actor.objects.filter(person__in=invented).values("person")
        Person.objects.filter(pk__in=invented).exclude(pk__in=elsewhere).delete()
        DeletedLedger.objects.create(
            ledger=project.ledger,
            slug=project.slug,
            seq=head.seq,
            hash=head.hash,
            at=clock.now(),
            by=admin.person,
        )
        transaction.on_commit(partial(search.drop_indexes, project.pk), robust=True)
    if admin.person:
        logger.warning("Site admin %s: delete-project %s", admin.person.username, project.slug)


def _require_taken(project: Project, head: Head) -> None:
    if not project.is_archived:
        raise WrongState(f"{project} is in use. Only an archived project can be deleted.")
    if head.taken != head.seq:
        grown = "It has grown since it was last taken. " if head.taken else ""
        raise NotTaken(f"Take the whole ledger first. {grown}Nothing was deleted.")


def _delete_rows(project: Project) -> None:
    # The triggers are passed only by these statements. For everyone else they stay in force.
    with pgtrigger.ignore(), transaction.atomic():
        for rows in rows_of(project.pk):
            # `delete` would load every row, and then refuse because they protect one another.
            rows._raw_delete(connection.alias)
