import datetime
import re

import time_machine
from django.utils import timezone

from tests.review.pages.accounts.helpers import NEW_PASSWORD, browser_of, who
from tests.support.acts import PASSWORD, fresh


def change_password(client, current=PASSWORD, again=NEW_PASSWORD):
    answers = {"current_password": current, "new_password1": NEW_PASSWORD, "new_password2": again}
    return client.post("/accounts/password/change/", answers)


def ask_for_code(client, email, password=PASSWORD):
    return client.post("/accounts/email/", {"email": email, "current_password": password})


def confirm(client, smtp):
    code = re.search(r"(?m)^\w{10}(?=\s*$)", smtp.inbox[-1].get_content())[0]
    return client.post("/accounts/email/confirm/", {"code": code.lower()}, follow=True)


def test_changing_my_password_signs_out_my_other_browsers(member):
    here, there = browser_of("mira"), browser_of("mira")
    change_password(here)
    assert (who(here), who(there)) == ("mira", None)
    assert who(browser_of("mira", NEW_PASSWORD)) == "mira"


def test_changing_my_password_takes_the_current_one_and_the_new_one_twice(member):
    client = browser_of("mira")
    assert "not your password" in change_password(client, current="wrong").text
    assert "differ" in change_password(client, again="a slip of the finger").text
    assert fresh(member.person).check_password(PASSWORD)


def test_a_new_address_counts_only_once_its_code_is_entered(member, smtp):
    client = browser_of("mira")
    assert "not your password" in ask_for_code(client, "boss@example.com", "wrong").text
    ask_for_code(client, "Boss@example.com")
    assert "not the code" in client.post("/accounts/email/confirm/", {"code": "gäss"}).text
    assert fresh(member.person).email == "mira@example.com"

    confirm(client, smtp)

    person = fresh(member.person)
    assert (person.email, person.email_confirmed) == ("boss@example.com", True)


def test_a_code_lasts_an_hour(member, smtp):
    client = browser_of("mira")
    ask_for_code(client, "new@example.com")
    with time_machine.travel(timezone.now() + datetime.timedelta(minutes=61)):
        assert "expired" in confirm(client, smtp).text
    assert fresh(member.person).email == "mira@example.com"


def test_only_its_holder_learns_that_an_address_is_taken(member, smtp):
    client = browser_of("mira")
    assert ask_for_code(client, "lena@example.com").status_code == 302
    assert "already an account" in confirm(client, smtp).text
    assert fresh(member.person).email == "mira@example.com"


def test_an_address_that_the_mail_server_refuses_is_reported(member, smtp):
    smtp.refusing.add("typo@example.com")
    assert "could not be sent" in ask_for_code(browser_of("mira"), "typo@example.com").text


def test_without_mail_only_an_admin_changes_an_address(member):
    client = browser_of("mira")
    ask_for_code(client, "boss@example.com")
    assert fresh(member.person).email == "mira@example.com"
    assert "a site admin can change it" in client.get("/accounts/").text
