"""Who may be called what in a project."""

import pytest

from memory.actions.assistants import add_assistant, revoke_assistant
from memory.actions.members import set_member
from memory.actions.people import create_person
from memory.actions.record_check import record_check
from memory.errors import WrongState
from memory.models import Door
from memory.reads.entries import get_entry
from memory.reads.history.archived import actors_named
from memory.tokens import authenticate
from tests.support.acts import add


def test_two_people_can_each_have_a_claude_and_are_told_apart(lead, member):
    lenas = add_assistant(lead, "claude", lead.person).assistant.actor
    miras = authenticate(add_assistant(member, "claude", member.person).secret, Door.API)

    assert (str(lenas), str(miras.actor)) == ("claude", "mira’s claude")
    assert actors_named(lead.project, "mira’s claude") == [miras.actor]
    record_check(miras, add(member, "Use room 4").number, "gone")
    assert "report by mira’s claude" in get_entry(lead, 1).marks[0].detail
    with pytest.raises(WrongState, match="lena has an assistant called"):
        add_assistant(lead, "Claude", lead.person)
    revoke_assistant(lead, lenas.number)
    assert add_assistant(lead, "claude", lead.person).assistant.actor != lenas


def test_no_name_is_both_a_persons_and_an_assistants(lead, member):
    for name in ("Mira", "mi\u200bra", "system"):
        with pytest.raises(WrongState, match="is taken"):
            add_assistant(lead, name, lead.person)
    revoke_assistant(lead, add_assistant(lead, "claude", lead.person).assistant.actor.number)

    with pytest.raises(WrongState, match="no person can"):
        set_member(lead, create_person("Claude"), "auditor")
