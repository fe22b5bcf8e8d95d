"""The welcome-email story, as its people would live it."""

from playwright.sync_api import expect

from tests.support.acts import add, assert_verifies

DAY = "The welcome email goes out 24 hours after signup."
SOON = "The welcome email goes out 2 hours after signup."


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def write_entry(page, statement):
    page.goto("/p/orchard/entries/new/")
    page.fill("[name=statement]", statement)
    page.fill("[name=source]", "jobs/scheduler.py")
    page.fill("[name=ends_value]", "the delay changes")


def open_top_of_queue(page):
    page.goto("/queue/")
    page.locator("[data-stop]").first.click()


def accept_reversal(page, note):
    open_top_of_queue(page)
    expect(page.get_by_text("Reversal.")).to_be_visible()
    page.fill("[name=note]", note)
    press(page, "Accept")
    expect(page.get_by_role("alert").filter(has_text="Tick the box")).to_be_visible()
    page.check("[name=acknowledge]")
    press(page, "Accept")


def test_a_decision_is_corrected_and_then_reversed_twice(served, browse, project, member, auditor):
    mira, lena, otto = (browse(served, name) for name in ("mira", "lena", "otto"))

    write_entry(mira, DAY)
    press(mira, "Add entry")
    mira.fill("[name=says]", "delay = timedelta(hours=2)")
    press(mira, "It differs")
    expect(mira.locator("h1")).to_contain_text("contradicted")
    mira.get_by_role("link", name="Turn into a proposal").click()
    mira.fill("[name=statement]", SOON)
    expect(mira.locator("#preview ins")).to_have_text("2")
    mira.fill("[name=reason]", "it changed with the activation work")
    press(mira, "Propose")
    expect(mira.get_by_role("button", name="Accept")).to_have_count(0)

    open_top_of_queue(lena)
    expect(lena.locator(".old del")).to_have_text("24")
    expect(lena.locator(".new ins")).to_have_text("2")
    expect(lena.get_by_text("delay = timedelta(hours=2)")).to_be_visible()
    press(lena, "Accept")
    expect(lena.get_by_text("Nothing waits")).to_be_visible()

    write_entry(mira, DAY)
    press(mira, "Add entry")
    accept_reversal(lena, "early mails were marked as spam")

    write_entry(mira, SOON)
    press(mira, "Correct this one instead")
    expect(mira.locator("[name=statement]")).to_have_value(SOON)
    mira.fill("[name=reason]", "the spam problem is fixed")
    press(mira, "Propose")
    accept_reversal(lena, "we have our own sending domain now")

    otto.reload()
    expect(otto.locator("#results li.row")).to_have_count(1)
    expect(otto.locator("#results")).to_contain_text(SOON)
    expect(otto.get_by_role("link", name="New entry")).to_have_count(0)
    otto.get_by_role("link", name="History", exact=True).click()
    lines = otto.locator("main .rows > li")
    expect(lines.locator("del")).to_have_text(["24", "2", "24"])
    expect(lines.locator("ins")).to_have_text(["2", "24", "2"])
    expect(lines.last).to_contain_text("lena")
    expect(lines.last).to_contain_text("it changed with the activation work")
    assert_verifies(project)


def test_the_picker_and_the_live_search_work(served, browse, member):
    add(member, DAY)
    add(member, "Support closes at 17:00")
    mira = browse(served, "mira")

    mira.fill("[name=q]", "when does support close?")
    expect(mira.locator("#results li.row")).to_contain_text(["Support closes"])
    expect(mira.locator("#results li.row")).to_have_count(1)

    write_entry(mira, "QA waits until tomorrow")
    mira.get_by_text("It follows from other entries").click()
    mira.fill("#pick", "welcome")
    mira.get_by_label(DAY).check()
    mira.fill("#pick", "support")
    expect(mira.get_by_label("Support closes")).not_to_be_checked()
    press(mira, "Add entry")
    expect(mira.locator(".drawing a")).to_contain_text(["Entry 1", "Entry 3"])


def test_an_expired_sign_in_leaves_the_page_instead_of_filling_a_fragment(served, browse, member):
    mira = browse(served, "mira")
    mira.context.clear_cookies()
    mira.fill("[name=q]", "anything")
    expect(mira.locator("h1")).to_have_text("Sign in")
