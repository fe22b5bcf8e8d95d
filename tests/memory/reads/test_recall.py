import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from memory import clock
from memory.actions.assistants import add_assistant
from memory.actions.curate import curate
from memory.actions.record_check import record_check
from memory.actions.report_conflict import report_conflict
from memory.ledger.append import locked
from memory.models import Choice, Door, Readership, Receipt
from memory.models.content import Ending
from memory.permissions import visible_receipts
from memory.reads import receipts
from memory.reads.recall import MOST_PASSED_OVER, Question, recall
from memory.reads.receipts import prune
from memory.tokens import authenticate
from tests.support.acts import add, approve, assert_verifies, correct, retraction, served
from tests.support.importing import bring


def table(*rows):
    return "\n".join(["id,statement,status,replaces", *rows])


def test_a_long_chain_leads_to_its_end(assistant, lead):
    links = [f"r{n},Meet in room {n},current,r{n - 1}" for n in range(1, 300)]
    bring(lead, table("r0,Meet in the attic,current,", *links), "rooms.csv", adopt=True)

    answer = recall(assistant, Question("attic"))

    assert [entry.statement for entry in answer.entries] == ["Meet in room 299"]
    assert [swap.retired.statement for swap in answer.substitutions] == ["Meet in the attic"]


def test_retired_matches_do_not_use_up_the_limit(assistant, lead):
    gone = [f"r{n},Parking {n},retracted," for n in range(5)]
    kept = "k,Visitors may find some parking behind the old brewery,current,"
    bring(lead, table(*gone, kept), "parking.csv", adopt=True)

    answer = recall(assistant, Question("parking", limit=1))

    assert (len(answer.entries), len(answer.substitutions)) == (1, 5)


def test_a_page_reports_only_so_many_retired_matches(assistant, lead):
    gone = [f"r{n},Parking {n},retracted," for n in range(MOST_PASSED_OVER + 3)]
    bring(lead, table(*gone), "parking.csv", adopt=True)

    first = recall(assistant, Question("parking"))
    second = recall(assistant, Question("parking", cursor=first.next))

    assert (len(first.substitutions), first.omitted) == (MOST_PASSED_OVER, 3)
    assert (len(second.substitutions), second.next) == (3, None)


def test_pins_take_half_of_the_first_page_and_the_rest_follow(assistant, member, lead):
    pins = [f"Pinned rule number {n}" for n in range(4)]
    for pin in pins:
        curate(lead, add(member, pin).number, pinned=True)
    add(member, "Invoices use EUR")

    first = recall(assistant, Question("invoices", budget=90))

    assert [entry.statement for entry in first.entries] == [*pins[:2], "Invoices use EUR"]
    assert first.omitted == 2
    assert served(assistant, "invoices", budget=90, cursor=first.next) == pins[2:]
    assert served(assistant, "invoices", pins=False) == ["Invoices use EUR"]


def test_the_sides_of_a_conflict_fit_together_or_not_at_all(assistant, member):
    texts = ["Deploy from main", "Only tags go to production"]
    report_conflict(member, [add(member, text).number for text in texts], "which?")

    tight = recall(assistant, Question("deploy", budget=20))

    assert (tight.entries, tight.omitted) == ([], 2)
    assert served(assistant, "deploy", budget=tight.needs_budget) == texts


def test_a_suspended_successor_is_withheld_and_not_substituted(assistant, member, lead):
    premise = add(member, "The office is in Leeds")
    old = add(member, "Use room 4", premises=[premise.number])
    new = approve(lead, correct(member, old, "Meet in the annexe"))
    approve(lead, retraction(member, premise))

    answer = recall(assistant, Question("room"))

    assert (answer.entries, answer.withheld) == ([], [(new.number, "suspended")])
    assert answer.substitutions[0].served == []


def test_changes_name_only_what_this_assistant_was_served(assistant, member, lead):
    seen, unseen = add(member, "Use room 4"), add(member, "Invoices use EUR")
    head = recall(assistant, Question("room")).head.seq
    recall(authenticate(add_assistant(lead, "other", lead.person).secret, Door.API), Question())
    for entry in (seen, unseen):
        approve(lead, retraction(member, entry))

    assert recall(assistant, Question("parking", since=head)).changes == [seen]


def test_a_date_that_has_passed_is_settled_before_the_read(project, assistant, member):
    today = project.today()
    add(member, "Use room 4", ends=Ending("date", today.isoformat()))
    with clock.stopped_at(project.end_of(today)):
        assert served(assistant, "room") == ["Use room 4"]

    with clock.stopped_at(project.start_of(today + datetime.timedelta(days=1))):
        answer = recall(assistant, Question("room"))

    assert (answer.entries, answer.substitutions[0].retired.state) == ([], "expired")
    assert_verifies(project)


def test_a_receipt_accounts_for_the_answer(assistant, member, lead):
    new = approve(lead, correct(member, add(member, "Use room 4"), "Meet in the annexe"))
    record_check(member, new.number, "gone")

    answer = recall(assistant, Question("room"))
    recall(member, Question("room"))

    receipt = Receipt.objects.get()
    assert (str(receipt.pk), receipt.head) == (answer.receipt, answer.head.seq)
    assert (receipt.asked["q"], receipt.served) == ("room", [2])
    assert receipt.account["marks"] == {"2": ["source_gone"]}
    assert receipt.account["substituted"] == {"1": [2]}


def test_a_receipt_keeps_no_token_that_was_pasted_in_a_query(assistant, token):
    recall(assistant, Question(f"is {token} mine?"))
    assert token not in str(Receipt.objects.get().asked)


def test_receipts_are_seen_by_those_who_answer_for_them(assistant, member, lead, auditor):
    recall(assistant, Question())
    recall(authenticate(add_assistant(lead, "other", lead.person).secret, Door.API), Question())

    callers = (assistant, member, lead, auditor)
    assert [visible_receipts(caller).count() for caller in callers] == [1, 1, 2, 2]


def test_old_receipts_are_cleared(project, assistant):
    for days in (401, 399):
        with clock.stopped_at(clock.now() - datetime.timedelta(days=days)):
            kept = recall(assistant, Question()).receipt
    prune(project)
    assert str(Receipt.objects.get().pk) == kept


def test_reads_clear_old_receipts_a_few_at_a_time(assistant, member, outsider, monkeypatch):
    entry = add(member, "Use room 4")
    other = authenticate(add_assistant(outsider, "other", outsider.person).secret, Door.API)
    with clock.stopped_at(clock.now() - datetime.timedelta(days=401)):
        old = [recall(assistant, Question()).receipt for _ in range(3)]
        elsewhere = recall(other, Question()).receipt
    for receipt in old:
        Choice.objects.create(receipt_id=receipt, entry=entry, at=clock.now())

    monkeypatch.setattr(receipts, "PRUNE_EVERY", 1)
    monkeypatch.setattr(receipts, "PRUNED_AT_ONCE", 2)
    first = recall(assistant, Question()).receipt
    assert Receipt.objects.filter(pk__in=old).count() == Choice.objects.count() == 1
    second = recall(assistant, Question()).receipt
    assert {str(receipt.pk) for receipt in Receipt.objects.all()} == {first, second, elsewhere}
    assert Readership.objects.get().reads == 5


@pytest.mark.django_db(transaction=True)
def test_a_read_does_not_wait_for_a_writer(assistant, member):
    add(member, "Use room 4")

    def read():
        try:
            return served(assistant, "room")
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as reader, locked(member):
        assert reader.submit(read).result(timeout=60) == ["Use room 4"]
