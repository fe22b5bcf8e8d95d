import io

import pytest
from django.core.management import CommandError, call_command

from memory.actions.members import remove_member
from memory.actions.people import deactivate_person
from memory.actions.refuse import refuse
from memory.permissions import OPERATOR
from memory.reads.digest import choose_digest, taking_news
from tests.review.pages.accounts.helpers import browser_of
from tests.support.acts import add, approve, correct, fresh
from tests.support.server import free_port


@pytest.fixture
def digests(smtp):
    """Runs the command, and gives the text that each person was sent."""

    def run():
        smtp.inbox.clear()
        call_command("digest", stdout=io.StringIO())
        return {mail["To"].partition("@")[0]: mail.get_content() for mail in smtp.inbox}

    return run


@pytest.fixture
def readers(lead, member):
    for caller in (lead, member):
        choose_digest(caller.person, True)


@pytest.fixture
def proposal(lead, assistant):
    return correct(assistant, add(lead, "Walnuts ship in 24 hours."), "Walnuts ship in 2 hours.")


def test_only_those_who_ask_get_one_until_they_stop_it(lead, member, proposal, digests):
    assert digests() == {}
    browser_of("lena").post("/accounts/digest/", {"digest": "on"})
    assert list(digests()) == ["lena"]
    browser_of("lena").post("/accounts/digest/", {"digest": "off"})
    correct(member, add(lead, "Pears are green."), "Pears are brown.")
    assert digests() == {}


def test_it_is_sent_again_only_when_something_new_waits(readers, lead, member, proposal, digests):
    assert "Waiting for you: 1 (1 new)" in digests()["lena"]
    assert digests() == {}
    correct(member, add(lead, "Pears are green."), "Pears are brown.")
    assert "Waiting for you: 2 (1 new)" in digests()["lena"]


def test_it_tells_once_what_became_of_my_and_my_assistants_proposals(
    readers, lead, member, proposal, digests
):
    own = correct(member, add(lead, "Pears are green."), "Pears are brown.")
    approve(lead, proposal)
    refuse(lead, [own.number], note="Pears vary.")

    sent = digests()

    assert list(sent) == ["mira"]
    assert f"Accepted: your proposal {proposal.number}" in sent["mira"]
    assert f"Refused: your proposal {own.number}" in sent["mira"]
    assert "Pears" not in sent["mira"]
    assert digests() == {}


def test_it_quotes_nobody_and_links_to_no_decision(readers, proposal, digests, smtp, settings):
    words = digests()["lena"].split()
    links = {word.removeprefix(settings.CORRIGENDA_URL) for word in words if "://" in word}
    assert links == {"/queue/", "/proposals/", "/accounts/"}
    assert "Walnuts" not in str(smtp.inbox[0])


def test_decisions_from_before_i_asked_are_not_news(lead, member, proposal, digests):
    approve(lead, proposal)
    choose_digest(member.person, True)
    assert digests() == {}


def test_members_hear_of_what_the_only_lead_proposes(readers, lead, auditor, digests):
    choose_digest(auditor.person, True)
    correct(lead, add(lead, "Pears are green."), "Pears are brown.")
    sent = digests()
    assert "Waiting for you: 1" in sent["mira"]
    assert "otto" not in sent


@pytest.mark.parametrize("leave", [remove_member, lambda _, who: deactivate_person(OPERATOR, who)])
def test_nothing_goes_to_someone_who_has_left(readers, lead, member, proposal, digests, leave):
    approve(lead, proposal)
    leave(lead, member.person)
    assert digests() == {}


def test_of_two_runs_at_once_one_takes_the_news(readers, lead, proposal):
    first, second = fresh(lead.person), fresh(lead.person)
    with taking_news(first) as news, taking_news(second) as again:
        assert (len(news), again) == (1, [])


def test_a_refused_address_holds_up_nobody_and_is_tried_again(
    readers, lead, member, proposal, digests, smtp
):
    approve(lead, correct(member, add(lead, "Pears are green."), "Pears are brown."))
    smtp.refusing.add("lena@example.com")
    with pytest.raises(CommandError, match="refused the digest for lena"):
        digests()
    assert [mail["To"] for mail in smtp.inbox] == ["mira@example.com"]
    smtp.refusing.clear()
    assert list(digests()) == ["lena"]


def test_no_news_is_lost_while_the_mail_server_is_down(readers, proposal, digests, settings):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    with pytest.raises(CommandError, match="The mail server failed"):
        digests()
    settings.EMAIL_PORT = port
    assert list(digests()) == ["lena"]


def test_without_a_mail_server_the_command_names_the_setting(db):
    with pytest.raises(CommandError, match="CORRIGENDA_SMTP_URL"):
        call_command("digest")
