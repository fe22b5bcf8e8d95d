import pytest
from playwright.sync_api import expect

from memory.actions.archive import archive_project
from memory.actions.comment import comment
from memory.actions.curate import curate
from memory.actions.members import set_member
from memory.actions.projects import change_project
from memory.models import Motion, Person
from tests.support.acts import PASSWORD, add, approve, entry_saying, fresh, pending
from tests.support.importing import bring
from tests.support.syncing import rules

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


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button).first.click()


def send_signed_out_and_sign_in(page, username):
    page.context.clear_cookies(name="sessionid")
    page.locator("[name=statement]").press_sequentially(" ")
    expect(page.locator("#trouble")).to_be_visible()
    press(page, "Add entry")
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
    press(page, "Add entry")

    entry = entry_saying(member.project, WORDS)
    assert (entry.own_decision, entry.ends_kind) == (True, "date")
    expect(page.locator("#unsent")).to_be_hidden()


def test_a_refusal_gives_the_words_back_once(served, browse, lead):
    page = browse(served, "lena")
    write_entry(page)
    archive_project(lead)
    press(page, "Add entry")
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
    press(page, "Add entry")
    assert entry_saying(member.project, WORDS).premises == [1]


def test_a_correction_that_outlasts_a_sign_out_keeps_a_new_tag(served, browse, lead, member):
    add(member, "Plums are washed.", tags=["fruit"])
    page = browse(served, "mira")
    page.goto("/p/orchard/entries/1/correct/")
    page.fill("[name=statement]", "Plums are rinsed.")
    page.fill("[name=reason]", "so")
    curate(lead, 1, tags=["fruit", "safety"])
    page.context.clear_cookies(name="sessionid")
    press(page, "Propose")
    page.fill("[name=login]", "mira")
    page.fill("[name=password]", PASSWORD)
    press(page, "Sign in")
    expect(page.locator("#unsent")).to_be_visible()
    press(page, "Propose")
    assert pending(lead.project)[0].tags == ["fruit", "safety"]


def test_back_shows_the_settings_as_they_are_now(served, browse, project, second_lead, member):
    page = browse(served, "lena")
    page.goto(SETTINGS)
    page.goto("/queue/")
    set_member(second_lead, member.person, "auditor")
    change_project(second_lead, policy="independent", time_zone="Asia/Tokyo")
    page.go_back()

    page.locator("form:has([name=time_zone]) [name=name]").fill("Grove")
    expect(page.get_by_label("Role of mira", exact=True)).to_have_value("auditor")
    press(page, "Save settings")
    now = fresh(project)
    assert (now.name, now.time_zone, Motion.objects.count()) == ("Grove", "Asia/Tokyo", 0)


def test_back_keeps_what_was_unticked_in_a_batch_that_has_changed(served, browse, lead, member):
    bring(member, rules("Use tabs.", "Be kind.", "Ship daily.", "Never deploy at night."))
    page = browse(served, "lena")
    page.goto("/p/orchard/batches/1/")
    page.uncheck("[name=proposals][value='2']")
    page.goto("/queue/")
    approve(lead, pending(lead.project)[0])
    comment(member, "proposal", 4, "That line is wrong.")
    page.go_back()

    expect(page.locator("[data-ticked]")).to_have_text("1 of 3 ticked")
    press(page, "Accept ticked")
    assert [each.number for each in pending(lead.project)] == [2, 4]


def test_back_keeps_a_leads_choices_and_edit_where_they_were(served, browse, lead, member):
    def leave_and_return(meanwhile=lambda: None):
        page.goto("/queue/")
        meanwhile()
        page.go_back()

    bring(lead, rules("Use tabs.", "Invoices are in euros.", "Ship daily."), adopt=True)
    bring(member, rules("Use tabs.", "Never deploy at night.", "Ship daily."))
    page = browse(served, "lena")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/p/orchard/proposals/1/")
    page.keyboard.press("e")
    page.fill("[name=statement]", "Never deploy by night.")
    leave_and_return()
    expect(page.locator("[name=statement]")).to_have_value("Never deploy by night.")

    page.goto("/p/orchard/batches/2/")
    page.check("[name=keeping_old]")
    leave_and_return()
    press(page, "Accept ticked")
    assert pending(lead.project) == []
    assert entry_saying(lead.project, "Invoices are in euros.").is_current

    for price in ("free", "a euro"):
        add(member, f"Tea is {price}.", subject="tea")
    page.goto("/p/orchard/conflicts/1/")
    page.check("[name=keep][value='0']")
    leave_and_return(lambda: add(member, "Tea is banned.", subject="tea"))
    expect(page.locator("[name=keep]:checked")).to_have_value("0")


def test_back_to_a_correction_drops_no_new_tag(served, browse, lead, member):
    add(member, "Plums are washed.", tags=["fruit"])
    page = browse(served, "mira")
    page.goto("/p/orchard/entries/1/correct/")
    page.locator("details:has([name=tags]) > summary").click()
    page.fill("[name=tags]", "fruit, kitchen")
    page.goto("/queue/")
    curate(lead, 1, tags=["fruit", "safety"])
    page.go_back()
    expect(page.locator("[name=tags]")).to_have_value("fruit, safety")
