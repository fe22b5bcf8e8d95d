import datetime
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from copy import deepcopy

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.utils import timezone

from memory.actions import assistants
from memory.models import Token
from review.web.submissions import middleware
from review.web.submissions.models import Submission
from tests.support.acts import PASSWORD
from tests.support.pages import buttons

ASSISTANTS = "/p/orchard/assistants/"


def filled(client, address, button, **typed):
    form, own = buttons(client.get(address))[button]
    return form["action"] or address, form["values"] | own | typed


def later(**span):
    return time_machine.travel(timezone.now() + datetime.timedelta(**span))


def secret_in(page):
    return re.search(r'id="token"[^>]*>\s*([^<\s]+)', page.text)[1]


def copy_of(client):
    other = Client(enforce_csrf_checks=True)
    other.cookies = deepcopy(client.cookies)
    return other


@pytest.fixture
def new_token(signed_in, member, token):
    return filled(signed_in(member), ASSISTANTS, "New token")


def test_a_reply_is_repeated_for_a_while_and_never_stored_in_the_clear(client, new_token):
    secret = secret_in(client.post(*new_token))
    assert secret_in(client.post(*new_token)) == secret
    [row] = Submission.objects.values_list()
    stored = repr([bytes(value) if isinstance(value, memoryview) else value for value in row])
    assert secret not in stored
    assert new_token[1]["submission"][0] not in stored

    with later(minutes=11):
        assert "already sent" in client.post(*new_token).text
        assert Token.objects.count() == 2
        client.post(*filled(client, ASSISTANTS, "New token"))
        assert Submission.objects.exclude(sealed_reply=None).count() == 1
    with later(days=13):
        client.post(*filled(client, ASSISTANTS, "New token"))
        assert Submission.objects.count() == 3
        client.post(*filled(client, ASSISTANTS, "Sign out"))
    with later(days=15):
        client.post(*filled(client, "/accounts/login/", "Sign in"))
        assert Submission.objects.count() == 2


def test_a_reply_is_not_repeated_after_signing_out(client, new_token):
    secret = secret_in(client.post(*new_token))
    client.post(*filled(client, ASSISTANTS, "Sign out"))
    page = client.post(*new_token)
    assert "already sent" in page.text
    assert secret not in page.text


def test_other_contents_are_a_new_submission_even_if_they_were_sent_before(signed_in, lead):
    client = signed_in(lead)
    address, values = filled(client, "/p/orchard/settings/", "Save settings")
    del values["initial-name"]
    for name in ("Apples", "Pears", "Apples"):
        client.post(address, values | {"name": name})
        lead.project.refresh_from_db()
        assert lead.project.name == name


def test_a_script_that_posts_the_released_fields_acts_each_time(client, new_token):
    address, values = new_token
    del values["submission"]
    assert secret_in(client.post(address, values)) != secret_in(client.post(address, values))


def test_what_was_refused_can_be_sent_again(signed_in, lead, project):
    client = signed_in(lead)
    form = filled(client, "/p/orchard/settings/", "Add person", username="nina", role="member")
    assert client.post(*form).status_code == 404
    type(lead.person).objects.create(username="nina")
    assert client.post(*form).status_code == 302


def test_a_second_click_on_sign_in_works_with_the_old_cookies_or_the_new(lead):
    client = Client(enforce_csrf_checks=True)
    form = filled(client, "/accounts/login/", "Sign in", login="lena", password=PASSWORD)
    never_heard_back, stranger = copy_of(client), Client(enforce_csrf_checks=True)
    for browser in (client, client, never_heard_back):
        assert browser.post(*form, follow=True).wsgi_request.path == "/queue/"
    # Another site could make a visitor's browser send a form that its author had sent first.
    assert stranger.post(*form).status_code == 403
    stranger.get("/accounts/login/")
    assert "sessionid" not in stranger.post(*form).cookies


def test_a_second_click_on_consent_goes_back_to_the_app_with_the_same_code(
    signed_in, member, app, register
):
    app.id = register(redirect_uris=["cursor://auth/callback"]).json()["client_id"]
    client = signed_in(member)
    form = filled(client, app.consent_page(redirect_uri="cursor://auth/callback"), "Allow")
    assert client.post(*form)["Location"] == client.post(*form)["Location"]


@pytest.mark.django_db(transaction=True)
def test_an_arrival_waits_for_one_that_is_under_way(client, new_token, monkeypatch):
    begun, go_on, issue = threading.Event(), threading.Event(), assistants.issue_token

    def slowly(*arguments, **options):
        begun.set()
        go_on.wait(10)
        return issue(*arguments, **options)

    def post():
        try:
            return copy_of(client).post(*new_token)
        finally:
            connection.close()

    monkeypatch.setattr(assistants, "issue_token", slowly)
    with ThreadPoolExecutor() as pool:
        clicks = [pool.submit(post)]
        assert begun.wait(10)
        with monkeypatch.context() as patch:
            patch.setattr(middleware, "PATIENCE_SECONDS", 0)
            assert "Still working" in client.post(*new_token).text
        # Only now: one that arrived in the block above would have no patience either.
        clicks += [pool.submit(post) for _ in range(3)]
        assert not wait(clicks, timeout=0.3).done
        go_on.set()
    assert len({secret_in(click.result()) for click in clicks}) == 1
    assert Token.objects.count() == 2


def test_a_submission_whose_process_died_can_be_sent_again(client, new_token, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(assistants, "issue_token", lambda *_, **__: sys.exit())
        with pytest.raises(SystemExit):
            client.post(*new_token)
    with later(minutes=6):
        assert secret_in(client.post(*new_token))
