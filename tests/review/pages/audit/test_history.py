import datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory import clock, tokens
from memory.actions.assistants import add_assistant
from memory.actions.declare_ending import declare_ending
from memory.models import Door
from memory.models.content import Ending
from tests.memory.reads.history.stories import at, change, rows_of, text_of
from tests.support.acts import add, approve, correct, retraction

HISTORY = "/p/orchard/history/"


@pytest.fixture
def past(lead, member, assistant):
    with at("2026-03-03"):
        email = add(member, "The welcome email goes out 24 hours after signup.")
        support = add(lead, "Support closes at 17:00")
    with at("2026-04-28"):
        approve(lead, correct(assistant, email, "The welcome email goes out 2 hours after signup."))
    with at("2026-06-01"):
        approve(lead, retraction(member, support, "we answer round the clock"))


def test_a_page_has_25_lines(lead, member, signed_in):
    change(lead, member, add(member, "Rent is 0"), *(f"Rent is {n}" for n in range(1, 27)))

    page = signed_in(member).get(HISTORY)

    assert len(rows_of(page)) == 25
    assert "offset=25" in page.text


def test_a_row_leads_with_who_when_and_why_and_marks_what_changed(past, auditor, signed_in):
    _, row = rows_of(page := signed_in(auditor).get(HISTORY))
    assert row.startswith(
        "lena replaced entry 1 on 28 April 2026 (proposed by scheduler-bot), because: it changed "
        "ended through the browser at 12:00 UTC"
    )
    assert "goes out <del>24</del><ins>2</ins> hours after signup." in page.text
    assert "became entry 3 current" in row


def test_a_rewrite_is_two_whole_texts_and_one_decision_is_named_once(lead, member, signed_in):
    olds = [
        add(member, f"Keep `{name}/a.b/c.ts` free of side effects when it loads.") for name in "xy"
    ]
    new = "Every module under `src/lib/` is imported lazily, by the router."
    approve(lead, correct(member, olds, new), acknowledged=True, note="agreed")
    page = signed_in(member).get(HISTORY)
    first, second = rows_of(page)
    assert first.startswith("lena changed these entries on")
    assert second.startswith(f"{olds[0].statement}{new}")
    assert page.text.count('<del class="whole">') == 2


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("q=welcome", ["welcome"]),
        ("q=round+the+clock", ["Support"]),
        ("person=Scheduler-Bot", ["welcome"]),
        ("person=nobody", []),
        ("from=2026-04-29", ["Support"]),
        ("to=2026-04-28", ["welcome"]),
        ("how=retracted", ["Support"]),
        ("offset=1", ["welcome"]),
        ("offset=x", ["Support", "welcome"]),
    ],
)
def test_filters_narrow_the_history(past, member, signed_in, query, found):
    rows = rows_of(signed_in(member).get(f"{HISTORY}?{query}"))
    assert len(rows) == len(found)
    assert all(word in row for word, row in zip(found, rows, strict=True))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("from=yesterday", "From: Give a date as year-month-day"),
        ("to=0001-01-01", "To: Give a year from"),
        ("from=2026-02-02&to=2026-02-01", "To: This is before the first date."),
        ("how=current", "Choose one of superseded, retracted, expired."),
        ("q=%00", "Search:"),
        ("person=" + "x" * 1001, "1,000"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_filter_is_explained(member, signed_in, query, message):
    response = signed_in(member).get(f"{HISTORY}?{query}")
    assert response.status_code in (413, 422)
    assert message in text_of(response)


def test_an_approximate_match_says_so(past, member, signed_in):
    client = signed_in(member)
    assert "No entry has the word “welcmoe”" in text_of(client.get(f"{HISTORY}?q=welcmoe"))
    assert "Approximate" not in text_of(client.get(f"{HISTORY}?q=welcome"))


def test_going_back_to_an_earlier_statement_is_labelled_a_reversal(lead, member, signed_in):
    change(lead, member, add(member, "Labels are blue"), "Labels are green", "Labels are blue")
    back, first = rows_of(signed_in(member).get(HISTORY))
    assert "reversal" in back
    assert "reversal" not in first
    assert "We now say Labels are blue" in first
    assert "became entry 2 superseded" in first


def test_an_entrys_page_credits_a_decider_only_with_their_own_change(lead, member, signed_in):
    change(lead, member, add(member, "Rent is 1"), "Rent is 2", "Rent is 3")
    page = signed_in(member).get("/p/orchard/entries/1/")
    assert "<del>1</del><ins>2</ins>" in page.text
    assert "<del>1</del><ins>3</ins>" not in page.text
    assert "We now say Rent is 3" in text_of(page)


def test_a_lone_lead_is_labelled_as_having_accepted_their_own_proposal(lead, signed_in):
    approve(lead, retraction(lead, add(lead, "Use room 4")))
    assert "self-accepted" in rows_of(signed_in(lead).get(HISTORY))[0]


def test_an_entry_that_reached_its_date_is_nobodys_call(lead, signed_in):
    with clock.stopped_at(clock.now() - datetime.timedelta(days=3)):
        add(lead, "The office is shut", ends=Ending("date", str(lead.project.today())))
    [row] = rows_of(signed_in(lead).get(HISTORY))
    assert "ended by itself" in row
    assert row.startswith("Entry 1 expired on")


def test_an_ending_by_an_assistant_names_its_door_and_the_lead_who_allowed_it(lead, signed_in):
    token = add_assistant(lead, "ci", lead.person, may_end=True).secret
    add(lead, "Freeze the schema", ends=Ending("work", "OPS-142"))
    declare_ending(tokens.authenticate(token, Door.MCP), Ending("work", "OPS-142"), "merged")
    [row] = rows_of(signed_in(lead).get(HISTORY))
    assert row.startswith("ci ended entry 1 on")
    assert "because: merged" in row
    assert "right to end granted by lena" in row
    assert "ended through MCP" in row


def test_markup_in_a_statement_or_a_reason_stays_text(lead, member, signed_in):
    approve(
        lead, retraction(member, add(member, "<b>bold\u200b</b>"), "<i>why</i> https://a.test/7")
    )
    page = signed_in(member).get(HISTORY).text
    assert "&lt;b&gt;bold<span" in page
    assert '&lt;i&gt;why&lt;/i&gt; <a href="https://a.test/7"' in page


def test_more_rows_take_no_more_queries(lead, member, signed_in):
    def queries_after(*topics):
        for topic in topics:
            change(lead, member, add(member, f"{topic} is 1"), f"{topic} is 2", f"{topic} is 3")
        with CaptureQueriesContext(connection) as queries:
            assert rows_of(client.get(HISTORY))
        return len(queries)

    client = signed_in(member)
    queries_after("Rent")
    assert queries_after("Tax") == queries_after("Fee", "Toll", "Fare", "Duty")
