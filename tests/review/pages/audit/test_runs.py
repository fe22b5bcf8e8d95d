"""A statement keeps its past when it is extended, amended, or brought back."""

import csv

import pytest

from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.ledger.append import locked
from memory.ledger.events import CheckClosed
from memory.models.content import Draft, Ending, Source
from tests.memory.reads.history.stories import at, bring_back, change, rows_of, section, text_of
from tests.support.acts import add, approve, correct, retraction, served

ROOT = "/p/orchard/"


def extend(lead, author, entry, **options):
    options = options or {"ends": Ending("date", f"{2900 + entry.number}-01-01")}
    return approve(lead, correct(author, entry, entry.statement, **options))


def amend(author, proposal, statement):
    why = {"contradicted": "the room", "reason": "it moved", "revises": proposal.number}
    return propose(author, "replace", Draft(statement), replaces=proposal.replaces, **why).proposal


def close_as_the_first_release_did(lead, check):
    with locked(lead) as act:
        act.emit(check.number, CheckClosed(closure="retired"))


@pytest.fixture
def get(auditor, signed_in):
    return lambda path, **query: signed_in(auditor).get(ROOT + path, query)


@pytest.mark.parametrize("first_release", [False, True])
def test_an_extension_between_a_divergence_and_its_correction_hides_no_read(
    lead, member, assistant, get, first_release
):
    entry = add(member, "Use room 4")
    served(assistant, "room")
    check = record_check(member, entry.number, "differs", says="room 5").check
    for _ in range(3):
        served(assistant, "room")
    if first_release:
        close_as_the_first_release_did(lead, check)
    extended = extend(lead, member, entry)
    for _ in range(3):
        served(assistant, "room")
    assert "served 6 times" in section(get("entries/2/trace/"), "window")
    change(lead, member, extended, "Use room 5")
    served(assistant, "room")

    for number in (1, 2):
        page = get(f"entries/{number}/trace/")
        assert "mira first reported a divergence" in section(page, "window")
        assert "served 6 times to 1 reader" in section(page, "window")
        assert "7 reads, 6 while in doubt" in section(page, "readers")
        assert section(page, "happened").count("We stopped saying it") == 1
        assert "Entry 2, first entry 1, by mira" in text_of(page)
        assert len(get("receipts/", entry=number).context["receipts"]) == 7


def test_a_restatement_that_answers_the_divergence_closes_the_window(lead, member, assistant, get):
    entry = add(member, "Use room 4")
    check = record_check(member, entry.number, "gone").check
    served(assistant, "room")
    extend(lead, member, entry, check=check.number, sources=[Source("docs/moved.md")])
    served(assistant, "room")

    window = section(get("entries/2/trace/"), "window")
    assert "That was settled" in window
    assert "served 1 time to" in window


def test_an_amended_correction_counts_from_its_first_version(
    lead, second_lead, member, assistant, get
):
    first = correct(assistant, add(member, "Use room 4"), "Use the attic")
    served(assistant, "room")
    approve(lead, amend(second_lead, first, "Use room 5"))

    window = section(get("entries/1/trace/"), "window")
    assert "scheduler-bot proposed the change" in window
    assert "served 1 time to" in window
    assert "scheduler-bot filed proposal 1" in section(get("entries/2/trace/"), "happened")
    for query in ({"person": "scheduler-bot"}, {"q": "attic"}):
        [line] = rows_of(get("history/", **query))
        assert "amended from a proposal by scheduler-bot" in line


def test_a_line_belongs_to_whoever_first_said_it(lead, second_lead, member, get):
    with at("2026-03-03"):
        entry = add(member, "Use room 4")
    with at("2026-04-04"):
        extended = extend(lead, second_lead, entry)
    with at("2026-05-05"):
        approve(lead, retraction(second_lead, extended))

    [line] = rows_of(get("history/", person="mira"))
    assert "first entry 1, by mira, said since 3 March 2026" in line
    [stood] = rows_of(get("history/as-of/", date="2026-03-10"))
    assert "No longer said: retracted on 5 May 2026" in stood


def test_history_finds_a_line_by_what_is_said_now_at_any_distance(lead, member, get):
    entry = change(lead, member, add(member, "Meet upstairs"), "Gather outside")
    change(lead, member, extend(lead, member, entry), "Phone in", "Use the orangery")

    assert len(rows_of(get("history/", q="orangery"))) == 3


def test_a_retracted_statement_that_came_back_reads_as_a_reversal(lead, member, get):
    with at("2026-03-03"):
        entry = add(member, "Use room 4")
    with at("2026-04-04"):
        approve(lead, retraction(member, entry))
    with at("2026-05-05"):
        back = bring_back(lead, member, "Use room 4")
    with at("2026-05-06"):
        extend(lead, member, back)
    again = "We said it again on 5 May 2026, as entry 2"

    def changes(first, last):
        [row] = rows_of(get("history/changes/", **{"from": first, "to": last}))
        return row

    [line] = rows_of(get("history/"))
    assert again in line
    assert "reversal" in line
    assert again in text_of(get("history/as-of/", date="2026-03-10"))
    assert "reversal: back to entry 1" in text_of(get("history/as-of/", date="2026-05-10"))
    assert "removed and brought back reversal" in changes("2026-04-01", "2026-05-31")
    assert "4 brought back reversal" in changes("2026-05-01", "2026-05-31")
    assert again in changes("2026-04-01", "2026-04-30")
    [row] = csv.DictReader(get("history/export.csv").getvalue().decode().splitlines())
    assert (row["labels"], row["now_saying"]) == ("reversal", "Use room 4")


def test_a_reader_in_another_zone_finds_a_line_on_the_day_that_it_shows(lead, member, get, client):
    with at("2026-05-31", "20:00"):
        approve(lead, retraction(member, add(member, "Use room 4")))
    client.cookies["zone"] = "Asia/Tokyo"

    page = get("history/", **{"from": "2026-05-31", "to": "2026-05-31"})
    assert "on 31 May 2026" in rows_of(page)[0]
    assert "on this page are in the UTC time zone" in text_of(page)
    assert "June" not in text_of(get("entries/1/trace/")) + text_of(get("entries/1/"))
    assert "on this page are in the Asia/Tokyo time zone" in text_of(client.get("/queue/"))
