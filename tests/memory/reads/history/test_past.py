import datetime

from memory.models.content import Ending
from memory.reads.entries import list_entries
from memory.reads.history import past
from memory.reads.reading import reading
from tests.memory.reads.history.stories import at, change
from tests.support.acts import add, approve, confirm, correct, retraction
from tests.support.importing import bring

day = datetime.date.fromisoformat


def standing(caller, date, q=""):
    with reading(caller) as read:
        return past.as_of(read, day(date), q)


def said(caller, date, q=""):
    return [entry.statement for entry in standing(caller, date, q).entries]


def differences(caller, first, last):
    with reading(caller) as read:
        rows = past.between(read, day(first), day(last))
    return [(r.effect, [old.statement for old in r.before], r.last.statement) for r in rows]


def test_a_day_ends_in_the_projects_time_zone(lead, member):
    lead.project.time_zone = "Pacific/Auckland"
    with at("2026-03-03", "12:00"):
        add(member, "Use room 4")
    assert said(lead, "2026-03-03") == []
    assert said(lead, "2026-03-04") == ["Use room 4"]


def test_a_search_of_the_past_finds_what_was_said_then(lead, member):
    with at("2026-03-03"):
        room = add(member, "Use room 4")
        add(member, "Labels are blue")
    with at("2026-04-28"):
        change(lead, member, room, "Use room 5")
    assert said(lead, "2026-04-27", "room") == ["Use room 4"]
    assert said(lead, "2026-04-28", "room") == ["Use room 5"]


def test_an_entry_is_known_to_have_been_suspended_only_on_the_days_that_it_was(lead, member):
    with at("2026-03-01"):
        blue = add(member, "Labels are blue")
        ink = add(member, "Buy ink", premises=[blue.number])
    with at("2026-03-02"):
        change(lead, member, blue, "Labels are green")
    with at("2026-03-03"):
        confirm(lead, [ink.number])
    suspended = [standing(lead, f"2026-03-0{n}").suspended for n in (1, 2, 3)]
    assert suspended == [set(), {ink.number}, set()]
    ends = [lead.project.end_of(day(f"2026-03-0{n}")) for n in (1, 2, 3)]
    assert [ink in list_entries(lead, as_of=end) for end in ends] == [True, False, True]


def test_two_dates_differ_by_the_net_effect_of_what_lies_between(lead, member):
    with at("2026-03-01"):
        rent, blue, room, tea, ink, pen, _ = (
            add(member, statement)
            for statement in ("Rent is 1", "Blue", "Room 4", "Tea", "Ink", "Pen", "Untouched")
        )
    with at("2026-04-10"):
        rent = change(lead, member, rent, "Rent is 2", "Rent is 3")
        change(lead, member, blue, "Green", "Blue")
        approve(lead, retraction(member, change(lead, member, room, "Room 5")))
        change(lead, member, [tea, ink], "Tea and ink")
        approve(lead, correct(member, pen, "Pen", ends=Ending("work", "OPS-1")))
        add(member, "New")
        approve(lead, retraction(member, add(member, "Brief")))
    with at("2026-05-01"):
        change(lead, member, rent, "Rent is 4")
    assert differences(lead, "2026-04-10", "2026-04-30") == [
        ("restated", ["Pen"], "Pen"),
        ("changed", ["Tea", "Ink"], "Tea and ink"),
        ("removed", ["Room 4"], "Room 5"),
        ("changed and changed back", ["Blue"], "Blue"),
        ("changed", ["Rent is 1"], "Rent is 3"),
        ("added and removed", [], "Brief"),
        ("added", [], "New"),
    ]
    assert differences(lead, "2026-04-11", "2026-04-30") == []


def test_adopted_records_go_by_their_claimed_dates(lead):
    table = (
        "id,statement,status,date,ended,replaces\n"
        "1,Ended early,superseded,2020-01-01,2020-06-01,\n"
        "2,Undated end,deprecated,2020-01-01,,\n"
        "3,Heir,accepted,2021-01-01,,1\n"
    )
    bring(lead, table, "log.csv", adopt=True)
    assert said(lead, "2020-03-01") == ["Ended early"]
    assert differences(lead, "2020-02-01", "2020-12-01") == [
        ("removed", ["Ended early"], "Ended early")
    ]
    assert differences(lead, "2020-02-01", "2021-12-01") == [("changed", ["Ended early"], "Heir")]
    assert differences(lead, "2020-12-01", "2021-12-01") == [("added", [], "Heir")]
