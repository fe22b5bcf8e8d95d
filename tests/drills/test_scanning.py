"""From a commit to a corrected file, with nobody having looked for the entry."""

from playwright.sync_api import expect

from review.client.credentials import ProjectLink
from review.client.server import Server
from tests.review.api.calling import addition
from tests.support.acts import PASSWORD
from tests.support.looks import fits, violations

RULE = "The welcome email goes out 24 hours after signup."
CITED = {"locator": "jobs/scheduler.py", "excerpt": "delay = timedelta(hours=24)"}


def test_the_commit_that_changes_the_delay_corrects_the_rule(server, browse, checkout, corrigenda):
    rules = checkout.folder / "AGENTS.md"
    checkout.commit(
        {
            "AGENTS.md": "# Jobs\n\n- Reminders are planned in `jobs/reminders.py`.\n",
            "jobs/reminders.py": "plan()\n",
            "jobs/scheduler.py": "delay = timedelta(hours=24)\n",
        }
    )
    server.run("user", "add", "scan-lead", "--password-stdin", input=PASSWORD)
    server.run("project", "add", "scan", "--lead", "scan-lead")
    made = server.run("assistant", "add", "scan", "ci", "--owner", "scan-lead", "--reviewed-in-git")
    [token] = {word for word in made.stdout.split() if word.startswith("crg_")}
    address = f"{server.url}/p/scan/"
    assert corrigenda("link", address, input=token).code == corrigenda("sync").code == 0
    page = browse(server.url, "scan-lead")
    cited = addition(RULE, sources=[CITED], file="AGENTS.md", heading="Jobs")
    page.goto(Server(ProjectLink.to(address, token)).post("proposals", cited)["url"])
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name="Accept").click()
    corrigenda("sync", "--write")
    checkout.commit()
    corrigenda("sync")
    before = rules.read_text()
    assert RULE in before

    change = {"jobs/scheduler.py": "delay = timedelta(hours=2)\n", "jobs/reminders.py": None}
    checkout.commit(change, "Welcome people sooner", author="Grace Hopper")
    assert "Filed 2 findings" in corrigenda("scan").out

    page.goto("/queue/")
    item = page.locator(".queue > li")
    expect(item).to_have_count(1)
    expect(item).to_contain_text("Grace Hopper")
    assert violations(page) == []
    item.get_by_role("link", name="Welcome people sooner").click()
    expect(page.locator("blockquote ins")).to_contain_text("2")
    page.set_viewport_size({"width": 375, "height": 700})
    assert (violations(page), fits(page)) == ([], True)
    page.get_by_role("button", name="Accept ticked").click()
    expect(page.get_by_text("1 proposal accepted.")).to_be_visible()
    expect(page.get_by_text("The file is no longer there.")).to_be_visible()

    assert corrigenda("sync", "--check").code == 1
    written = corrigenda("sync", "--write")
    assert rules.read_text() == before.replace("24 hours", "2 hours")
    assert "Grace Hopper changed jobs/scheduler.py" in written.out
    checkout.commit(message=written.out)
    assert corrigenda("sync").code == 0
    assert "1 found true, 1 untrue. Nothing new to file" in corrigenda("scan").out
    server.run("verify", "scan")
