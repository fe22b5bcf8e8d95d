import datetime

import httpx2
import pytest
import time_machine
from django.utils import timezone

from memory.actions.people import create_person
from memory.errors import Invalid
from tests.review.pages.accounts.helpers import browser_of, sign_in, who
from tests.support.acts import PASSWORD


@pytest.mark.parametrize("name", ["lena", "LENA", "Lena@Example.com"])
def test_a_person_signs_in_by_username_or_email(project, name):
    assert who(browser_of(name)) == "lena"


def test_signing_out_takes_a_post(project):
    client = browser_of("lena")
    client.get("/accounts/logout/")
    assert who(client) == "lena"
    client.post("/accounts/logout/")
    assert who(client) is None


@pytest.mark.parametrize("path", ["signup/", "3rdparty/signup/", "3rdparty/", "password/set/"])
def test_there_is_no_sign_up_and_no_page_that_we_do_not_use(client, db, path):
    assert client.get(f"/accounts/{path}").status_code == 404


def test_a_wrong_password_and_an_unknown_name_get_the_same_answer(client, project):
    for name in ("lena", "nobody", "nobody@example.com"):
        assert "That name and password do not match." in sign_in(client, name, "wrong").text


def test_signing_in_leads_back_to_this_site_only(client, project):
    answers = {"login": "lena", "password": PASSWORD}
    assert client.post("/accounts/login/", answers | {"next": "/proposals/"}).url == "/proposals/"
    client.logout()
    assert client.post("/accounts/login/", answers | {"next": "//example.org/"}).url == "/"


def test_five_failures_close_a_name_for_five_minutes_wherever_they_come_from(client, member):
    for n in range(5):
        sign_in(client, "lena", "wrong", REMOTE_ADDR=f"192.0.2.{n}", HTTP_HOST=f"localhost:{n}")

    assert "Too many failed attempts" in sign_in(client, "Lena").text
    assert who(client) is None
    assert who(browser_of("mira")) == "mira"
    with time_machine.travel(timezone.now() + datetime.timedelta(minutes=5, seconds=1)):
        assert who(browser_of("lena")) == "lena"


def test_a_clock_that_is_put_back_does_not_keep_a_name_closed(client, member):
    for _ in range(5):
        sign_in(client, "lena", "wrong")
    with time_machine.travel(timezone.now() - datetime.timedelta(seconds=5)):
        assert "Too many failed attempts" in sign_in(client, "lena").text
    with time_machine.travel(timezone.now() - datetime.timedelta(minutes=50)):
        assert who(browser_of("lena")) == "lena"


def test_behind_a_proxy_one_visitors_failures_do_not_shut_out_another(served, project):
    def attempt(visitor, name, password):
        answers = {"login": name, "password": password, "csrfmiddlewaretoken": csrf}
        return proxy.post("/accounts/login/", data=answers, headers={"X-Forwarded-For": visitor})

    with httpx2.Client(base_url=served) as proxy:
        csrf = proxy.get("/accounts/login/").cookies["csrftoken"]
        for n in range(20):
            attempt("192.0.2.1", f"nobody{n}", "wrong")
        assert "Too many failed attempts" in attempt("192.0.2.1", "lena", PASSWORD).text
        assert attempt("192.0.2.2", "lena", PASSWORD).status_code == 302


@pytest.mark.parametrize(
    ("password", "why"), [("short", "short"), ("password1", "common"), ("83749201745", "numeric")]
)
def test_a_weak_password_is_refused_with_the_reason(db, password, why):
    with pytest.raises(Invalid, match=why):
        create_person("ben", password=password)
