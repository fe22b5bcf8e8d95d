from dataclasses import replace

import pytest

from memory import tokens
from memory.actions.assistants import add_assistant
from memory.actions.curate import curate
from memory.actions.members import remove_member, set_member
from memory.actions.projects import change_project
from memory.actions.record_check import record_check
from memory.actions.refuse import refuse
from memory.errors import Forbidden, NotFound, WrongState
from memory.models import Door
from tests.support.acts import add, approve, assert_verifies, correct, fresh, retraction, served


def assistant_of(owner):
    return tokens.authenticate(add_assistant(owner, "own-bot", owner.person).secret, Door.API)


@pytest.fixture
def independent(lead, second_lead):
    change_project(lead, policy="independent")


def test_an_auditor_and_their_assistant_only_read(member, auditor):
    entry = add(member, "Labels are blue")
    for reader in (auditor, assistant_of(auditor)):
        assert served(reader) == ["Labels are blue"]
        with pytest.raises(Forbidden):
            add(reader, "Labels are green")
        with pytest.raises(Forbidden):
            record_check(reader, entry.number, "gone")


def test_a_member_does_not_decide_pin_or_manage(lead, member, assistant):
    entry = add(member, "Labels are blue")
    proposal = correct(assistant, entry, "Labels are green")
    for act in (
        lambda: approve(member, proposal),
        lambda: refuse(member, [proposal.number], "no"),
        lambda: curate(member, entry.number, pinned=True),
        lambda: set_member(member, member.person, "lead"),
        lambda: change_project(member, name="Mine"),
    ):
        with pytest.raises(Forbidden):
            act()


@pytest.mark.parametrize("door", list(Door))
def test_a_leads_assistant_never_decides_by_any_door(lead, member, door):
    proposal = retraction(member, add(member, "Labels are blue"))
    with pytest.raises(Forbidden):
        approve(replace(assistant_of(lead), door=door), proposal)


@pytest.mark.parametrize("door", [Door.API, Door.MCP, Door.COMMAND])
def test_a_lead_decides_only_in_the_browser(lead, member, door):
    proposal = retraction(member, add(member, "Labels are blue"))
    with pytest.raises(Forbidden, match="browser"):
        approve(replace(lead, door=door), proposal)


def test_an_assistant_does_not_mark_an_entry_as_its_own_decision(assistant):
    with pytest.raises(Forbidden, match="Only a person"):
        add(assistant, "Labels are blue", own_decision=True)


def test_with_two_leads_only_the_other_accepts(lead, second_lead, member):
    proposal = correct(lead, add(lead, "Labels are blue"), "Labels are green")
    for caller in (lead, member):
        with pytest.raises(Forbidden):
            approve(caller, proposal)
    assert not approve(second_lead, proposal).self_accepted


def test_a_member_decides_for_the_only_lead(lead, member, auditor):
    proposal = correct(lead, add(lead, "Labels are blue"), "Labels are green")
    with pytest.raises(Forbidden, match="A member can"):
        approve(lead, proposal)
    with pytest.raises(Forbidden):
        approve(auditor, proposal)
    assert approve(member, proposal).accepted_by == member.actor


def test_a_lead_with_nobody_to_ask_accepts_their_own_and_is_labelled(project, lead, auditor):
    old = add(lead, "Labels are blue")
    proposal = correct(lead, old, "Labels are green")
    assert approve(lead, proposal).self_accepted
    assert fresh(proposal).self_accepted
    assert fresh(old).retired_self_accepted
    assert_verifies(project)


def test_under_standard_a_lead_accepts_what_their_assistant_proposes(lead, second_lead):
    proposal = add(assistant_of(lead), "Labels are blue").proposal
    assert served(lead) == []
    assert not approve(lead, proposal).self_accepted


def test_under_independent_another_lead_must(independent, lead, second_lead):
    proposal = add(assistant_of(lead), "Labels are blue").proposal
    with pytest.raises(Forbidden, match="another lead"):
        approve(lead, proposal)
    assert approve(second_lead, proposal).accepted_by == second_lead.actor


def test_under_independent_even_a_leads_new_entry_waits(independent, lead, second_lead):
    proposal = add(lead, "Labels are blue").proposal
    assert served(lead) == []
    approve(second_lead, proposal)
    assert served(lead) == ["Labels are blue"]


def test_independent_review_is_not_chosen_with_one_lead(lead, member):
    with pytest.raises(WrongState, match="two leads"):
        change_project(lead, policy="independent")


def test_independent_review_keeps_its_two_leads(independent, lead, second_lead):
    with pytest.raises(WrongState, match="two leads"):
        set_member(lead, second_lead.person, "member")


def test_the_last_lead_neither_leaves_nor_steps_down(lead, member):
    with pytest.raises(WrongState, match="only lead"):
        remove_member(lead, lead.person)
    with pytest.raises(WrongState, match="only lead"):
        set_member(lead, lead.person, "auditor")
    set_member(lead, member.person, "lead")
    remove_member(lead, lead.person)
    with pytest.raises(NotFound):
        add(lead, "Labels are blue")


def test_a_lead_demoted_while_reading_the_page_cannot_accept(lead, second_lead, member):
    proposal = retraction(member, add(member, "Labels are blue"))
    set_member(second_lead, lead.person, "member")
    with pytest.raises(Forbidden):
        approve(lead, proposal)


def test_an_assistant_loses_a_right_the_moment_its_owner_does(lead, member, assistant):
    set_member(lead, member.person, "auditor")
    with pytest.raises(Forbidden):
        add(assistant, "Labels are blue")


def test_old_tokens_stay_dead_when_a_removed_member_comes_back(project, lead, member, token):
    remove_member(lead, member.person)
    set_member(lead, member.person, "member")
    with pytest.raises(tokens.BadToken):
        tokens.authenticate(token, Door.API)
    assert_verifies(project)
