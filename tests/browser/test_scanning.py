"""From a commit to a corrected record, with nobody having looked for the entry."""

from playwright.sync_api import expect

from tests.support.acts import PASSWORD
from tests.support.looks import fits, violations

RULES = """\
# Jobs

- The welcome email waits for `WELCOME_DELAY_HOURS`, which is 24 hours.
- Reminders are planned in `jobs/reminders.py`.
"""


def scheduler(hours):
    return {"jobs/scheduler.py": f"WELCOME_DELAY_HOURS = {hours}\n"}


def test_the_commit_that_changes_the_delay_corrects_the_rule(server, browse, checkout, corrigenda):
    checkout.commit({"AGENTS.md": RULES, "jobs/reminders.py": "plan()\n"} | scheduler(24))
    server.run("user", "add", "scan-lead", "--password-stdin", input=PASSWORD)
    server.run("project", "add", "scan", "--lead", "scan-lead")
    server.run("import", "scan", str(checkout.folder / "AGENTS.md"), "--adopt", "--as", "scan-lead")
    page = browse(server.url, "scan-lead")
    page.goto("/p/scan/assistants/connect/")
    page.get_by_label("Name", exact=True).fill("ci")
    page.get_by_role("button", name="Create assistant").click()
    token = page.locator("#token").inner_text()
    assert corrigenda("link", f"{server.url}/p/scan/", input=token).code == 0

    change = scheduler(2) | {"jobs/reminders.py": None}
    checkout.commit(change, "Welcome people sooner", author="Grace Hopper")
    assert "Filed 2 findings" in corrigenda("scan").out

    page.goto("/queue/")
    item = page.locator(".queue > li")
    expect(item).to_have_count(1)
    expect(item).to_contain_text("Grace Hopper")
    assert violations(page) == []
    item.get_by_role("link", name="Welcome people sooner").click()
    expect(page.locator("blockquote ins")).to_have_text("2")
    page.set_viewport_size({"width": 375, "height": 700})
    assert (violations(page), fits(page)) == ([], True)
    page.get_by_role("button", name="Accept ticked").click()
    expect(page.get_by_text("1 proposal accepted.")).to_be_visible()
    expect(page.get_by_text("The file is no longer there.")).to_be_visible()

    assert "Nothing new to file" in corrigenda("scan").out
    server.run("verify", "scan")
