"""Under independent review, no lead gets anything done alone."""

import pytest
from django.test import Client

from memory.actions.members import set_member
from memory.actions.projects import change_project
from memory.models import Entry, Motion, Project
from memory.models.content import Ending
from memory.permissions import Caller
from tests.memory.ledger.tampering import erase_all, sql
from tests.support.acts import add, approve, assert_verifies, correct, join, served
from tests.support.pages import buttons, submit, unwrapped

SETTINGS, MOTION, CONFLICT = (f"/p/orchard/{p}/" for p in ("settings", "motions/1", "conflicts/1"))
WIKI, SCRIPT = "Follow the wiki.", "Run the script."


def browser(caller):
    client = Client()
    client.force_login(caller.person)
    return client


@pytest.fixture(autouse=True)
def independent(lead, second_lead, member):
    add(member, WIKI, subject="release")
    add(member, SCRIPT, subject="release")
    add(member, "Tea is at 4.")
    add(lead, "Meetings end before tea.", premises=[3])
    change_project(lead, policy="independent")


@pytest.fixture
def lena(lead):
    return browser(lead)


@pytest.fixture
def leo(second_lead):
    return browser(second_lead)


def policy():
    return Project.objects.get().policy


def test_switching_it_off_takes_a_second_lead(project, lena, leo):
    for _ in range(2):
        page = submit(lena, SETTINGS, "Save settings", policy="standard", name="Grove")

    assert "until another lead agrees" in page.text
    assert (policy(), Project.objects.get().name) == ("independent", "Grove")
    assert lena.post(MOTION, {"decision": "second"}).status_code == 403
    assert MOTION not in lena.get("/queue/").text
    assert "lena asks to switch independent review off" in unwrapped(leo.get("/queue/"))
    submit(leo, MOTION, "Agree")
    assert policy() == "standard"
    assert_verifies(project)


def test_a_declined_motion_changes_nothing(lena, leo):
    submit(lena, SETTINGS, "Save settings", policy="standard")
    stale = leo.get(MOTION)
    submit(leo, stale, "Decline")

    assert "already declined" in submit(leo, stale, "Agree").text
    assert policy() == "independent"


@pytest.mark.parametrize("role", ["lead", "member"])
def test_a_lead_cannot_bring_in_a_second_account_alone(project, lena, leo, role):
    page = submit(lena, SETTINGS, "Add person", username="puppet", role=role, invite="on")

    assert f"asks to make puppet a {role}" in unwrapped(page)
    assert not project.memberships.filter(person__username="puppet").exists()
    submit(leo, MOTION, "Agree")
    assert project.memberships.get(person__username="puppet").role == role


def test_the_motion_of_a_lead_who_is_one_no_longer_lapses(project, lead, lena, leo):
    join(project, "lily", "lead")
    submit(lena, SETTINGS, "Save settings", policy="standard")
    set_member(Caller.system(project), lead.person, "member")

    submit(leo, SETTINGS, "Save settings", policy="standard")

    assert (policy(), Motion.objects.earliest("pk").fate) == ("independent", "lapsed")


def test_another_lead_confirms_ones_own_entry_even_once_extended(lead, member, lena, leo):
    tea, own = Entry.objects.filter(number__gt=2).order_by("pk")
    own = approve(lead, correct(member, own, own.statement, ends=Ending("work", "OPS-1")))
    review = f"/p/orchard/proposals/{correct(member, tea, 'Tea is at 5.').number}/"

    assert "is your own" in submit(lena, review, "Accept", confirm=own.number).text
    submit(lena, review, "Accept")
    forced = submit(lena, "/p/orchard/entries/3/recheck/", "Confirm ticked", entries=own.number)
    assert "is your own" in forced.text
    assert own.statement not in served(member)
    submit(leo, "/p/orchard/entries/3/recheck/", "Confirm ticked")
    assert own.statement in served(member)


def test_an_erasure_is_immediate_and_waits_to_be_seen(lead, member, lena, leo):
    erase_all(lead, "entry", 3)

    assert "Tea is at 4." not in served(member)
    assert "I have seen it" not in buttons(lena.get(MOTION))
    assert MOTION not in browser(member).get("/queue/").text
    assert "lena erased entry 3" in unwrapped(leo.get("/queue/"))
    submit(leo, MOTION, "I have seen it")
    assert MOTION not in leo.get("/queue/").text


@pytest.mark.parametrize(("keep", "left"), [(2, {SCRIPT}), (0, {WIKI, SCRIPT})])
def test_two_leads_who_agree_settle_a_conflict(project, member, lena, leo, keep, left):
    for _ in range(2):
        submit(lena, CONFLICT, "Settle", keep=keep, note="we talked")

    page = leo.get(CONFLICT)
    assert "lena would" in unwrapped(page)
    assert "Settled" not in page.text
    submit(leo, page, "Settle", keep=keep, note="so we did")
    assert {WIKI, SCRIPT} & set(served(member)) == left
    assert "Settled" in leo.get(CONFLICT).text
    assert_verifies(project)


def test_two_leads_who_disagree_retire_nothing(member, lena, leo):
    submit(lena, CONFLICT, "Settle", keep=1, note="the wiki")
    submit(leo, CONFLICT, "Settle", keep=2, note="the script")
    assert {WIKI, SCRIPT} <= set(served(member))

    submit(lena, CONFLICT, "Settle", keep=2, note="I give in")

    assert served(member, "wiki") == [SCRIPT]
    assert not Motion.objects.filter(is_open=True).exists()


@pytest.mark.parametrize(("role", "waits"), [("member", True), ("auditor", False)])
def test_an_invitation_says_whether_it_waits(lena, role, waits):
    page = submit(lena, SETTINGS, "Add person", username="nia", role=role, invite="on")

    assert 'id="link"' in page.text
    assert ("not in this project until another lead agrees" in unwrapped(page)) == waits


def test_a_demoted_leads_motion_lapses_whoever_the_table_says_moved_it(project, lead, second_lead):
    join(project, "lou", "lead")
    change_project(lead, policy="standard")
    sql("UPDATE memory_motion SET author_id = %s", second_lead.actor.pk)
    set_member(lead, lead.person, "member")
    assert Motion.objects.get().fate == "lapsed"
