import pytest

from memory.models import Person

SETTINGS = "/p/orchard/settings/"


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

    from playwright.sync_api import expect

    expect(page.get_by_text("changed to “Asia/Tokyo”")).to_be_in_viewport(ratio=1)
    expect(page.locator("[name=time_zone]")).to_be_in_viewport()
