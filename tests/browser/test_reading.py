"""The pages on real rules, and on words that look like markup."""

from playwright.sync_api import expect

from memory.actions.import_source import import_source
from memory.formats.records import File
from tests.support.acts import add, approve, correct, pending
from tests.support.looks import fits, violations

PHONE, DESK = {"width": 375, "height": 700}, {"width": 1440, "height": 900}


def test_real_rules_are_accessible_and_fit(served, browse, lead, member, shared_data):
    edit = shared_data / "context/cloudflare--workers-sdk/edits/prettier-to-oxfmt"

    def bring(caller, name, **options):
        files = [File("AGENTS.md", (edit / name).read_bytes())]
        import_source(caller, files, name="AGENTS.md", **options)

    bring(lead, "old.md", adopt=True)
    bring(member, "new.md")
    proposal = next(each for each in pending(lead.project) if each.kind == "replace")
    approve(lead, proposal)
    page = browse(served, "lena")
    for path in ["", "history/", f"entries/{proposal.replaces[0]}/"]:
        assert page.goto(f"/p/orchard/{path}").ok
        for viewport, scheme in [(PHONE, "light"), (DESK, "dark")]:
            page.set_viewport_size(viewport)
            page.emulate_media(color_scheme=scheme)
            assert (violations(page), fits(page)) == ([], True), path


def test_history_folds_a_long_text_round_its_change(served, browse, lead, member):
    steps = "".join(f"- Check crate {number} for bruises.\n" for number in range(20))
    approve(lead, correct(member, add(member, f"{steps}Ship by van."), f"{steps}Ship by rail."))
    approve(lead, correct(member, add(member, "Tea is at four."), "Tea is at five."))
    page = browse(served, "lena")
    page.goto("/p/orchard/history/")
    middle = page.get_by_text("crate 10 ")

    expect(page.locator("ins").last).to_have_text("rail")
    expect(middle).to_be_hidden()
    page.emulate_media(media="print")
    expect(middle).to_be_visible()
    page.emulate_media(media="screen")
    page.get_by_role("checkbox", name="Show the whole text").check()
    expect(middle).to_be_visible()


def test_what_looks_like_html_or_a_script_link_stays_text(served, browse, lead, member):
    words = "<img src=x onerror=alert(1)> [go](javascript:alert(1)) <b>a</b>"
    old = add(member, f"{words} is 1", context=words)
    waiting = correct(member, approve(lead, correct(member, old, f"{words} is 2")), f"{words} is 3")
    page = browse(served, "lena")
    for path in ["", "?q=alert", "entries/2/", "history/", f"proposals/{waiting.number}/"]:
        page.goto(f"/p/orchard/{path}")
        expect(page.locator("main")).to_contain_text(f"{words} is")
        expect(page.locator("main img, .text b, a[href^=javascript]")).to_have_count(0)


def test_entries_found_apart_are_merged(served, browse, member):
    for statement in ("Plums ship on Monday.", "Crates are washed.", "Vans leave at dawn."):
        add(member, statement, tags=[statement[0]])
    page = browse(served, "mira")
    page.goto("/p/orchard/")
    page.get_by_label("Select entry 2").check()
    page.get_by_role("link", name="P", exact=True).click()
    expect(page.get_by_label("Ticked earlier")).to_contain_text("Crates")
    page.get_by_label("Select entry 1").check()
    page.get_by_label("#2 Crates").uncheck()
    page.get_by_label("Tag").fill("")
    page.get_by_label("Search").fill("vans")
    expect(page.get_by_label("Ticked earlier")).to_contain_text("Plums")
    page.get_by_label("Search").press("Enter")
    page.wait_for_load_state("networkidle")
    page.get_by_label("Select entry 3").check()
    page.reload()
    page.get_by_role("button", name="Merge into one").click()
    expect(page.locator("main")).to_contain_text("Plums ship on Monday.")
    expect(page.locator("main")).to_contain_text("Vans leave at dawn.")
    expect(page.locator("main")).not_to_contain_text("Crates")
