import datetime
import re

import pytest
from django.core.management import call_command
from django.test import Client

from memory import clock
from memory.actions.invitations import bring_in, cancel_invitation, renew_invitation
from memory.actions.members import remove_member, set_member
from memory.actions.people import invite
from memory.actions.projects import change_project, create_project
from memory.errors import Forbidden, NotFound, WrongState
from memory.models import Door, Motion, Person
from memory.permissions import OPERATOR, Caller
from tests.review.pages.accounts.helpers import NEW_PASSWORD, browser_of, use_link, who
from tests.support.acts import add, approve, assert_verifies, correct, fresh, join
from tests.support.pages import buttons, submit, unwrapped

SETTINGS, HARBOUR = "/p/orchard/settings/", "/p/harbour/settings/"


def link_on(page):
    return re.search(r'id="link">([^<]+)', page.text)[1]


def works(link):
    return "new-password" in Client().get(link, follow=True).text


def invited(lead, name, role="member"):
    return bring_in(lead, name, role, invite=True).person


def test_a_lead_sees_who_has_not_joined_and_renews_their_link(signed_in, lead, member):
    lena, address = signed_in(lead), "O'Brien@example.com"
    first = link_on(submit(lena, SETTINGS, "Add person", username=address, invite="on"))
    page = unwrapped(lena.get(SETTINGS))
    assert re.search("Not joined yet.*o&#x27;brien@example.com · invited by lena", page)
    assert "link expired" not in page
    assert "brien@" not in browser_of("mira").get(SETTINGS).text
    with clock.stopped_at(clock.now() + datetime.timedelta(days=4)):
        assert "link expired" in unwrapped(lena.get(SETTINGS))

    earlier = lena.get(SETTINGS)
    second = link_on(submit(lena, SETTINGS, "New link for obrien"))

    assert "lena made a new link" in submit(lena, earlier, "Cancel invitation of obrien").text
    assert not works(first)
    stale = lena.get(SETTINGS)
    use_link(Client(), second)
    assert who(browser_of(address, NEW_PASSWORD)) == "obrien"
    assert "Not joined yet" not in lena.get(SETTINGS).text
    for button in ("New link for obrien", "Cancel invitation of obrien"):
        assert "obrien has joined meanwhile" in submit(lena, stale, button).text


def test_a_mistyped_invitation_is_cancelled_and_made_again(signed_in, lead):
    lena = signed_in(lead)
    wrong = link_on(submit(lena, SETTINGS, "Add person", username="nia@exmaple.com", invite="on"))

    assert "Their link is void" in submit(lena, SETTINGS, "Cancel invitation of nia").text
    right = link_on(submit(lena, SETTINGS, "Add person", username="nia@example.com", invite="on"))

    assert (works(wrong), works(right)) == (False, True)
    assert Person.objects.get(username="nia").email == "nia@example.com"
    assert_verifies(lead.project)


def test_each_address_gets_a_username_of_its_own(signed_in, lead, assistant):
    addresses = ["ben@a.example", "Ben@b.example", "ben@b.test", "system@a.example", "'@a.example"]
    names = [invited(lead, a).username for a in (*addresses, "scheduler-bot@a.example")]
    assert names == ["ben", "ben.b", "ben.b-2", "system.a", "guest", "scheduler-bot.a"]

    page = submit(signed_in(lead), SETTINGS, "Add person", username="ben@@", invite="on")
    assert page.context["form"].errors == {"username": ["Enter a valid email address."]}


def test_an_invitee_is_added_to_a_second_project_by_address(signed_in, lead, outsider, capsys):
    lena, typed = signed_in(lead), {"username": "Nia@example.com"}
    link = link_on(submit(lena, SETTINGS, "Add person", **typed, invite="on"))
    create_project(OPERATOR, "mill", [lead.person])
    page = submit(lena, "/p/mill/settings/", "Add person", **typed, invite="on")
    assert "nia is now in the project, as member. They already have an account" in page.text

    # Lena chose who holds the account, so a lead elsewhere is told before it gets in.
    hal, nia = signed_in(outsider), Person.objects.get(username="nia")
    asked = submit(hal, HARBOUR, "Add person", **typed)
    assert "lena gave it when inviting nia" in asked.text
    assert nia.memberships.count() == 2
    submit(hal, asked, "Add person", trusted="nia")
    assert nia.memberships.count() == 3

    assert "New link for nia" not in buttons(hal.get(HARBOUR))
    assert "Their account stays" in submit(hal, HARBOUR, "Cancel invitation of nia").text
    assert works(link)
    call_command("member", "add", "harbour", "nia@example.com", "--role", "auditor")
    assert "Nobody has confirmed nia@example.com" in capsys.readouterr().err


def test_no_lead_gets_a_link_that_opens_more_than_they_could_give(lead, second_lead, outsider):
    nia, theirs = invited(lead, "nia"), invited(outsider, "ola")
    made_by_admin = invite(OPERATOR, "ada")
    with pytest.raises(NotFound):
        renew_invitation(lead, theirs.pk)
    for person in (theirs, made_by_admin):
        set_member(lead, person, "member")
        with pytest.raises(Forbidden):
            renew_invitation(lead, person.pk)
    assert cancel_invitation(lead, made_by_admin.pk).is_active

    renew_invitation(second_lead, nia.pk)
    change_project(lead, policy="independent")
    with pytest.raises(Forbidden):
        renew_invitation(lead, nia.pk)


def test_an_invitation_that_waits_for_another_lead_can_be_cancelled(signed_in, lead, second_lead):
    change_project(lead, policy="independent")
    nia = invited(lead, "nia")

    submit(signed_in(second_lead), SETTINGS, "Cancel invitation of nia")

    assert (fresh(nia).is_active, Motion.objects.get().fate) == (False, "lapsed")


def test_adding_a_lead_again_does_not_demote_them(signed_in, lead, second_lead):
    page = submit(signed_in(lead), SETTINGS, "Add person", username="leo")
    assert "leo is already in the project, as lead" in page.text
    assert Caller.find(second_lead.person, "orchard", Door.PAGE).role == "lead"


def test_someone_who_never_signed_in_is_no_second_reviewer(client, lead):
    entry = add(lead, "Tea is at four.")
    nia, _ = invited(lead, "nia", "lead"), invited(lead, "ola")

    entry = approve(lead, correct(lead, entry, "Tea is at five."))
    assert entry.self_accepted
    with pytest.raises(WrongState, match="needs two leads"):
        change_project(lead, policy="independent")
    with pytest.raises(WrongState, match="only lead"):
        remove_member(lead, lead.person)
    mira = join(lead.project, "mira", "member")
    entry = approve(mira, correct(lead, entry, "Tea is at six."))

    client.force_login(nia)
    with pytest.raises(Forbidden):
        approve(mira, correct(lead, entry, "Tea is at seven."))
    change_project(lead, policy="independent")
