"""An auditor arrives months after a decision was reversed twice."""

import csv
import datetime

import pytest
from playwright.sync_api import expect

from memory import clock, tokens
from memory.actions.assistants import add_assistant
from memory.actions.record_check import record_check
from memory.actions.record_choice import record_choice
from memory.models import Door, Entry, Receipt
from memory.reads.recall import Question, recall
from tests.memory.reads.history.stories import change
from tests.support.acts import add
from tests.support.looks import violations

DAY = "The welcome email goes out 24 hours after signup."
SOON = "The welcome email goes out 2 hours after signup."


@pytest.fixture
def reversed_twice(served, lead, second_lead, member, assistant, auditor):
    """24 hours, 2, 24 and 2 again. Gives the day on which 24 hours was last taken back."""

    def days_ago(days):
        return clock.stopped_at(clock.now() - datetime.timedelta(days=days))

    secret = add_assistant(member, "support-bot", member.person).secret
    support = tokens.authenticate(secret, Door.MCP)
    with days_ago(300):
        entry = add(member, DAY)
    with days_ago(260):
        entry = change(lead, assistant, entry, SOON)
    with days_ago(220):
        entry = change(lead, member, entry, DAY)
        recall(assistant, Question("welcome email, while it was right"))
    with days_ago(183):
        record_check(assistant, entry.number, "differs", says="delay = timedelta(hours=2)")
    with days_ago(182):
        answer = recall(support, Question("when does the welcome email go out?"))
        record_choice(support, answer.receipt, entry.number, "told a customer to wait a day")
    with days_ago(180):
        change(second_lead, assistant, entry, SOON)
        recall(assistant, Question("welcome email, once it was corrected"))
        return lead.project.today()


def test_an_auditor_learns_when_on_whose_call_who_acted_and_whether_to_trust_it(
    reversed_twice, served, browse
):
    otto = browse(served, "otto", timezone_id="UTC")
    otto.goto("/p/orchard/history/")
    otto.get_by_label("Search").fill("24 hours")
    otto.get_by_label("Search").press("Enter")
    otto.wait_for_url("**/history/?q=*")

    # When did we stop saying that, and on whose call?
    line = otto.locator(".lines > li").first
    when = f"{reversed_twice.day} {reversed_twice:%B %Y}"
    expect(line).to_contain_text(f"leo replaced entry 3 on {when} (proposed by scheduler-bot)")
    expect(line.locator("del, ins")).to_have_text(["24", "2"])
    line.get_by_role("link", name="lineage").click()
    expect(
        otto.get_by_text("Changed 3 times, and went back to earlier words twice")
    ).to_be_visible()
    expect(otto.get_by_role("group", name="Timeline").get_by_role("link")).to_have_count(4)
    expect(otto.locator(".steps ins")).to_have_text(["2", "24", "2"])

    # Who acted on the wrong version?
    otto.get_by_role("link", name="Trace", exact=True).click()
    window = otto.locator("#window")
    expect(window).to_contain_text("3 days later")
    expect(window).to_contain_text("served 1 time to 1 reader: support-bot.")
    expect(window.get_by_role("listitem")).to_contain_text(["told a customer to wait a day"])
    window.get_by_role("listitem").get_by_role("link").click()
    expect(otto.locator("#served")).to_contain_text(f"{DAY} It matched the question.")
    expect(otto.locator("#served")).to_contain_text("It was marked contradicted")

    # Can I trust this page?
    otto.go_back()
    otto.get_by_role("link", name="the ledger").click()
    otto.get_by_role("button", name="Verify now").click()
    expect(otto.get_by_role("heading", name="Intact when last verified")).to_be_visible()
    Entry.objects.filter(number=3).update(decided_by=Entry.objects.get(number=1).decided_by)
    otto.goto("/p/orchard/history/")
    expect(otto.get_by_text("entry 3, which does not match the signed ledger")).to_be_visible()
    otto.get_by_role("link", name="See the ledger").click()
    otto.get_by_role("button", name="Verify now").click()
    expect(otto.get_by_role("heading", name="Verification failed")).to_be_visible()


def test_history_downloads_and_prints_with_its_filters(reversed_twice, served, browse):
    otto = browse(served, "otto")
    otto.goto("/p/orchard/history/?person=leo")
    with otto.expect_download() as download:
        otto.get_by_role("link", name="Download as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [(row["stopped_saying"], row["labels"]) for row in csv.DictReader(file)] == [
            (DAY, "reversal")
        ]
    otto.emulate_media(media="print")
    expect(otto.get_by_label("Search")).to_be_hidden()
    expect(otto.get_by_text("Person: leo")).to_be_visible()


def test_each_page_is_accessible_and_fits_a_phone(reversed_twice, served, browse):
    otto = browse(served, "otto", viewport={"width": 375, "height": 700})
    pages = [
        *(f"history/{tab}" for tab in ("", "as-of/", "changes/?from=2000-01-01", "reversals/")),
        *("entries/3/lineage/", "entries/3/trace/", "health/", "receipts/"),
        f"receipts/{Receipt.objects.latest('at').pk}/",
    ]
    for address in pages:
        assert otto.goto(f"/p/orchard/{address}").ok
        assert otto.evaluate("document.documentElement.scrollWidth") == 375, address
        for scheme in ("light", "dark"):
            otto.emulate_media(color_scheme=scheme)
            assert violations(otto) == [], (address, scheme)
