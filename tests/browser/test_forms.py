import pytest
from playwright.sync_api import expect

from memory.actions.archive import archive_project
from memory.models import Person
from tests.support.acts import PASSWORD, add, entry_saying

SETTINGS = "/p/orchard/settings/"
NEW = "/p/orchard/entries/new/"
WORDS = "Plums are packed in paper."


@pytest.mark.parametrize("scripted", [True, False])
def test_a_form_survives_clicks_reloads_and_stale_tabs(served, browse, second_lead, scripted):
    options = {"java_script_enabled": scripted, "viewport": {"width": 375, "height": 600}}
    page, other = browse(served, "lena", **options), browse(served, "leo", **options)

    def invite(name):
        page.get_by_label("Username or email").fill(name)
        page.check("[name=invite]")
        page.get_by_role("button", name="Add person").dblclick(delay=40)
        return page.inner_text("#link")

    page.goto(SETTINGS)
    link = invite("nina")
    page.reload()
    assert page.inner_text("#link") == link
    page.go_back()
    assert invite("noor") != link
    assert Person.objects.filter(username__startswith="n").count() == 2

    for tab in (page, other):
        tab.goto(SETTINGS)
    for tab, zone in [(other, "Asia/Tokyo"), (page, "Europe/Oslo")]:
        tab.select_option("[name=time_zone]", zone)
        with tab.expect_navigation():
            tab.get_by_role("button", name="Save settings").click()

    expect(page.get_by_text("changed to “Asia/Tokyo”")).to_be_in_viewport(ratio=1)
    expect(page.locator("[name=time_zone]")).to_be_in_viewport()


def write_entry(page):
    page.goto(NEW)
    page.fill("[name=statement]", WORDS)
    page.check("[name=own_decision]")
    page.select_option("[name=ends_kind]", "6-months")


def send(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Add entry").click()


def send_signed_out_and_sign_in(page, username):
    page.context.clear_cookies(name="sessionid")
    page.locator("[name=statement]").press_sequentially(" ")
    expect(page.locator("#trouble")).to_be_visible()
    send(page)
    page.fill("[name=login]", username)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")


def test_an_entry_outlasts_a_sign_out_for_its_writer_alone(served, browse, member):
    page = browse(served, "mira")
    write_entry(page)
    send_signed_out_and_sign_in(page, "lena")
    expect(page.locator("[name=statement]")).to_have_value("")

    write_entry(page)
    send_signed_out_and_sign_in(page, "lena")
    expect(page.locator("#unsent")).to_contain_text(WORDS)
    send(page)

    entry = entry_saying(member.project, WORDS)
    assert (entry.own_decision, entry.ends_kind) == (True, "date")
    expect(page.locator("#unsent")).to_be_hidden()


def test_a_refusal_gives_the_words_back_once(served, browse, lead):
    page = browse(served, "lena")
    write_entry(page)
    archive_project(lead)
    send(page)
    expect(page.locator("#unsent pre")).to_have_text(WORDS)
    page.goto("/p/orchard/entries/9/")
    expect(page.locator("#unsent")).to_be_hidden()


def test_a_ticked_premise_is_still_there_after_going_back(served, browse, member):
    add(member, "Crates are out of stock.")
    page = browse(served, "mira")
    write_entry(page)
    page.get_by_text("It follows from other entries").click()
    page.fill("[name=pick]", "crates")
    page.check("[name=derived_from]")
    page.goto("/queue/")
    page.go_back()
    expect(page.locator("[name=statement]")).to_have_value(WORDS)
    send(page)
    assert entry_saying(member.project, WORDS).premises == [1]
