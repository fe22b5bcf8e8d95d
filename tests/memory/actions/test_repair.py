import json

import pytest
from django.urls import reverse

from memory.actions.repair import repair
from memory.errors import Forbidden, Tampered
from memory.ledger.verify import verify
from memory.models import Alert, Entry, Event, Key, Membership, Project, Text, Token
from memory.reads.alerts import standing_alerts
from memory.reads.entries import list_entries
from tests.memory.ledger.tampering import erase_all, event, sql
from tests.support.acts import add, approve, assert_verifies, fresh, retraction, served

BLUE = "Labels are blue."


def test_an_altered_entry_is_served_again_and_the_ledger_says_who_restored_it(project, lead):
    add(lead, BLUE)
    Entry.objects.update(statement="Labels are red.")
    assert served(lead, "labels") == []

    assert repair(lead) == (1, [])

    assert served(lead, "labels") == [BLUE]
    assert not Alert.objects.exists()
    repaired = event(project, "ledger.repaired")
    assert repaired.actor == lead.actor
    assert json.loads(repaired.envelope)["data"] == {"rows": ["entry:1"]}
    assert_verifies(project)


def test_rows_of_every_kind_are_restored_whether_altered_or_deleted(story, lead, member):
    Membership.objects.filter(pk=member.actor.pk).update(role="lead")
    Project.objects.update(policy="independent")
    Token.objects.update(revoked_at=None)
    Key.objects.filter(number__lte=2).update(added_at="2020-01-01T00:00Z")
    sql("UPDATE memory_actor SET name = 'eve' WHERE number = 3")
    sql("UPDATE memory_proposal SET status = 'pending'")
    for table in ("entry", "check", "conflict", "episode", "batch", "assistant", "token"):
        sql(f"DELETE FROM memory_{table}")

    repair(lead)

    assert_verifies(story)
    assert BLUE in served(lead, "labels")


def test_nothing_is_restored_from_a_damaged_ledger(project, lead, member):
    entry = add(member, BLUE)
    approve(lead, retraction(member, entry))
    sql("UPDATE memory_event SET subject = 'entry:99' WHERE type = 'entry.retired'")

    with pytest.raises(Tampered, match="the ledger itself is damaged"):
        repair(lead)
    assert fresh(entry).state == "retracted"


def test_an_erased_text_that_is_put_back_is_named_and_goes_again(project, lead):
    entry = add(lead, BLUE)
    text = Text.objects.latest("pk")
    erase_all(lead, "entry", entry.number)
    text.save()
    assert verify(project).problem == f"Event {text.event.number} was erased, but its text is back."

    repair(lead)

    assert fresh(entry).statement == ""
    assert_verifies(project)


def test_the_alert_of_a_row_that_no_event_created_stays(project, lead, signed_in):
    forged = fresh(add(lead, BLUE))
    forged.pk, forged.number = forged.pk + 1, 2
    Entry.objects.bulk_create([forged])
    list_entries(lead)

    page = signed_in(lead).post(reverse("ledger_repair", args=[project.slug]), follow=True)

    assert "No event created entry 2. Restoring cannot remove such a row" in page.text
    assert [alert.entry for alert in standing_alerts(project)] == [2]


def test_an_intact_project_gains_no_event(lead):
    before = Event.objects.count()

    assert (repair(lead).restored, Event.objects.count()) == (0, before)


def test_only_a_lead_restores(member, auditor):
    for caller in (member, auditor):
        with pytest.raises(Forbidden):
            repair(caller)


@pytest.mark.parametrize("look_again", [standing_alerts, verify])
def test_an_alert_stands_until_the_row_is_right_again(project, lead, look_again):
    add(lead, BLUE)
    Entry.objects.update(statement="Labels are red.")
    verify(project)
    assert [alert.entry for alert in standing_alerts(project)] == [1]

    Entry.objects.update(statement=BLUE)
    look_again(project)

    assert not Alert.objects.exists()
