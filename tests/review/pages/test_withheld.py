"""A row that does not match the ledger is named, is not shown, and takes no other page down."""

import pytest

from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.actions.report_conflict import report_conflict
from tests.memory.ledger.tampering import sql
from tests.support.acts import add, approve, correct, served
from tests.support.importing import bring
from tests.support.pages import buttons, submit, unwrapped

QUEUE, MINE = "/queue/", "/proposals/"
ENTRY, REVIEW = "/p/orchard/entries/1/", "/p/orchard/proposals/1/"


@pytest.mark.parametrize(
    ("noun", "number", "column", "pages"),
    [
        ("entry", 1, "statement", [QUEUE, REVIEW]),
        ("entry", 3, "statement", [QUEUE, "/p/orchard/conflicts/1/"]),
        ("proposal", 2, "statement", [QUEUE, MINE, ENTRY, REVIEW]),
        ("check", 1, "says", [QUEUE, ENTRY, REVIEW]),
        ("episode", 1, "text", [ENTRY, REVIEW]),
        ("conflict", 1, "reason", [QUEUE]),
    ],
)
def test_an_altered_row_is_withheld(member, signed_in, noun, number, column, pages):
    cited = [record_episode(member, "Call", "We agreed on tea").number]
    entry = add(member, "Tea is at four", episodes=cited)
    report_conflict(member, [add(member, s).number for s in ("Go left", "Go right")], "which?")
    record_check(member, entry.number, "differs", says="Tea is at five")
    correct(member, entry, "Tea is at five", episodes=cited)
    correct(member, entry, "Tea is at six")
    client = signed_in(member)
    assert not any("match the signed ledger" in client.get(page).text for page in pages)

    sql(f"UPDATE memory_{noun} SET {column} = 'Forged' WHERE number = %s", number)

    for page in pages:
        response = client.get(page)
        assert response.status_code == 200, page
        text = " ".join(response.text.split())
        assert "Forged" not in text, page
        assert "match the signed ledger" in text, page
        assert f"{noun} {number}" in text, page


@pytest.mark.parametrize(
    ("alteration", "named"),
    [
        ("memory_entry SET statement = 'Forged' WHERE number = 3", "entry 3"),
        ("memory_proposal SET reason = 'Forged' WHERE number = 1", "proposal 1"),
        ("memory_check SET says = 'Forged'", "check 1"),
        ("memory_episode SET title = 'Forged'", "episode 1"),
        ("memory_actor SET name = 'Forged'", "name of actor 2"),
        ("memory_key SET public = 'Forged' WHERE number = 4", "key 4"),
        ("memory_event SET door = 'Forged' WHERE type = 'check.recorded'", "other details"),
        ("memory_project SET time_zone = 'Nowhere'", ""),
    ],
)
def test_no_altered_row_takes_an_auditors_page_down(
    lead, member, auditor, assistant, signed_in, alteration, named
):
    entry = add(member, "Tea is at four", episodes=[record_episode(member, "Call", "Tea").number])
    served(assistant, "tea")
    record_check(member, entry.number, "differs", says="Tea is at five")
    add(member, "Cake follows", premises=[entry.number])
    approve(lead, correct(member, entry, "Tea is at five"))

    sql(f"UPDATE {alteration}")

    client, told = signed_in(auditor), ""
    for path in (
        *("history/?person=mira", "history/as-of/", "history/changes/", "history/export.csv"),
        *("entries/1/trace/", "entries/1/lineage/", "receipts/", "ledger/", "ledger/keys/"),
    ):
        response = client.get(f"/p/orchard/{path}")
        assert response.status_code == 200, path
        told += response.getvalue().decode()
    assert "Forged" not in told
    assert named in told


def test_an_assistant_is_given_the_names_that_were_signed(member, api):
    record_check(member, add(member, "Tea is at four").number, "gone")
    sql("UPDATE memory_actor SET name = 'Forged' WHERE name = 'mira'")

    reply = str(api.get("entries/1"))
    assert "Forged" not in reply
    assert "report by mira" in reply


def test_a_proposal_about_an_altered_entry_is_shown_and_waits(lead, member, signed_in):
    correct(member, add(member, "Tea is at four"), "Tea is at five")
    client = signed_in(lead)
    opened_before = client.get(REVIEW)
    sql("UPDATE memory_entry SET statement = 'Forged at 9'")

    for page in (client.get(REVIEW), submit(client, opened_before, "Accept")):
        assert "entry 1, which it is about, was altered" in unwrapped(page)
        assert "Tea is at five" in page.text
        assert "Forged" not in page.text
        assert "Accept" not in buttons(page)


def test_an_altered_import_is_not_named(lead, signed_in):
    bring(lead, "- Be kind to reviewers.\n")
    client = signed_in(lead)
    assert "Imported before" in client.get("/p/orchard/import/").text
    sql("UPDATE memory_batch SET name = 'Forged'")

    for page in map(client.get, ("/p/orchard/import/", REVIEW, QUEUE)):
        assert (page.status_code, "Forged" in page.text) == (200, False)
        assert "batch 1" in unwrapped(page)
