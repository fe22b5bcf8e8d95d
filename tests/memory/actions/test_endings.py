import datetime

import pytest

from memory import clock
from memory.actions.assistants import set_may_end
from memory.actions.declare_ending import declare_ending
from memory.actions.projects import change_project
from memory.errors import Forbidden, Invalid, Throttled, WrongState
from memory.limits import LIMITS
from memory.models.content import Ending
from tests.support.acts import add, approve, assert_verifies, correct, fresh, pending, served

FIRST_OF_JULY = Ending("date", "2091-07-01")
OPS_142 = Ending("work", "OPS-142")


def at(moment):
    return clock.stopped_at(datetime.datetime.fromisoformat(moment))


@pytest.mark.parametrize(
    ("zone", "midnight"),
    [
        ("UTC", "2091-07-02T00:00Z"),
        ("Pacific/Auckland", "2091-07-01T12:00Z"),
        ("America/Los_Angeles", "2091-07-02T07:00Z"),
    ],
)
def test_a_date_ends_an_entry_when_that_day_ends_in_the_projects_zone(lead, zone, midnight):
    change_project(lead, time_zone=zone)
    lead = lead.again()
    add(lead, "The freeze is on", ends=FIRST_OF_JULY)
    with clock.stopped_at(
        datetime.datetime.fromisoformat(midnight) - datetime.timedelta(seconds=1)
    ):
        assert served(lead) == ["The freeze is on"]
    with at(midnight):
        assert served(lead) == []


def test_whoever_reads_next_the_system_signs_the_expiry_as_of_the_due_time(
    project, member, auditor
):
    entry = add(member, "The freeze is on", ends=FIRST_OF_JULY)
    add(member, "So we do not deploy", premises=[entry.number])
    with at("2091-09-15T10:00Z"):
        assert served(auditor) == []
    entry = fresh(entry)
    assert (entry.state, entry.decided_by.type) == ("expired", "system")
    assert entry.retired_at.isoformat().startswith("2091-07-01T23:59:59")
    assert_verifies(project)


def test_an_act_meets_the_expiry_before_any_read_has(lead, member):
    entry = add(member, "The freeze is on", ends=FIRST_OF_JULY)
    extension = correct(member, entry, entry.statement, ends=Ending("date", "2091-12-01"))
    with at("2091-07-02T00:00Z"), pytest.raises(WrongState, match="outdated"):
        approve(lead, extension)


def test_an_extended_entry_outlives_its_first_date_with_its_dependents(lead, member):
    entry = add(member, "The freeze is on", ends=FIRST_OF_JULY)
    add(member, "So we do not deploy", premises=[entry.number])
    approve(lead, correct(member, entry, entry.statement, ends=Ending("date", "2091-12-01")))
    with at("2091-07-02T00:00Z"):
        assert served(member) == ["The freeze is on", "So we do not deploy"]


def test_a_date_that_has_passed_is_neither_added_nor_accepted(lead, member, assistant):
    proposal = add(assistant, "The freeze is on", ends=FIRST_OF_JULY).proposal
    with at("2091-07-02T00:00Z"):
        with pytest.raises(Invalid, match="has passed"):
            approve(lead, proposal)
        with pytest.raises(Invalid, match="has passed"):
            add(member, "The office is shut", ends=FIRST_OF_JULY)


def test_declaring_expires_the_entries_with_that_condition_however_it_is_spelt(member):
    ended = add(member, "Use the old queue", ends=Ending("work", "ops-142."))
    add(member, "Use the old cache", ends=Ending("work", "OPS-14"))
    add(member, "Use the old host", ends=Ending("trigger", "OPS-142"))
    assert declare_ending(member, OPS_142, "it shipped") == ([ended.number], [])
    assert (fresh(ended).state, fresh(ended).retired_reason) == ("expired", "it shipped")
    assert served(member) == ["Use the old host", "Use the old cache"]


def test_an_unticked_entry_outlives_the_declaration(member):
    ticked = add(member, "Use the old queue", ends=OPS_142)
    add(member, "Use the old cache", ends=OPS_142)
    declare_ending(member, OPS_142, "it shipped", only=[ticked.number, 10**30])
    assert served(member) == ["Use the old cache"]


@pytest.mark.parametrize("ending", [Ending("trigger", "Its source changes."), FIRST_OF_JULY])
def test_a_date_and_a_change_of_source_are_never_declared(member, ending):
    add(member, "Use the old queue", ends=ending)
    with pytest.raises(Invalid):
        declare_ending(member, ending, "it happened")


def test_an_assistants_declaration_waits_and_is_filed_once(project, lead, member, assistant):
    entry = add(member, "Use the old queue", ends=OPS_142)
    first = declare_ending(assistant, OPS_142, "it shipped")
    assert declare_ending(assistant, OPS_142, "it really did") == first
    assert served(member) == ["Use the old queue"]
    [proposal] = pending(project)
    approve(lead, proposal)
    assert (fresh(entry).state, fresh(entry).proposed_by) == ("expired", assistant.actor)


def test_a_declaration_past_an_assistants_limit_files_nothing(
    project, member, assistant, monkeypatch
):
    monkeypatch.setattr(LIMITS, "pending_proposals", 1)
    add(member, "Use the old queue", ends=OPS_142)
    add(member, "Use the old cache", ends=OPS_142)
    with pytest.raises(Throttled):
        declare_ending(assistant, OPS_142, "it shipped")
    assert pending(project) == []


def test_may_end_covers_work_only_and_history_names_the_lead(lead, member, assistant):
    work = add(member, "Use the old queue", ends=OPS_142)
    add(member, "Use the old cache", ends=Ending("trigger", "we move"))
    with pytest.raises(Forbidden):
        set_may_end(member, assistant.actor.number, True)
    set_may_end(lead, assistant.actor.number, True)
    assert declare_ending(assistant, OPS_142, "it shipped").expired == [work.number]
    assert declare_ending(assistant, Ending("trigger", "we move"), "we did").expired == []
    assert fresh(work).granted_by == lead.actor


def test_under_independent_every_declaration_waits(lead, second_lead, member, assistant):
    add(member, "Use the old queue", ends=OPS_142)
    set_may_end(lead, assistant.actor.number, True)
    change_project(lead, policy="independent")
    for caller in (assistant, lead):
        assert declare_ending(caller, OPS_142, "it shipped") == ([], [1])
