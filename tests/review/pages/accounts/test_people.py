import io
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from memory import tokens
from memory.actions.members import set_member
from memory.actions.people import create_person, set_admin
from memory.errors import WrongState
from memory.models import Door, Event, Person
from memory.permissions import OPERATOR, callers
from tests.review.pages.accounts.helpers import (
    NEW_PASSWORD,
    browser_of,
    sign_in,
    turn_on_totp,
    use_link,
    who,
)
from tests.support.acts import assert_verifies, fresh


def do(client, action, person):
    return client.post(f"/people/{person.pk}/change/", {"action": action}, follow=True)


def user(*arguments):
    call_command("user", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue().strip()


def test_an_admin_invites_someone_and_the_link_is_not_logged(as_admin, client, caplog):
    page = as_admin.post("/people/invite/", {"username": "ben", "email": "Ben@example.com"})
    use_link(client, link := page.context["link"])
    assert who(browser_of("ben@example.com", NEW_PASSWORD)) == "ben"
    assert "Site admin ada: invite ben" in caplog.text
    assert link.split("/")[-2] not in caplog.text


def test_a_taken_name_or_address_is_shown_beside_its_field(as_admin, member):
    for answers in ({"username": "LENA"}, {"username": "ben", "email": "lena@example.com"}):
        page = as_admin.post("/people/invite/", answers)
        assert (page.status_code, list(page.context["form"].errors)) == (409, [list(answers)[-1]])
    page = as_admin.post(f"/people/{member.person.pk}/", {"email": "lena@example.com"})
    assert (page.status_code, fresh(member.person).email) == (409, "mira@example.com")


def test_only_an_admin_reaches_these_pages(member):
    client, pk = browser_of("lena"), member.person.pk
    for path in ("", "invite/", f"{pk}/", f"{pk}/change/"):
        answers = {"action": "password-link", "username": "eve", "email": "eve@example.com"}
        assert client.post(f"/people/{path}", answers).status_code == 403


def test_an_admin_finds_people_and_sees_nothing_of_their_projects(as_admin, lead, member):
    assert list(as_admin.get("/people/?q=MIR").context["page"]) == [member.person]
    for path in ("/people/", f"/people/{lead.person.pk}/"):
        assert "orchard" not in as_admin.get(path).text.lower()
    assert as_admin.get("/p/orchard/").status_code == 404


def test_resetting_two_step_sign_in_also_signs_out_the_lost_phone(as_admin, member):
    turn_on_totp(phone := browser_of("mira"))
    do(as_admin, "reset-totp", member.person)
    assert (who(phone), who(browser_of("mira"))) == (None, "mira")


def test_the_last_active_admin_stays(as_admin, ada, member):
    for action in ("remove-admin", "deactivate"):
        assert "the only site admin" in do(as_admin, action, ada).text
    do(as_admin, "make-admin", member.person)
    do(as_admin, "remove-admin", ada)
    assert list(Person.objects.filter(is_admin=True)) == [member.person]


def test_of_two_admins_who_step_down_at_once_one_stays(transactional_db):
    admins = [create_person(name, is_admin=True) for name in ("ada", "bea")]
    together = Barrier(2)

    def step_down(person):
        connection.ensure_connection()
        together.wait()
        try:
            set_admin(OPERATOR, person, False)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(step_down, admin) for admin in admins]
    assert {type(attempt.exception()) for attempt in tries} == {WrongState, type(None)}
    assert Person.objects.filter(is_admin=True).count() == 1


def test_deactivation_ends_sign_ins_and_tokens_and_reactivation_brings_back_neither(
    as_admin, client, lead, member, token
):
    watched, idle = browser_of("mira"), browser_of("mira")

    do(as_admin, "deactivate", member.person)
    assert who(watched) is None
    assert "deactivated" in sign_in(client, "mira", follow=True).text
    assert "Reactivate it first" in do(as_admin, "password-link", member.person).text
    with pytest.raises(tokens.BadToken):
        tokens.authenticate(token, Door.API)

    do(as_admin, "reactivate", member.person)
    assert (who(idle), who(browser_of("mira"))) == (None, "mira")
    assert callers(member.person, Door.PAGE) == []
    set_member(lead, member.person, "member")
    with pytest.raises(tokens.BadToken):
        tokens.authenticate(token, Door.API)


def test_deactivation_is_an_event_in_each_of_their_projects(as_admin, member, outsider):
    set_member(outsider, member.person, "auditor")
    places = callers(member.person, Door.PAGE)

    do(as_admin, "deactivate", member.person)

    assert len(places) == 2
    for place in places:
        event = Event.objects.of(place.project).latest("pk")
        assert (event.type, event.subject) == ("member.set", f"member:{place.actor.number}")
        assert event.actor.is_system
        assert_verifies(place.project)


def test_an_only_lead_is_not_deactivated_and_leaves_no_other_project(as_admin, lead, outsider):
    set_member(lead, outsider.person, "member")

    page = do(as_admin, "deactivate", outsider.person)

    assert "only lead" in page.text
    assert "harbour" not in page.text.lower()
    with pytest.raises(CommandError, match="In harbour: hal is the only lead"):
        user("deactivate", "hal")
    assert len(callers(outsider.person, Door.PAGE)) == 2


def test_the_operator_gets_a_locked_out_admin_back_in(client, as_admin):
    turn_on_totp(as_admin)
    user("reset-totp", "ada")
    use_link(client, user("password-link", "ada"))
    assert who(browser_of("ada", NEW_PASSWORD)) == "ada"


def test_the_operator_deactivates_and_reactivates(member):
    Person.objects.filter(username="mira").update(email_confirmed=True)
    user("deactivate", "mira@example.com")
    assert who(browser_of("mira")) is None
    user("reactivate", "mira")
    assert who(browser_of("mira")) == "mira"
