from memory.actions.record_episode import record_episode
from memory.ledger.verify import verify
from memory.models import Entry
from tests.support.acts import assert_verifies, entry_saying
from tests.support.looks import violations

INVOICES = "Invoices go out on the first of the month."


def test_a_lead_restores_an_entry_and_erases_it_on_pages_that_all_can_use(
    served, story, lead, browse
):
    number = entry_saying(story, INVOICES).number
    record_episode(lead, "Call", f"We agreed: {INVOICES} " + "Then we went on. " * 30)
    Entry.objects.filter(number=2).update(statement="Support never calls.")
    verify(story)
    page = browse(served, "lena")

    for path in ("ledger/", "ledger/17/", "ledger/keys/", f"entries/{number}/erase/"):
        page.goto(f"/p/orchard/{path}")
        for scheme, width in (("light", 1440), ("dark", 375)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 1100})
            assert violations(page) == [], (path, scheme)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path

    page.get_by_label("Note").fill("It names a customer.")
    page.get_by_role("button", name="Erase").click()
    page.get_by_text(f"Entry {number} is erased").wait_for()
    page.get_by_role("link", name="See the ledger").click()
    page.get_by_role("button", name="Restore from the ledger").click()
    page.get_by_role("heading", name="Intact when last verified").wait_for()

    assert "Invoices" not in page.content()
    assert_verifies(story)
