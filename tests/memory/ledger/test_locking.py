"""What goes on, and what is turned away, while another process holds a project's lock."""

import datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory import clock
from memory.errors import Busy
from memory.ledger import locking
from memory.models.content import Ending
from memory.reads.entries import confirm_release, get_entry
from tests.review.api.calling import addition
from tests.support.acts import add, assert_verifies, served
from tests.support.importing import bring, head
from tests.support.locks import lock_held

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(locking, "SEATED_SECONDS", 0.05)
    monkeypatch.setattr(locking, "_jammed", set())


def test_a_writer_is_told_to_come_back_and_keeps_what_they_typed(lead, token, signed_in, outsider):
    browser = signed_in(lead)
    typed = {"statement": "Pears wait.", "source": "a.md", "ends_kind": "source"}
    with lock_held("orchard"):
        page = browser.post("/p/orchard/entries/new/", typed)
        reply = browser.post(
            "/api/v1/projects/orchard/proposals",
            addition("Pears wait."),
            "application/json",
            headers={"Authorization": f"Bearer {token}"},
        )
        assert add(outsider, "Boats leave at dawn.").number == 1
    assert (reply.status_code, reply["Retry-After"], reply.json()["code"]) == (503, "5", "busy")
    assert (page.status_code, page["Retry-After"]) == (503, "5")
    assert ("is busy" in page.text, "Pears wait." in page.text) == (True, True)
    assert add(lead, "Pears wait.").number == 1


def test_without_a_seat_a_writer_waits_only_until_the_project_is_jammed(lead, monkeypatch):
    monkeypatch.setattr(locking, "SEATS_FOR_A_PROJECT", 0)
    monkeypatch.setattr(locking, "STANDING_SECONDS", 0.05)

    def waits():
        with CaptureQueriesContext(connection) as queries, pytest.raises(Busy):
            add(lead, "Pears wait.")
        return any("lock_timeout" in query["sql"] for query in queries)

    with lock_held("orchard"):
        assert (waits(), waits()) == (True, False)
    monkeypatch.setattr(locking, "STANDING_SECONDS", 60)
    add(lead, "Plums go first.")
    monkeypatch.setattr(locking, "STANDING_SECONDS", 0.05)
    with lock_held("orchard"):
        assert waits()


def test_a_read_withholds_what_is_due_as_the_next_act_will(lead, assistant, project, signed_in):
    stall = add(lead, "The stall is open.", ends=Ending("date", str(project.today())))
    rota = add(lead, "Ben minds the stall.", premises=[stall.number])
    add(lead, "Ada relieves Ben at the stall.", premises=[rota.number])
    add(lead, "The stall is green.")

    def seen():
        entries = [get_entry(assistant, number) for number in (1, 2, 3)]
        return (
            served(assistant, "stall"),
            confirm_release(assistant, [1, 2, 3, 4]).problems,
            [(e.state, e.retired_at, e.retired_reason, e.suspended_by, e.marks) for e in entries],
        )

    before = head(project)
    with clock.stopped_at(clock.now() + datetime.timedelta(days=2)):
        with lock_held("orchard"):
            meanwhile = seen()
            assert "Ben minds" not in signed_in(lead).get("/p/orchard/").text
            for page in ("1/", "2/", "1/lineage/", "1/trace/", "1/expiry/", "1/recheck/"):
                assert signed_in(lead).get(f"/p/orchard/entries/{page}").status_code < 500
            assert signed_in(lead).get("/queue/").status_code == 200
        assert (meanwhile[0], head(project)) == (["The stall is green."], before)
        assert seen() == meanwhile
    assert head(project) > before
    assert_verifies(project)


LOG = """id,statement,status,derived_from
1,Plums are picked in May.,deprecated,
2,Plums are packed in June.,accepted,1
3,Crates come a week before.,accepted,2
4,Pears are green.,accepted,
5,Pears are sold by colour.,draft,4
6,Pears are green.,draft,
7,Plums are picked in May.,draft,
8,Crates are hired.,draft,3
"""


@pytest.mark.parametrize("adopt", [False, True])
def test_a_preview_needs_no_lock_writes_nothing_and_foretells_the_import(lead, adopt):
    def told(report):
        return [(row.ref, row.outcome, row.note) for row in report.rows]

    for text in (LOG, LOG.replace("green", "brown").replace("8,Crates are hired.,draft,3\n", "")):
        with lock_held("orchard"), CaptureQueriesContext(connection) as queries:
            preview = bring(lead, text, "log.csv", adopt=adopt, dry_run=True)
        verbs = {query["sql"].split()[0] for query in queries}
        assert not verbs & {"INSERT", "UPDATE", "DELETE"}
        assert told(preview) == told(bring(lead, text, "log.csv", adopt=adopt))
