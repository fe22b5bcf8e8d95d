import pytest

from tests.memory.reads.history.stories import at, change, rows_of, text_of
from tests.support.acts import add, approve, retraction

P = "/p/orchard"


def test_a_retraction_is_in_history_and_an_earlier_day_still_has_the_entry(
    lead, member, auditor, signed_in
):
    with at("2026-03-03"):
        support = add(lead, "Support closes at 17:00")
    with at("2026-04-28", "14:02"):
        approve(lead, retraction(member, support, "we answer round the clock"))
    client = signed_in(auditor)
    [line] = rows_of(client.get(f"{P}/history/"))
    assert line.startswith(
        "lena retracted entry 1 on 28 April 2026 "
        "(proposed by mira), because: we answer round the clock"
    )
    assert "14:02 UTC" in line
    [before] = rows_of(client.get(f"{P}/history/as-of/?date=2026-04-27"))
    assert "Support closes at 17:00" in before
    assert "No longer said: retracted on 28 April 2026" in before
    assert rows_of(client.get(f"{P}/history/as-of/?date=2026-04-28")) == []
    assert rows_of(client.get(f"{P}/history/as-of/")) == []


def test_changes_are_shown_as_diffs(lead, member, signed_in):
    with at("2026-03-03"):
        room = add(member, "Use room 4")
    with at("2026-04-28"):
        change(lead, member, room, "Use room 5")
    response = signed_in(member).get(f"{P}/history/changes/?to=2026-04-30")
    assert "Use room <del>4</del><ins>5</ins>" in response.text
    assert "differs from the record as of 30 March 2026" in text_of(response)


def test_the_reversals_report_names_who_went_back(lead, member, signed_in):
    change(lead, member, add(member, "Labels are blue"), "Labels are green", "Labels are blue")
    text = text_of(signed_in(member).get(f"{P}/history/reversals/"))
    assert "Changed twice, and went back to earlier words once. Decided by lena." in text
    assert "on lena’s call (proposed by mira) reversal: back to entry 1" in text


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("history/as-of/?date=2026-02-30", "Give a date as year-month-day"),
        ("history/as-of/?date=9999-12-31", "Give a year from"),
        ("history/as-of/?q=%00", "Search:"),
        ("history/changes/?from=2026-02-02&to=2026-02-01", "before the first date"),
        ("history/changes/?to=1000-01-01", "Give a year from"),
        ("history/reversals/?from=soon", "Give a date as year-month-day"),
        ("history/export.csv?to=soon", "Give a date as year-month-day"),
        ("history/export.csv?q=%00", "Search:"),
        ("receipts/?entry=99999999999", "Served entry:"),
        ("receipts/?kind=gossip", "Choose one of recall"),
        ("receipts/?reader=%00", "Reader:"),
    ],
)
def test_a_bad_filter_is_explained(member, signed_in, address, message):
    response = signed_in(member).get(f"{P}/{address}")
    assert response.status_code == 422
    assert message in text_of(response)
