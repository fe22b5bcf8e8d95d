"""What a destination is told. How it gets there is in tests/review/outbox."""

import datetime

import pytest

from memory import clock
from memory.actions.accept import accept_together
from memory.actions.archive import archive_project
from memory.actions.assign import assign
from memory.actions.comment import comment
from memory.actions.expiry import let_lapse
from memory.actions.record_check import record_check
from memory.actions.refuse import refuse
from memory.actions.sync_source import sync_source
from memory.gate.assessment import assess_rules
from memory.ledger.verify import verify
from memory.models import Occasion, Outbox
from memory.models.content import Ending
from memory.outbox import leases
from memory.outbox.destinations import add_destination, change_destination, skip_backlog
from memory.syncing import sending
from tests.memory.ledger.tampering import erase_all, event, fail_a_comparison, sql, undone
from tests.support.acts import add, approve, correct, pending, served
from tests.support.importing import bring
from tests.support.syncing import deliveries, rules, syncer

ACTS = [Occasion.WAITING, Occasion.ASSIGNED, Occasion.DECIDED, Occasion.INTEGRITY]


@pytest.fixture
def hook(lead, receiver):
    return add_destination(lead, "webhook", address=receiver.url, occasions=ACTS)


def taken(destination):
    lease, messages = leases.Lease.take(destination.pk), []
    while message := lease.next_message():
        messages.append(message)
        lease.delivered()
    lease.release()
    return messages


def told(destination):
    return [[(n.text, *n.place) for n in message.notices] for message in taken(destination)]


def test_each_act_is_one_message_in_order_and_a_rolled_back_one_none(hook, lead, member, assistant):
    old = add(member, "Plums are picked after 24 days.")
    add(member, "Plums are packed next.", premises=[old.number])
    record_check(assistant, old.number, "matches")
    record_check(assistant, old.number, "differs", says="days = 90")
    with undone():
        correct(assistant, old, "Plums are never picked.")
    wrong = correct(assistant, old, "Plums are picked after 9 days.")
    refuse(lead, [wrong.number], note="Plums need longer.")
    approve(lead, correct(member, old, "Plums are picked after 90 days."))

    messages = told(hook)

    assert [[(text.split(",")[0], what) for text, what, _ in lines] for lines in messages] == [
        [("scheduler-bot found that the source of entry 1 differs (check 2).", "divergence")],
        [("scheduler-bot filed proposal 1", "proposal")],
        [("lena refused proposal 1.", "proposal")],
        [("mira filed proposal 2", "proposal")],
        [("lena accepted proposal 2.", "proposal"), ("lena suspended entry 2", "cause")],
    ]
    assert "Plums" not in str(messages)
    assert (told(hook), leases.due()) == ([], [])


def test_an_assignment_a_question_and_its_answer_lead_to_the_item(hook, lead, member):
    number = correct(member, add(member, "Plums are washed."), "Plums are rinsed.").number
    assign(lead, "proposal", number, lead.actor.number)
    comment(lead, "proposal", number, "In what?", asks=True)
    comment(member, "proposal", number, "In rainwater.")
    _, *lines = [notice for message in taken(hook) for notice in message.notices]
    assert lines[0].text == "lena assigned proposal 1 to lena."
    assert [notice.occasion for notice in lines] == ["assigned", "assigned", "waiting"]
    assert {notice.place for notice in lines} == {("proposal", number)}


def test_an_import_its_acceptance_and_an_adoption_are_one_message_each(hook, lead, member):
    fruit = ("Plums are washed.", "Pears ripen indoors.", "Figs travel by air.")
    bring(member, rules(*fruit), dry_run=True)
    bring(member, rules(*fruit))
    seen = {p.number: assess_rules(lead.project, p).digest for p in pending(lead.project)}
    accept_together(lead, seen)
    bring(lead, rules("Indent with tabs.", "Install with npm."), "CLAUDE.md", adopt=True)
    assert told(hook) == [
        [("mira filed 3 proposals.", "batch", 1)],
        [("lena accepted 3 proposals.", "batch", 1)],
        [("lena adopted 2 entries.", "batch", 2)],
    ]


def test_a_sync_in_several_deliveries_is_one_message(hook, lead, checkout, monkeypatch):
    monkeypatch.setattr(sending, "LANDINGS_AT_ONCE", 1)
    said = ["Indent with tabs.", "Install with npm.", "Run the linter before a push."]
    for count in (1, 2, 3):
        checkout.commit({"AGENTS.md": rules(*said[:count])})
    *early, last = deliveries(git := syncer(lead), checkout)
    for delivery in early:
        sync_source(git, delivery)
        assert told(hook) == []
    sync_source(git, last)
    [[(text, *_)]] = told(hook)
    assert text == "git accepted 3 proposals, as reviewed in git."


def test_a_statement_is_quoted_on_request_and_never_once_erased(hook, lead, member):
    change_destination(lead, hook.pk, name="", occasions=[Occasion.WAITING], quotes=True)
    old = add(member, "Ring the grower.")
    proposal = correct(member, old, "Ring Ada\non 555 0100.")
    lease = leases.Lease.take(hook.pk)
    attempt = lease.next_message()
    assert attempt.notices[0].quote == "Ring Ada on 555 0100."
    assert "Ada" not in str(list(Outbox.objects.values()))
    lease.release()

    erase_all(lead, "proposal", proposal.number)

    [again] = taken(hook)
    assert (again.id, again.notices[0].quote) == (attempt.id, "")


def test_each_integrity_finding_is_told_once(hook, lead, member, project):
    entry = add(member, "Plums are washed.")
    sql("UPDATE memory_entry SET statement = 'Plums are waxed.' WHERE id = %s", entry.pk)
    served(member)
    assert told(hook) == [
        [("Withheld for not matching the signed ledger: 1 entry.", "ledger", None)]
    ]
    verify(project)
    assert leases.due() == [hook.pk]
    assert told(hook) == [[("The ledger failed its verification.", "ledger", None)]]
    verify(project)
    assert told(hook) == []
    sql("UPDATE memory_entry SET statement = 'Plums are washed.' WHERE id = %s", entry.pk)
    verify(project)
    assert told(hook) == []
    fail_a_comparison(project)
    assert "does not hold a checkpoint" in told(hook)[0][0][0]


def test_an_altered_event_holds_up_nothing(hook, lead, member, project):
    old = add(member, "Plums are washed.")
    first = correct(member, old, "Plums are rinsed.")
    refuse(lead, [first.number], note="No.")
    sql("UPDATE memory_event SET envelope = '[' WHERE id = %s", event(project, "proposal.filed").pk)
    assert told(hook) == [[("lena refused proposal 1.", "proposal", 1)]]


def test_each_morning_brings_a_checkpoint_and_what_has_come_near_its_end(lead, receiver, project):
    start = clock.now()
    add(lead, "The stall is open.", ends=Ending("date", str(start.date() + datetime.timedelta(8))))
    hook = add_destination(lead, "webhook", address=receiver.url)
    [first] = taken(hook)
    assert verify(project, first.checkpoint).problem == ""

    def occasions_on(day, hour):
        with clock.stopped_at(start.replace(hour=hour) + datetime.timedelta(day)):
            return [[notice.occasion for notice in message.notices] for message in taken(hook)]

    assert occasions_on(1, hour=7) == []
    assert occasions_on(1, hour=8) == [["checkpoint", "waiting"]]
    assert occasions_on(1, hour=23) == []
    assert occasions_on(2, hour=8) == [["checkpoint"]]
    archive_project(lead)
    assert occasions_on(3, hour=8) == []


def test_a_lease_is_one_senders_and_a_lost_one_moves_nothing(hook, lead, member):
    old = add(member, "Plums are washed.")
    correct(member, old, "Plums are rinsed.")
    slow = leases.Lease.take(hook.pk)
    attempt = slow.next_message()
    assert (leases.Lease.take(hook.pk), leases.due()) == (None, [])
    Outbox.objects.update(leased_until=clock.now() - datetime.timedelta(minutes=1))
    assert [message.id for message in taken(hook)] == [attempt.id]

    correct(member, old, "Plums are brushed.")
    skip_backlog(lead, hook.pk)
    slow.delivered()
    assert (slow.next_message(), told(hook)) == (None, [])


def test_letting_an_entry_lapse_is_a_decision(hook, lead, member):
    let_lapse(lead, add(member, "Tea is free.", ends=Ending("date", "2998-01-01")).number)
    assert told(hook) == [[("lena chose to let entry 1 lapse on its date.", "entry", 1)]]
