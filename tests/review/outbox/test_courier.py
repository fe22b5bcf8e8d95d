"""A lead sets destinations up on their page, and the courier delivers."""

import datetime
import io
import threading

import pytest
from django.core.management import call_command

from memory import clock
from memory.actions.people import set_email
from memory.actions.projects import change_project
from memory.chain.checkpoints import Checkpoint
from memory.ledger.verify import verify
from memory.models import Destination, Outbox
from memory.outbox import leases
from memory.reads.digest import choose_digest
from review.outbox.courier import deliver, deliver_digests
from tests.support.acts import add, correct, join
from tests.support.pages import submit, unwrapped

PAGE = "/p/orchard/settings/notifications/"
GOING = threading.Event()


@pytest.fixture
def browser(transactional_db, signed_in, lead):
    """The courier gives its connection back between messages, so these tests commit."""
    return signed_in(lead)


def go_round():
    for destination in leases.due():
        deliver(destination, GOING)


def propose(member, fruit):
    correct(member, add(member, f"{fruit} are washed."), f"{fruit} are rinsed.")


def connect(browser, receiver, **typed):
    typed = {"service": "webhook", "address": f" {receiver.url} ", "occasions": "waiting"} | typed
    return submit(browser, PAGE, "Add destination", **typed)


def test_a_lead_adds_tries_changes_and_removes_one(browser, receiver, names):
    names["chat.test"] = ["10.1.2.3"]
    refused = connect(browser, receiver, address="https://chat.test/hook")
    assert (refused.status_code, "private network" in refused.text) == (422, True)
    assert "was not found" in connect(browser, receiver, address="https://typo.test/").text
    assert "Tick at least one" in connect(browser, receiver, occasions=[]).text
    added = connect(browser, receiver, name="Bot")
    assert "already sends there" in connect(browser, receiver).text
    hook = Destination.objects.get()
    assert hook.secret in added.text

    assert "took the test" in submit(browser, PAGE, "Send a test to Bot").text
    assert receiver.texts() == ["lena sent this to try the connection."]
    receiver.status = 404
    assert "answered 404 Not Found" in submit(browser, PAGE, "Send a test to Bot").text

    submit(browser, f"{PAGE}{hook.pk}/", "Save", quotes="on")
    assert Destination.objects.get().address == receiver.url
    stored = [*Destination.objects.values(), *Destination.history.values()]
    seen = f"{stored} {browser.get(PAGE).text} {browser.get(f'{PAGE}{hook.pk}/').text}"
    assert "s3cret" not in seen
    assert hook.secret not in str(stored)

    assert "Nobody is told" in submit(browser, f"{PAGE}{hook.pk}/", "Remove destination").text
    assert "waiting, with statements" in browser.get("/p/orchard/settings/changes/").text


def test_a_stale_page_does_not_turn_quoting_back_on(browser, receiver):
    connect(browser, receiver, quotes="on", occasions=["waiting", "decided"])
    page = f"{PAGE}{Destination.objects.get().pk}/"
    stale, staler = browser.get(page), browser.get(page)
    submit(browser, page, "Save", quotes="", occasions=["waiting", "assigned"])
    submit(browser, stale, "Save", name="Bot")
    saved = Destination.objects.values_list("name", "quotes", "occasions")
    assert saved.get() == ("Bot", False, ["waiting", "assigned"])
    refused = submit(browser, staler, "Save", occasions=["decided"])
    assert "changed to “waiting, assigned”" in refused.text
    submit(browser, refused, "Save")
    assert saved.all().get() == ("Bot", False, ["decided"])


def test_another_projects_lead_cannot_reach_it(browser, receiver, signed_in, outsider):
    connect(browser, receiver)
    theirs = f"/p/harbour/settings/notifications/{Destination.objects.get().pk}/"
    for action in ("", "test/", "retry/", "skip/", "remove/"):
        assert signed_in(outsider).post(theirs + action).status_code == 404


def test_a_failure_is_shown_and_holds_back_what_follows(browser, receiver, member, caplog):
    connect(browser, receiver, name="Bot")
    propose(member, "Plums")
    propose(member, "Pears")
    receiver.status, receiver.headers = 429, {"Retry-After": "600"}
    go_round()
    go_round()
    assert len(receiver.posts) == 1
    assert Outbox.objects.get().retry_at > clock.now() + datetime.timedelta(minutes=5)
    assert "It answered 429 Too Many Requests." in browser.get(PAGE).text
    assert ("429" in caplog.text, "s3cret" in caplog.text) == (True, False)
    assert "not reaching" not in browser.get("/p/orchard/").text

    receiver.status, receiver.headers = 410, {}
    submit(browser, PAGE, "Try now for Bot")
    go_round()
    Outbox.objects.update(retry_at=None)
    assert leases.due() == []
    assert "not reaching 1 destination" in unwrapped(browser.get("/p/orchard/"))

    receiver.status = 204
    submit(browser, PAGE, "Try now for Bot")
    go_round()
    assert [text[:21] for text in receiver.texts()] == [f"mira filed proposal {n}" for n in (1, 2)]
    assert "failed since" not in unwrapped(browser.get(PAGE))


def test_auditors_are_mailed_a_checkpoint_that_verifies(browser, auditor, smtp, project):
    submit(browser, PAGE, "Mail 1 auditor")
    smtp.refusing.add("otto@example.com")
    go_round()
    assert "mail server did not take it" in browser.get(PAGE).text
    smtp.refusing.clear()
    Outbox.objects.update(retry_at=None)
    go_round()
    go_round()
    [letter] = smtp.inbox
    [file] = letter.iter_attachments()
    assert smtp.readers == ["otto@example.com"]
    assert verify(project, Checkpoint.read(io.BytesIO(file.get_content()))).problem == ""


def test_mail_that_misses_one_auditor_is_shown_and_not_repeated(browser, auditor, member, smtp):
    join(auditor.project, "olga", "auditor")
    submit(browser, PAGE, "Mail 2 auditors")
    smtp.refusing.add("otto@example.com")
    go_round()
    propose(member, "Plums")
    go_round()
    assert smtp.readers == ["olga@example.com"]
    assert "for 1 of 2 auditors" in browser.get(PAGE).text


def test_mail_that_is_cut_off_reaches_each_auditor_once(browser, lead, auditor, smtp):
    set_email(join(auditor.project, "olga", "auditor").person, "o'hara@bücher.example")
    change_project(lead, name="Gärten 果樹園")
    submit(browser, PAGE, "Mail 2 auditors")
    smtp.closing_at.add("hara")
    go_round()
    assert (smtp.readers, Outbox.objects.get().failures) == ([], 1)
    smtp.closing_at.clear()
    Outbox.objects.update(retry_at=None)
    go_round()
    assert smtp.readers == ["otto@example.com", "o'hara@xn--bcher-kva.example"]
    [letter] = smtp.inbox
    assert "otto" not in letter.as_string()
    assert "Gärten 果樹園" in letter["Subject"]
    assert "Gärten 果樹園" in letter.get_body().get_content()


def test_the_digest_goes_once_a_day_whoever_sends_it(browser, lead, member, smtp, settings):
    def digests(after=datetime.timedelta(0)):
        smtp.inbox.clear()
        with clock.stopped_at(clock.now() + after):
            deliver_digests(GOING)
        return len(smtp.inbox)

    choose_digest(lead.person, True)
    propose(member, "Plums")
    smtp.refusing.add("lena@example.com")
    assert digests() == 0
    assert "did not take your last one" in unwrapped(browser.get("/accounts/"))
    smtp.refusing.clear()
    assert (digests(), digests(datetime.timedelta(minutes=16))) == (0, 1)
    call_command("digest", stdout=io.StringIO())
    assert len(smtp.inbox) == 1

    propose(member, "Pears")
    call_command("digest", stdout=io.StringIO())
    propose(member, "Figs")
    assert (len(smtp.inbox), digests()) == (2, 0)
    settings.CORRIGENDA_SENDS_DIGESTS = False
    assert digests(datetime.timedelta(hours=33)) == 0
    settings.CORRIGENDA_SENDS_DIGESTS = True
    assert digests(datetime.timedelta(hours=33)) == 1
