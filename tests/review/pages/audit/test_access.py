import csv
import io

import pytest

from memory.actions.record_check import record_check
from memory.actions.record_choice import record_choice
from memory.models import Entry, Event, Receipt
from memory.reads.recall import Question, recall
from tests.memory.ledger.tampering import erase_all
from tests.memory.reads.history.stories import change, section, text_of
from tests.support.acts import add, approve, retraction, served

P = "/p/orchard"
OF_STATEMENTS = [
    "history/",
    "history/as-of/",
    "history/changes/",
    "history/reversals/",
    "entries/1/lineage/",
    "entries/1/trace/",
]
FOR_ALL = [*OF_STATEMENTS, "receipts/", "history/export.csv", "export/record.csv"]


@pytest.fixture
def reversed_once(lead, member, assistant):
    change(lead, member, add(member, "Labels are blue"), "Labels are green", "Labels are blue")
    served(assistant, "labels")


def test_everyone_in_the_project_may_look_back_and_only_members_are_kept_from_health(
    reversed_once, lead, member, auditor, outsider, signed_in
):
    pages = [*FOR_ALL, f"receipts/{Receipt.objects.get().pk}/", "health/"]
    for caller, usual, health in (
        (lead, 200, 200),
        (auditor, 200, 200),
        (member, 200, 403),
        (outsider, 404, 404),
    ):
        client = signed_in(caller)
        statuses = {page: client.get(f"{P}/{page}").status_code for page in pages}
        assert statuses == dict.fromkeys(pages, usual) | {"health/": health}


def test_no_page_shows_a_statement_that_was_altered_in_the_database(
    reversed_once, member, signed_in
):
    Entry.objects.filter(number=3).update(statement="Labels are forged")
    client = signed_in(member)
    for page in [*OF_STATEMENTS, f"receipts/{Receipt.objects.get().pk}/"]:
        text = text_of(client.get(f"{P}/{page}"))
        assert "forged" not in text
        assert "entry 3, which does not match the signed ledger" in text, page


def test_a_download_takes_the_pages_filters_and_opens_in_a_spreadsheet(lead, member, signed_in):
    change(lead, member, add(member, "Use room 4"), "Use room 5")
    approve(lead, retraction(member, add(member, "Café closes at 17:00")))
    client = signed_in(member)
    assert f'href="{P}/history/export.csv?how=retracted"' in (
        client.get(f"{P}/history/?how=retracted&offset=0").text
    )
    response = client.get(f"{P}/history/export.csv?how=retracted")
    assert response["Content-Disposition"] == 'attachment; filename="orchard-history.csv"'
    text = b"".join(response.streaming_content).decode()
    assert text.startswith("\ufeff")
    [row] = csv.DictReader(io.StringIO(text))
    assert row["stopped_saying"] == "Café closes at 17:00"
    assert Receipt.objects.get().asked == {"format": "history", "how": "retracted"}


def test_an_erased_text_is_on_no_page_and_in_no_download(lead, member, assistant, signed_in):
    entry = add(member, "Ada lives at 12 Mill Lane")
    record_check(member, entry.number, "differs", says="not: Ada lives at 12 Mill Lane")
    answer = recall(assistant, Question("Ada lives at 12 Mill Lane"))
    record_choice(assistant, answer.receipt, entry.number, "Ada lives at 12 Mill Lane")
    change(lead, member, entry, "Ada has moved", "Ask Ada")
    erase_all(lead, "entry", entry.number)
    client = signed_in(lead)
    receipt = f"receipts/{answer.receipt}/"
    for page in [*FOR_ALL, receipt]:
        response = client.get(f"{P}/{page}")
        assert response.status_code == 200
        assert b"Mill" not in response.getvalue(), page
    assert "asked a question that was erased" in text_of(client.get(f"{P}/{receipt}"))
    assert "erased became Ada has moved" in text_of(client.get(f"{P}/entries/1/lineage/"))


def test_every_kind_of_event_in_a_trace_has_its_sentence(story, auditor, signed_in):
    client = signed_in(auditor)
    types = set(Event.objects.values_list("type", flat=True))
    for number in Entry.objects.values_list("number", flat=True):
        happened = section(client.get(f"{P}/entries/{number}/trace/"), "happened")
        assert "It became current" in happened
        assert not [name for name in types if name in happened]
