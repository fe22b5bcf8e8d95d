"""The desk, by keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

from memory.actions.members import set_member
from memory.actions.people import create_person
from memory.actions.projects import change_project
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.models.content import Ending
from memory.reads import queue
from tests.memory.ledger.tampering import erase_all, sql
from tests.review.api.calling import Api, replacement
from tests.support.acts import add, approve, assert_verifies, correct, draft, fresh, pending
from tests.support.acts import served as recalled
from tests.support.importing import bring
from tests.support.scanning import finding, scanned
from tests.support.syncing import rules


def keys(page, *pressed):
    """One that is no key is typed. The last leaves the page."""

    def send(key):
        (page.keyboard.type if " " in key else page.keyboard.press)(key)

    for key in pressed[:-1]:
        send(key)
    with page.expect_navigation():
        send(pressed[-1])


def fill_queue(lead, member, assistant):
    today = Ending("date", str(lead.project.today()))
    propose(assistant, "add", draft("Invoices go out on Mondays."))
    correct(member, add(member, "Lunch is at noon."), "Lunch is at one.")
    premise = add(member, "Trials last 14 days.")
    add(member, "The reminder mentions 14 days.", premises=[premise.number])
    add(member, "Sales follows up on trials.", premises=[premise.number])
    approve(lead, correct(member, premise, "Trials last 21 days."))
    for statement, says in [("Tea is at four.", "Tea is at five."), ("Desks are shared.", "no")]:
        record_check(assistant, add(member, statement).number, "differs", says=says)
    for side in "Tag, then build.", "Build, then tag.":
        add(member, side, subject="release")
    for offer in "Parking is free.", "The old printer works.":
        add(member, offer, ends=today)
    bring(member, rules("Use tabs.", "Be kind."))
    moved, gone = add(member, "Run `a.sh` first."), add(member, "Read `b.md` twice.")
    scanned(assistant, {moved: [finding(moved, "a.sh", "c.sh")], gone: [finding(gone, "b.md")]})
    altered = add(member, "Doors lock at six.", ends=today)
    return lambda: sql("UPDATE memory_entry SET statement = '?' WHERE number = %s", altered.number)


def decide(page):
    """Whatever is on the desk. Only a reason takes more than one key."""
    heading, body = page.locator("h1").inner_text(), page.locator(".desk").inner_text()
    if "old printer" in body:
        keys(page, "r")
    elif "Desks are shared" in body:
        keys(page, "r", "They still are", "Control+Enter")
    elif heading == "Which is right?" and not page.locator("[name=keep]:checked").count():
        keys(page, "2", "CI tags it", "Control+Enter")
    else:
        keys(page, "w" if page.locator("[data-key=w]").count() else "a")
    return re.sub(r"\d+|a{8}", "N", heading)


@pytest.mark.parametrize("policy", ["standard", "independent"])
def test_leads_empty_a_queue_of_every_kind(
    served, browse, project, lead, second_lead, member, assistant, policy
):
    alter = fill_queue(lead, member, assistant)
    private = add(member, "Ada lives in Mill Lane.")
    change_project(lead, policy=policy)
    erase_all(second_lead, "entry", private.number)
    set_member(second_lead, create_person("nia"), "member")
    alter()
    pages, seen = [browse(served, "lena"), browse(served, "leo")], set()

    for page in pages * 2:
        if not queue.waiting([lead.again(), second_lead.again()]):
            break
        page.goto("/queue/")
        if page.locator("[data-stop]").count():
            keys(page, "j", "Enter")
        for _ in range(30):
            if page.locator("h1").inner_text() == "Queue" or not page.locator(".decide").count():
                break
            seen.add(decide(page))

    assert queue.waiting([lead.again()]) == queue.waiting([second_lead.again()]) == []
    motions = {"leo erased entry N", "leo asks to make nia a member"}
    assert seen == (motions if policy == "independent" else set()) | {
        *("Add an entry", "Replace entry N", "Retract entry N", "Do these still hold?"),
        *("The source of entry N says otherwise", "The source of entry N is gone"),
        *("Which is right?", "Entry N ends today", "Import of AGENTS.md", "Findings of commit N"),
        "This does not match the signed ledger",
    }
    assert set(recalled(member, limit=50)) == {
        *("Invoices go out on Mondays.", "Lunch is at one.", "Trials last 21 days."),
        *("The reminder mentions 21 days.", "Sales follows up on trials.", "Tea is at five."),
        *("Desks are shared.", "Build, then tag.", "Parking is free.", "The old printer works."),
        *("Use tabs.", "Be kind.", "Run `c.sh` first.", "Doors lock at six."),
    }
    assert_verifies(project)


def test_ctrl_enter_does_what_the_screen_says(served, browse, member):
    first = propose(member, "add", draft("Tea is free")).proposal
    second = propose(member, "add", draft("Rice is free")).proposal
    page = browse(served, "lena", viewport={"width": 375, "height": 700})
    page.goto("/p/orchard/proposals/1/")
    hint = page.locator(".decide [data-sends]")

    page.keyboard.press("r")
    expect(hint).to_have_text("Ctrl+Enter: Refuse")
    expect(hint).to_be_visible()
    for key in "Escape", "n":
        page.keyboard.press(key)
    expect(hint).to_have_text("Ctrl+Enter: Accept")
    keys(page, "good idea", "Control+Enter")
    assert (fresh(first).status, fresh(first).note) == ("accepted", "good idea")

    page.keyboard.press("e")
    page.keyboard.type(" today")
    page.get_by_text("Edit the wording").click()
    expect(page.locator("#edit ins")).to_be_visible()
    expect(page.get_by_role("button", name="Accept the edit")).to_be_visible()
    page.get_by_role("button", name="Discard the edit").click()
    keys(page, "a")
    assert fresh(second).entry.statement == "Rice is free"


def test_a_comment_does_not_drop_an_edit_without_asking(served, browse, member):
    proposal = propose(member, "add", draft("Tea is free")).proposal
    page = browse(served, "lena")
    page.goto("/p/orchard/proposals/1/")
    page.get_by_text("Edit the wording").click()
    page.fill("[name=statement]", "Tea is free today")
    page.fill("[name=text]", "Which tea?")

    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => document.querySelector('.thread form').requestSubmit())")
    asked.value.dismiss()

    page.fill("[name=text]", "")
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.focus("[name=statement]")
    keys(page, "Control+Enter")
    assert fresh(proposal).entry.statement == "Tea is free today"


@pytest.mark.parametrize("author", ["member", "assistant"])
def test_a_question_a_revision_an_edit_and_an_acceptance(
    served, browse, project, lead, member, token, author
):
    question, api = "Is it not two hours?", Api(token)
    old = add(member, "The welcome email goes out 24 hours after signup.")
    first, revised, accepted = (
        f"The {word} email goes out {hours} hours after signup."
        for word, hours in [("welcom", 3), ("welcom", 2), ("welcome", 2)]
    )
    if author == "member":
        correct(member, old, first)
    else:
        api.post("proposals", replacement([1], first))
    lena = browse(served, "lena")

    keys(lena, "j", "Enter")
    keys(lena, "t", question, "Control+Enter")
    assert queue.Tally([lead]).count(only_mine=True) == 0

    if author == "member":
        mira = browse(served, "mira")
        mira.goto("/queue/")
        keys(mira, "j", "Enter")
        expect(mira.locator(".question")).to_contain_text(question)
        mira.get_by_role("link", name="Revise it").click()
        mira.fill("[name=statement]", revised)
        keys(mira, "Control+Enter")
    else:
        assert [each["proposal"] for each in api.get("recall")["questions"]] == [1]
        assert [each["text"] for each in api.get("proposals/1")["comments"]] == [question]
        api.post("proposals/1/comments", {"text": "It is. I misread the job."})
        api.post("proposals", replacement([1], revised, revises=1))

    lena.goto("/queue/")
    keys(lena, "j", "Enter")
    expect(lena.locator(".thread")).to_contain_text(question)
    expect(lena.locator(".revised")).to_contain_text("Changed since you last looked")
    expect(lena.locator(".revised ins").first).to_have_text("2")
    keys(lena, "e", "Control+a", accepted, "Control+Enter")

    expect(lena.get_by_text("is accepted with your edit")).to_be_visible()
    assert (recalled(member), pending(project)) == ([accepted], [])
    lena.goto("/p/orchard/history/")
    expect(lena.locator(".since", has_text="lena edited").locator("ins")).to_have_text("welcome")
    if author == "member":
        mira.goto("/proposals/")
        expect(mira.get_by_text("accepted with an edit by lena")).to_be_visible()
    else:
        assert api.get("proposals/2")["edited"]
    assert_verifies(project)
