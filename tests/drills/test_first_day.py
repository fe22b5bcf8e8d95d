"""A new installation, a real `serve`, and a real edit to a real context file."""

import json
import re

from playwright.sync_api import expect

from tests.support.acts import PASSWORD


def test_from_the_first_run_link_to_an_accepted_edit(installation, browse, shared_data):
    edit = shared_data / "context/cloudflare--workers-sdk/edits/retry-count"
    page = browse(installation.start().url)

    def bring(file, *options):
        command = ("import", "sdk", edit / file, "--as", "lena", "--name", "AGENTS.md", "--json")
        records = json.loads(installation.run(*command, *options).stdout)["records"]
        return [record["outcome"] for record in records if record["note"] != "a banner"]

    page.goto(re.search(r"http\S+/setup/\S+", installation.output)[0])
    page.get_by_label("Your username").fill("lena")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Project name").fill("SDK")
    page.get_by_role("button", name="Create account and project").click()
    expect(page.get_by_role("link", name="Import a context file")).to_be_visible()

    assert set(bring("old.md", "--adopt")) == {"current"}
    assert [outcome for outcome in bring("new.md") if outcome != "unchanged"] == ["pending"]

    page.goto("/queue/")
    expect(page.locator(".queue > li")).to_have_count(1)
    page.get_by_role("link", name="Shared vitest config").click()
    expect(page.locator("del")).to_have_text("2")
    expect(page.locator("ins")).to_have_text("1")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("Nothing waits")).to_be_visible()

    page.goto("/p/sdk/history/")
    [line] = page.locator("main .rows > li").all_inner_texts()
    assert re.search("lena.*retry", line, re.DOTALL)
    expect(page.locator("main del")).to_have_text("2")
    expect(page.locator("main ins")).to_have_text("1")
    assert "self-accepted" in line
    checked = installation.run("verify").stdout
    assert set(bring("new.md")) == {"unchanged"}
    assert installation.run("verify").stdout == checked
