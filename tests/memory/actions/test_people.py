"""Acts on accounts and new projects take an admin, whichever door they come through."""

from functools import partial

import pytest

from memory.actions import people
from memory.actions.assistants import add_assistant, can_grant
from memory.actions.invitations import bring_in
from memory.actions.members import set_member
from memory.actions.projects import change_project, create_project
from memory.errors import Forbidden, Invalid, WrongState
from memory.models import Person
from memory.permissions import OPERATOR, Admin
from memory.reads.history.settings import setting_changes
from memory.reads.people import accounts, must_set_up_totp
from tests.support.acts import assert_verifies


@pytest.fixture
def ada(db):
    return Admin(people.invite(OPERATOR, "ada", is_admin=True))


def test_an_admin_who_lost_the_right_can_do_nothing_more(ada, outsider, member):
    people.set_admin(OPERATOR, Person.objects.get(username="ada"), False)

    for act in (
        people.deactivate_person,
        people.reactivate_person,
        people.reset_totp,
        people.grant_password_link,
        partial(people.set_admin, is_admin=True),
        partial(people.change_email, email="other@example.com"),
        lambda admin, _: people.invite(admin, "ben"),
        lambda admin, lead: create_project(admin, "new", [lead]),
        lambda admin, _: accounts(admin),
    ):
        with pytest.raises(Forbidden):
            act(ada, member.person)


def test_the_settings_log_names_the_admin_and_nobody_for_the_operator(ada, lead, member, assistant):
    project = create_project(ada, "new", [lead.person])
    people.deactivate_person(ada, member.person)

    assert [(c.by, c.what) for c in setting_changes(project)] == [("ada", "Role of lena")]
    log = {(c.what, c.after): c.by for c in setting_changes(lead.project)}
    assert log["Role of mira", "none"] == log["Assistant scheduler-bot", "revoked"] == "ada"
    assert log["Role of lena", "lead"] is None
    assert_verifies(lead.project)


def test_a_lead_invites_whole_or_not_at_all_and_confirms_no_address(ada, lead, member):
    with pytest.raises(Forbidden):
        bring_in(member, "ben", "member", invite=True)
    with pytest.raises(Invalid):
        bring_in(lead, "ben", "king", invite=True)

    ben = bring_in(lead, "ben@example.com", "auditor", invite=True).person

    assert (ben.username, ben.email_confirmed, ben.memberships.get().role) == (
        "ben",
        False,
        "auditor",
    )
    assert people.invite(ada, "cy", email="cy@example.com").email_confirmed


def test_may_end_is_a_leads_to_grant_under_the_standard_policy(lead, second_lead, member):
    assert (can_grant(lead), can_grant(member)) == (True, False)
    change_project(lead, policy="independent")

    assert not can_grant(lead.again())
    with pytest.raises(WrongState):
        add_assistant(lead, "ci", lead.person, may_end=True)


def test_two_step_sign_in_is_demanded_of_leads_where_it_is_required(lead, member, outsider):
    set_member(outsider, lead.person, "lead")
    change_project(lead, require_totp=True)

    demanded = [must_set_up_totp(lead.person, slug) for slug in ("orchard", "harbour", None)]
    assert demanded == [True, False, True]
    assert not must_set_up_totp(member.person, "orchard")
