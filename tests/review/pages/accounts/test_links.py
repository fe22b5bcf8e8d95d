import datetime
import re

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from memory.actions.people import deactivate_person, reactivate_person, set_email
from memory.permissions import OPERATOR
from review.installation import mail
from review.pages.accounts.links import password_link
from tests.review.pages.accounts.helpers import (
    NEW_PASSWORD,
    browser_of,
    ends_at,
    sign_in,
    use_link,
    who,
)
from tests.support.acts import fresh
from tests.support.server import wait_until

VOID = "has been used or has expired"


def test_a_link_sets_the_password_once_and_ends_earlier_sign_ins(client, member):
    earlier, rival = browser_of("mira"), Client()
    link = password_link(fresh(member.person))
    open_form = ends_at(rival.get(link, follow=True))

    assert "Sign in as mira" in use_link(client, link).text

    assert (who(client), who(earlier)) == (None, None)
    assert VOID in rival.get(open_form).text
    assert VOID in use_link(client, link, "a third password").text
    assert who(browser_of("mira", NEW_PASSWORD)) == "mira"


def test_a_link_lasts_three_days(client, member):
    link = password_link(member.person)
    for hours, is_void in [(71, False), (73, True)]:
        with time_machine.travel(timezone.now() + datetime.timedelta(hours=hours)):
            assert (VOID in client.get(link, follow=True).text) is is_void


def test_no_page_is_shown_at_an_address_that_holds_the_token(client, member):
    link = password_link(member.person)
    token = link.split("/")[-2]
    page = client.get(link, follow=True)
    assert "Choose a password" in page.text
    assert token not in ends_at(page) + page.text


def test_a_weak_password_does_not_use_up_the_link(client, member):
    link = password_link(member.person)
    assert "too common" in use_link(client, link, "password1").text
    assert "Password saved" in use_link(client, link).text


def test_reactivation_does_not_bring_a_link_back(client, member):
    link = password_link(member.person)
    deactivate_person(OPERATOR, member.person)
    reactivate_person(OPERATOR, member.person)
    assert VOID in client.get(link, follow=True).text


def test_a_new_password_lifts_the_limit_on_failed_attempts(client, member):
    for _ in range(5):
        sign_in(client, "mira", "wrong")
    use_link(client, password_link(member.person))
    assert who(browser_of("mira", NEW_PASSWORD)) == "mira"


@pytest.mark.parametrize("key", ["MQ/x-y", "%00/%00", "é/é", f"{'OTk5' * 20}/x", "MQ/set-password"])
def test_a_mangled_link_says_that_it_does_not_work(client, project, key):
    assert VOID in client.get(f"/accounts/welcome/{key}/", follow=True).text


def test_without_mail_the_page_says_to_ask_an_admin(client, db):
    page = client.get("/accounts/password/reset/")
    assert "Ask a site admin" in page.text
    assert 'name="email"' not in page.text


def ask(client, email):
    page = client.post("/accounts/password/reset/", {"email": email}, follow=True)
    return page.status_code, re.findall(r'class="notice[^>]*>([^<]*)', page.text)


def test_a_link_is_mailed_and_the_page_does_not_say_who_has_an_account(client, member, smtp):
    set_email(member.person, "mira@example.com")
    assert ask(client, "nobody@example.com") == ask(client, "Mira@example.com")

    [message] = wait_until(lambda: smtp.inbox, "the mail has come", 10)
    assert message["To"] == "mira@example.com"
    use_link(client, re.search(r"\S+/welcome/\S+", message.get_content())[0])
    assert who(browser_of("mira", NEW_PASSWORD)) == "mira"


def test_no_link_goes_to_an_address_that_is_not_confirmed(client, member, smtp, monkeypatch):
    monkeypatch.setattr(mail, "deliver_unseen", mail.deliver)
    assert ask(client, "mira@example.com") == ask(client, "nobody@example.com")
    assert smtp.inbox == []
    assert "Confirm email" in browser_of("mira").get("/accounts/").text


def test_an_address_gets_three_links_an_hour_whether_or_not_it_is_known(client, member, smtp):
    set_email(member.person, "mira@example.com")
    for email in ("nobody@example.com", "mira@example.com"):
        assert [ask(client, email)[0] for _ in range(4)] == [200, 200, 200, 429]
    wait_until(lambda: len(smtp.inbox) == 3, "the mail has come", 10)
