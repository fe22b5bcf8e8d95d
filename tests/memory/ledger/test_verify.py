import datetime
import json
import uuid

import pytest
from django.db import DatabaseError, connection, transaction

from memory.actions.record_episode import record_episode
from memory.chain.envelope import Envelope, canonical
from memory.ledger import stored
from memory.ledger.comparison import NOUNS
from memory.ledger.events import TYPES
from memory.ledger.verify import verify
from memory.models import (
    Actor,
    Entry,
    Event,
    Head,
    Membership,
    Project,
    Text,
    Token,
    Verification,
)
from memory.models.numbered import SPAN, row_id
from tests.memory.ledger.tampering import (
    cut_after,
    event,
    past_the_triggers,
    sign_again,
    sql,
    undone,
)
from tests.support.acts import add, assert_verifies, join

# A row's identity is tested apart. The ledger says nothing of a token's hint and last use.
NOT_COMPARED = {"id", "number", "project", "hint", "last_used_at"}


def problem(project):
    return verify(project).problem


def other_than(value):
    match value:
        case bool():
            return not value
        case int():
            return value + 1
        case str():
            return value[:-1] + ("1" if value.endswith("0") else "0")
        case dict():
            return value | {"pinned": True}
        case datetime.date():
            return value + datetime.timedelta(days=1)
        case uuid.UUID():
            return uuid.uuid4()


def other_value(row, field):
    value = getattr(row, field.attname)
    if field.name == "state":
        return "expired"
    if field.name == "since":
        return value - datetime.timedelta(seconds=1)
    if isinstance(value, list):
        return [*value, "9" if field.name in ("tags", "sources") else 9]
    if field.is_relation:
        return (value or 0) + 500
    if value is None:
        dated = "Date" in field.get_internal_type()
        return datetime.datetime(2998, 1, 1, tzinfo=datetime.UTC) if dated else 9
    return other_than(value)


def test_a_project_with_every_type_of_event_verifies(story):
    result = verify(story)

    assert set(Event.objects.values_list("type", flat=True)) == set(TYPES)
    assert (result.problem, result.events) == ("", Event.objects.count())
    assert Verification.objects.get().events == result.events


def test_pages_of_any_size_give_the_same_answer(story, monkeypatch):
    monkeypatch.setattr(stored, "PAGE", 3)
    assert_verifies(story)
    Entry.objects.filter(number=1).update(pinned=False)

    assert problem(story) == "The pinned of entry 1 is not what the ledger says."


def test_long_texts_make_pages_shorter(project, member, monkeypatch):
    monkeypatch.setattr(stored, "PAGE_BYTES", 50_000)
    for _ in range(4):
        record_episode(member, "Log", "word " * 10_000)

    episodes = [sum("episode" in e.link.envelope for e in page) for page in stored.pages(project)]
    assert episodes == [1, 1, 1, 1]


def test_changing_any_field_of_an_envelope_names_the_event(story):
    target = event(story, "entry.admitted")
    fields = json.loads(target.envelope)
    for name in Envelope._fields:
        with undone():
            altered = canonical(fields | {name: other_than(fields[name])})
            sql("UPDATE memory_event SET envelope = %s WHERE id = %s", altered, target.pk)
            assert problem(story).startswith(f"Event {target.number} "), name


def test_changing_any_column_of_an_event_or_of_its_text_names_the_event(story):
    target = event(story, "entry.admitted")
    for row in (target, target.text):
        for field in row._meta.fields:
            if field.name not in NOT_COMPARED and not field.primary_key:
                with undone():
                    with past_the_triggers():
                        change = {field.attname: other_value(row, field)}
                        type(row).objects.filter(pk=row.pk).update(**change)
                    assert problem(story).startswith(f"Event {target.number} "), field


def test_a_signature_in_capitals_is_a_change(story):
    sql("UPDATE memory_event SET signature = upper(signature) WHERE number = 9")

    assert problem(story) == "Event 9 does not match its signature."


def test_changing_any_served_column_names_the_row_and_the_column(story):
    for model in NOUNS:
        row = model.objects.order_by("pk").first()
        name = "the project" if model is Project else f"{model._meta.verbose_name} {row.pk % SPAN}"
        fields = [f for f in model._meta.fields if f.name not in NOT_COMPARED and not f.primary_key]
        assert 0 < len(fields) < 60, "a row has one bit for each column"
        for field in fields:
            change = {field.attname: other_value(row, field)}
            with undone():
                with past_the_triggers():
                    model.objects.filter(pk=row.pk).update(**change)
                assert problem(story) == f"The {field.name} of {name} is not what the ledger says."


def test_a_value_that_python_cannot_hold_is_reported(story):
    sql("UPDATE memory_check SET closed_at = 'infinity' WHERE number = 1")

    assert "check 1 to check 4 holds an impossible value" in problem(story)


def test_a_deleted_row_is_named(story):
    sql("DELETE FROM memory_entry WHERE number = 2")

    assert problem(story) == "The ledger has entry 2, but its row is missing."


def test_deleting_an_event_names_it(story):
    last = Head.objects.get().seq
    for seq in (1, 20, last):
        with undone():
            sql("DELETE FROM memory_event WHERE number = %s", seq)
            assert problem(story).startswith(f"Event {seq} is missing")


def test_swapping_two_events_names_the_first(story):
    sql(
        "UPDATE memory_event e SET (envelope, signature, hash) = (SELECT envelope, signature, hash"
        " FROM memory_event WHERE number = 41 - e.number) WHERE number IN (20, 21)"
    )

    assert problem(story) == "Event 20 is missing or out of place: event 21 stands there."


def splice(project, seq, donor):
    sql(
        "UPDATE memory_event SET envelope = %s, signature = %s, hash = %s WHERE id = %s",
        *(donor.envelope, donor.signature, donor.hash, row_id(project.pk, seq)),
    )


def test_splicing_in_another_ledgers_event_names_it(project, outsider):
    splice(project, 5, Event.objects.find(outsider.project, 5))

    assert problem(project) == "Event 5 belongs to another ledger."


def test_splicing_in_an_event_of_an_abandoned_branch_names_it(project, member):
    with undone():
        join(project, "eve", "lead")
        abandoned = Event.objects.latest("pk")
    join(project, "eve", "auditor")
    splice(project, abandoned.number, abandoned)

    assert problem(project).startswith(f"Event {abandoned.number} does not follow event")


def test_an_event_signed_with_another_actors_key_is_named(project, lead, member):
    add(member, "Labels are blue.")
    seq = Head.objects.get().seq
    sign_again(project, seq, actor=lead.actor.number)

    assert problem(project) == f"Event {seq} is signed with a key that was not valid for it."


def test_a_text_deleted_without_an_erasure_is_named(story):
    for type in ("proposal.refused", "actor.added"):
        with undone():
            target = event(story, type)
            Text.objects.filter(event=target).delete()
            assert problem(story).startswith(f"Event {target.number} has lost its text")


def test_a_cut_off_tail_shows_in_the_rows_that_it_leaves_behind(project, member):
    before = Head.objects.get().seq
    add(member, "Labels are blue.")
    cut_after(project, before)

    assert problem(project) == "No event created entry 1."


def test_a_head_that_was_moved_back_is_noticed(story):
    Head.objects.update(seq=20, hash=Event.objects.get(number=20).hash)

    assert problem(story).endswith("is not the one that the head names.")


def test_a_token_that_no_event_issued_is_named(project, token):
    forged = Token.objects.get()
    forged.pk, forged.number, forged.digest = forged.pk + 1, 2, "0" * 64
    forged.save()

    assert problem(project) == "No event created token 2."


def test_a_membership_moved_between_projects_fails_both(project, member, outsider):
    Membership.objects.filter(pk=member.actor.pk).update(project=outsider.project)

    assert problem(project) == "The project of membership 3 is not what the ledger says."
    assert problem(outsider.project).startswith("No event put membership 3 of another project")


def test_an_entry_moved_between_projects_fails_both(project, member, outsider):
    add(member, "Labels are blue.")
    harbour = outsider.project
    sql("UPDATE memory_entry SET id = %s, project_id = %s", row_id(harbour.pk, 1), harbour.pk)

    assert problem(project) == "The ledger has entry 1, but its row is missing."
    assert problem(harbour) == "No event created entry 1."


def test_a_role_that_no_event_gave_is_named(project, outsider):
    system = Actor.objects.find(project, Actor.SYSTEM_NUMBER)
    Membership.objects.create(actor=system, project=project, person=outsider.person, role="lead")

    assert problem(project) == "No event created membership 1."


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE memory_event SET door = 'api'",
        "DELETE FROM memory_event WHERE number = 6",
        "TRUNCATE memory_event CASCADE",
        "TRUNCATE memory_project CASCADE",
        "UPDATE memory_text SET body = '{}'",
    ],
)
def test_the_database_refuses_to_change_the_ledger(project, statement):
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        with pytest.raises(DatabaseError, match=r"pgtrigger|append-only"), transaction.atomic():
            cursor.execute(statement)

    assert_verifies(project)
