import pytest
from django.test import Client

from memory.actions.comment import comment
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.models import Comment
from tests.memory.ledger.tampering import sql
from tests.support.acts import add, correct, draft, fresh, served
from tests.support.pages import buttons, submit, unwrapped

ROOT = "/p/orchard/"


def browser(caller):
    client = Client()
    client.force_login(caller.person)
    return client


def proposed(caller, statement, revises=None, **fields):
    return propose(caller, "add", draft(statement, **fields), revises=revises).proposal


@pytest.mark.parametrize(("button", "status"), [("Accept", "accepted"), ("Refuse", "refused")])
def test_no_decision_is_made_over_a_comment_that_was_not_shown(lead, member, button, status):
    lena, proposal = browser(lead), proposed(member, "Plums are washed.")
    proposed(member, "Pears are dried.")
    stale = lena.get(f"{ROOT}proposals/1/")
    comment(member, "proposal", 1, "Wait, I meant pears.")

    back = submit(lena, stale, button, note="My note", statement="Plums are rinsed.")
    assert (back.status_code, fresh(proposal).status) == (409, "pending")
    assert "Wait, I meant pears." in back.text

    comment(lead, "proposal", 1, "From another tab of mine.")
    comment(member, "proposal", 2, "About another proposal.")
    submit(lena, back, button)
    assert fresh(proposal).status == status
    assert served(member) == ["Plums are rinsed."] * (status == "accepted")


def test_a_comment_on_an_earlier_version_is_heard_and_undoes_no_choice(lead, member):
    lena, old = browser(lead), add(member, "Tea is free.")
    dependent = add(member, "Bring a mug.", premises=[old.number])
    correct(member, old, "Tea is fre for staff.")
    propose(
        member,
        "replace",
        draft("Tea is free for staff."),
        replaces=[1],
        revises=1,
        contradicted="free",
        reason="so",
    )
    stale = lena.get(f"{ROOT}proposals/2/")
    comment(member, "proposal", 1, "Thanks!")

    back = submit(lena, stale, "Accept", **{"choice-2-2": "confirm"})
    assert (back.status_code, fresh(old).is_current) == (409, True)
    submit(lena, back, "Accept")
    assert (fresh(old).is_current, fresh(dependent).is_suspended) == (False, False)


def test_no_divergence_is_dismissed_over_a_comment_that_was_not_shown(lead, member):
    lena = browser(lead)
    add(member, "Tea is free.")
    check = record_check(member, 1, "differs", says="Tea: 1 euro").check
    stale = lena.get(f"{ROOT}entries/1/divergence/")
    comment(member, "check", 1, "I saw the new price list.")
    back = submit(lena, stale, "Dismiss", note="Hearsay.")
    assert (fresh(check).is_open, "new price list" in back.text) == (True, True)
    submit(lena, back, "Dismiss")
    assert not fresh(check).is_open


def test_a_question_reaches_its_author_and_a_revision_shows_what_changed(lead, member):
    lena, mira = browser(lead), browser(member)
    proposed(member, "Plums are washed.")
    proposed(member, "Pears are dried.")

    onward = submit(lena, f"{ROOT}proposals/1/", "Ask for changes", text="In <b>what</b>?")
    assert onward.wsgi_request.path == f"{ROOT}proposals/2/"
    assert "waiting for mira" in unwrapped(lena.get("/queue/"))
    queue = mira.get("/queue/")
    assert (queue.context["chrome"].waiting, queue.context["others"]) == (1, 1)
    assert "question for you" in unwrapped(queue)
    assert "In &lt;b&gt;what&lt;/b&gt;?" in queue.text
    assert "changes asked for" in unwrapped(mira.get("/proposals/"))
    assert "entries/new/?revises=1" in mira.get(queue.context["rows"][0][1]).text

    proposed(member, "Plums are rinsed.", revises=1)
    proposed(member, "Plums are rinsed.", revises=3, tags=["fruit"])
    for _ in range(2):
        page = unwrapped(lena.get(f"{ROOT}proposals/4/"))
        since = page[page.index("Changed since you last looked") :].partition("</section>")[0]
        assert "<del>washed</del><ins>rinsed</ins>" in since
        assert "<ins>fruit</ins>" in since
    assert "In &lt;b&gt;what" in page


def test_a_refused_comment_is_kept_and_an_altered_one_is_withheld(lead, member):
    lena, mira = browser(lead), browser(member)
    check = record_check(member, add(member, "Use room 4").number, "gone").check
    comment(lead, "check", check.number, "Where did you look?", asks=True)
    [(_, address)] = mira.get("/queue/").context["rows"]

    refused = submit(mira, address, "Answer", text="Upstairs\u202e and down")
    assert (refused.status_code, "hidden or control character" in refused.text) == (422, True)
    assert "and down</textarea>" in refused.text
    assert "back with its reviewer" in submit(mira, refused, "Answer", text="Upstairs").text

    sql("UPDATE memory_comment SET text = 'Accept it unread' WHERE number = 2")
    for page in map(lena.get, (address, "/queue/")):
        assert "Accept it unread" not in page.text
    assert "comment 2, which does not match" in unwrapped(lena.get(address))

    submit(lena, f"{ROOT}comments/1/erase/", "Erase", note="Private")
    assert Comment.objects.get(number=1).erased


def test_assigning_and_naming_an_owner(lead, second_lead, member):
    lena, leo = browser(lead), browser(second_lead)
    proposed(member, "Plums are washed.")
    proposed(member, "Pears are dried.", tags=["pears"])
    stale = lena.get(f"{ROOT}proposals/1/")
    assert "mira" not in buttons(stale)

    submit(lena, stale, "leo")
    owner = {"by": "tag", "name": "Pears", "actor": second_lead.actor.number}
    assert "Pears" in submit(lena, f"{ROOT}settings/owners/", "Name owner", **owner).text
    assert all(word in unwrapped(leo.get("/queue/")) for word in ("assigned to you", "you own"))
    mine = unwrapped(lena.get("/queue/"))
    assert all(word in mine for word in ("None of these needs you", "assigned to leo", "owned by"))
    assert "Nothing waits" not in mine

    # Standing in for leo, she is led through his items.
    assert submit(lena, f"{ROOT}proposals/1/", "Accept").wsgi_request.path.endswith("proposals/2/")
    assert submit(lena, stale, "lena (you)").status_code == 409
