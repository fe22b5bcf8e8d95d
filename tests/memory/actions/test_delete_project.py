import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection, connections, transaction

from memory import tokens
from memory.actions.archive import archive_project, unarchive_project
from memory.actions.delete_project import NotTaken, delete_project
from memory.actions.members import set_member
from memory.actions.people import reactivate_person
from memory.actions.projects import change_project, create_project
from memory.actions.record_choice import record_choice
from memory.chain.checkpoints import Foreign
from memory.chain.files import verify_file
from memory.errors import Forbidden, NotFound, Tampered, WrongState
from memory.example import create_example
from memory.ledger.verify import verify
from memory.models import DeletedLedger, Door, Event, Person, Project
from memory.models.belonging import rows_of
from memory.outbox.destinations import add_destination
from memory.permissions import OPERATOR, Admin, Caller
from memory.reads import reading
from memory.reads.exports.ledger import checkpoint, ledger_export
from memory.reads.recall import Question, recall
from memory.reads.receipts import OpenReceipt
from memory.sql import fetch
from tests.support.acts import add, assert_verifies, fresh, served
from tests.support.importing import bring

# What belongs to the site, besides other apps' tables. Every other table must lead to a project.
SITE = {"Person", "Person_groups", "Person_user_permissions", "Invitation", "DeletedLedger"}
# A project has few rows in these, so that a scan for each row is quick enough.
SHORT = {"project", "actor", "person", "membership", "assistant", "batch"}


def contents():
    fetch("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")
    site = {f"memory_{name.lower()}" for name in SITE}
    tables = sorted(set(connection.introspection.table_names()) - site)
    return {table: sorted(fetch(f'SELECT whole::text FROM "{table}" whole')) for table in tables}


def retire(project):
    archive_project(Caller.system(project))
    return "".join(ledger_export(Caller.system(fresh(project))))


def test_every_table_is_a_projects_or_the_sites():
    ours = {m for m in apps.get_models(True) if m.__module__.startswith("memory.")}
    reached = {rows.model for rows in rows_of(1)}
    assert {model.__name__ for model in ours - reached} == SITE
    assert not {model.__name__ for model in reached} & SITE


def test_a_link_to_a_long_table_has_an_index_or_deleting_would_take_hours(db):
    unindexed = fetch(
        """SELECT conname, confrelid::regclass::text FROM pg_constraint
           WHERE contype = 'f' AND NOT EXISTS (
               SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = conkey[1]
               AND coalesce(pg_get_expr(indpred, indrelid) ~ '^\\(\\w+ IS NOT NULL\\)$', true))"""
    )
    assert [name for name, to in unindexed if to.removeprefix("memory_") not in SHORT] == []


def test_nothing_of_it_is_left_and_nothing_else_is_touched(outsider, request):
    add(outsider, "Boats leave at dawn.")
    before = contents()
    project, lead, assistant = map(request.getfixturevalue, ("story", "lead", "assistant"))
    bring(lead, "- Plums are washed.\n")
    add(lead, "Labels are white.", subject="label colour")
    seen = recall(assistant, Question("labels"))
    record_choice(assistant, seen.receipt, seen.entries[0].number, "It is the newer.")
    add_destination(lead, "mail")
    verify(project)
    ledger = retire(project)

    delete_project(Admin(outsider.person), project)

    assert contents() == before
    gone, chain = DeletedLedger.objects.get(), verify_file(io.BytesIO(ledger.encode()))
    assert (gone.seq, gone.hash, gone.by) == (chain.seq, chain.hash, outsider.person)
    assert Person.objects.filter(username="lena", is_active=True).exists()
    assert served(outsider, "boats") == ["Boats leave at dawn."]
    with pytest.raises(DatabaseError, match="Cannot update or delete"), transaction.atomic():
        fetch(f"DELETE FROM {Event._meta.db_table}")
    for late in (lambda: add(lead, "Too late."), lambda: delete_project(OPERATOR, project)):
        with pytest.raises(NotFound):
            late()


def test_it_takes_an_admin_an_archive_and_the_whole_ledger(project, lead):
    def refusal(admin=OPERATOR):
        with pytest.raises((Forbidden, WrongState)) as raised:
            delete_project(admin, project)
        return raised.type

    list(ledger_export(Caller.system(project)))
    Project.objects.update(is_archived=True)
    assert refusal() is WrongState
    with pytest.raises(Tampered):
        unarchive_project(lead)
    Project.objects.update(is_archived=False)

    archive_project(lead)
    list(ledger_export(lead.again()))
    next(ledger_export(Caller.system(fresh(project))))
    assert refusal() is NotTaken

    retire(project)
    assert refusal(Admin(lead.person)) is Forbidden
    unarchive_project(lead)
    archive_project(lead)
    assert refusal() is NotTaken
    assert_verifies(fresh(project))


def test_the_address_is_used_again_and_old_tokens_and_checkpoints_stay_out(lead, token, tmp_path):
    kept = checkpoint(lead)
    (file := tmp_path / "checkpoint.json").write_text(kept.line())
    call_command("project", "archive", "orchard")
    with pytest.raises(CommandError, match="corrigenda export orchard --format ledger"):
        call_command("project", "delete", "orchard")
    call_command("export", "orchard", format="ledger", stdout=io.StringIO())
    call_command("project", "delete", "orchard")

    new = create_project(OPERATOR, "orchard", [lead.person])

    with pytest.raises(tokens.BadToken):
        tokens.authenticate(token, Door.API)
    with pytest.raises(Foreign, match="that the operator deleted"):
        verify(new, kept)
    with pytest.raises(CommandError, match="that the operator deleted"):
        call_command("verify", checkpoint=file)
    assert not new.failed_comparisons.exists()
    assert_verifies(new)


def test_the_example_goes_in_one_step_with_the_accounts_that_are_its_alone(outsider):
    admin, before = Admin(outsider.person), contents()
    delete_project(admin, create_example(admin, outsider.person))
    assert (contents(), list(Person.objects.all())) == (before, [outsider.person])

    example = create_example(admin, outsider.person)
    reactivate_person(admin, ben := Person.objects.get(username="ben.example"))
    set_member(outsider, ben, "member")
    change_project(Caller.system(example), name="Our onboarding")
    change_project(outsider, name=example.name)
    for in_earnest in (example, outsider.project):
        with pytest.raises(WrongState, match="is in use"):
            delete_project(admin, in_earnest)
    retire(example)
    delete_project(admin, example)
    assert set(Person.objects.all()) == {outsider.person, ben}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("owner", "step"), [(tokens, "count_request"), (reading, "Read"), (OpenReceipt, "store")]
)
def test_a_read_that_it_overtakes_finds_no_project(lead, assistant, monkeypatch, owner, step):
    add(lead, "Plums are washed.")
    retire(lead.project)
    real = getattr(owner, step)

    def overtaken(*arguments, **options):
        with ThreadPoolExecutor(1) as elsewhere:
            deleted = elsewhere.submit(delete_project, OPERATOR, lead.project)
            elsewhere.submit(connections.close_all)
        deleted.result()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, step, overtaken)
    with pytest.raises(NotFound, match="no such project"):
        recall(assistant, Question("plums"))
