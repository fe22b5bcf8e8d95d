import datetime

import pytest
import time_machine
from allauth.mfa.models import Authenticator
from django.utils import timezone

from memory.actions.members import set_member
from memory.actions.projects import change_project
from memory.actions.propose import propose
from review.pages.accounts.links import password_link
from tests.review.pages.accounts.helpers import (
    ENTER_CODE,
    NEW_PASSWORD,
    SET_UP,
    browser_of,
    code_for,
    ends_at,
    sign_in,
    turn_on_totp,
    use_link,
    who,
)
from tests.support.acts import PASSWORD, draft, fresh, pending

CODES = "/accounts/2fa/recovery-codes/"
TURN_OFF = "/accounts/2fa/totp/deactivate/"


def enter(code, name="lena"):
    client = browser_of(name)
    assert who(client) is None
    client.post(ENTER_CODE, {"code": code})
    return who(client)


@pytest.fixture
def strict(lead):
    change_project(lead, require_totp=True)


def test_each_code_from_the_app_or_the_recovery_list_signs_in_once(project):
    key, recovery = turn_on_totp(browser_of("lena"))
    for code in (code_for(key), recovery[0]):
        assert [enter(code), enter(code)] == ["lena", None]


def test_turning_it_on_signs_out_the_browsers_that_gave_no_code(project):
    here, there = browser_of("lena"), browser_of("lena")
    turn_on_totp(here)
    assert (who(here), who(there)) == ("lena", None)


def test_the_key_is_stored_encrypted_and_recovery_codes_are_shown_to_one_browser_for_a_while(
    project,
):
    client = browser_of("lena")
    key, recovery = turn_on_totp(client)
    assert key not in str(list(Authenticator.objects.values("data")))
    assert recovery[0] in client.get(CODES).text
    other = browser_of("lena")
    other.post(ENTER_CODE, {"code": recovery[1]})
    assert "You have 9 left" in other.get(CODES).text
    with time_machine.travel(timezone.now() + datetime.timedelta(minutes=11)):
        client.post("/accounts/reauthenticate/", {"password": PASSWORD})
        assert "You have 9 left" in client.get(CODES).text


def test_new_recovery_codes_replace_the_old(project):
    client = browser_of("lena")
    _, old = turn_on_totp(client)
    new = client.post("/accounts/2fa/recovery-codes/generate/", follow=True).context["unused_codes"]
    assert [enter(old[0]), enter(new[0])] == [None, "lena"]


def test_five_wrong_codes_close_the_second_step_for_a_while(project):
    key, _ = turn_on_totp(browser_of("lena"))
    for _ in range(5):
        enter("wrong")
    assert enter(code_for(key)) is None


def test_the_second_step_survives_an_empty_post_and_can_be_cancelled(project):
    turn_on_totp(browser_of("lena"))
    client = browser_of("lena")
    assert "required" in client.post(ENTER_CODE).context["form"].errors["code"][0]
    assert ends_at(client.post("/accounts/logout/", follow=True)) == "/accounts/login/"


def test_a_password_link_does_not_skip_the_second_step(client, lead):
    turn_on_totp(browser_of("lena"))
    use_link(client, password_link(fresh(lead.person)))
    assert who(client) is None
    assert sign_in(client, "lena", NEW_PASSWORD).url == ENTER_CODE


def test_turning_it_off_long_after_signing_in_asks_for_the_password(project):
    client = browser_of("lena")
    turn_on_totp(client)
    with time_machine.travel(timezone.now() + datetime.timedelta(minutes=6)):
        asking = client.post(TURN_OFF).url
        assert Authenticator.objects.exists()
        client.post(asking, {"password": PASSWORD}, follow=True)
    assert not Authenticator.objects.exists()


@pytest.mark.parametrize(
    "path", ["/", "/queue/", "/proposals/", "/p/orchard/", "/p/orchard/history/"]
)
def test_a_lead_sets_it_up_before_any_page_that_shows_a_project_that_requires_it(strict, path):
    client = browser_of("lena")
    page = client.get(path, follow=True)
    assert ends_at(page) == SET_UP
    assert "Leads of <b>Orchard</b> must" in page.text
    assert client.get(path, headers={"HX-Request": "true"})["HX-Redirect"] == SET_UP

    turn_on_totp(client)
    assert ends_at(client.get(path, follow=True)) in (path, "/queue/")


def test_a_lead_without_it_can_neither_decide_nor_lift_the_requirement(strict, project, assistant):
    proposal = propose(assistant, "add", draft("Mail goes out at noon.")).proposal
    client = browser_of("lena")
    refusal = {"decision": "refuse", "note": "no"}
    assert client.post(f"/p/orchard/proposals/{proposal.number}/", refusal).url == SET_UP
    settings = {"name": "Orchard", "policy": "standard", "time_zone": "UTC"}
    assert client.post("/p/orchard/settings/", settings).url == SET_UP
    assert (pending(project), fresh(project).require_totp) == ([proposal], True)


def test_the_requirement_leaves_members_and_other_projects_alone(strict, lead, member, outsider):
    set_member(outsider, lead.person, "lead")
    assert browser_of("mira").get("/queue/").status_code == 200
    assert browser_of("lena").get("/p/harbour/").status_code == 200
    assert browser_of("hal").get("/p/orchard/").status_code == 404


def test_removing_the_authenticator_closes_the_project_again(strict):
    client = browser_of("lena")
    turn_on_totp(client)
    assert client.post(TURN_OFF).url == SET_UP
    assert client.get("/p/orchard/").url == SET_UP
