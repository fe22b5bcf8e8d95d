"""From a new token to a served correction: a real server, Chromium and the official MCP client."""

from tests.review.api.calling import addition, kinds, replacement, statements
from tests.review.mcp.calling import connected
from tests.support.acts import PASSWORD
from tests.support.looks import violations

OLD = "The welcome email goes out 24 hours after signup."
NEW = "The welcome email goes out 2 hours after signup."


def accept(page, proposal):
    page.goto(proposal["url"])
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name="Accept").click()


def assert_accessible(page):
    assert violations(page) == []


def test_an_assistant_corrects_the_record_and_a_lead_decides(server, browse):
    server.run("user", "add", "loop-lead", "--password-stdin", input=PASSWORD)
    server.run("project", "add", "loop", "--lead", "loop-lead")
    page = browse(server.url, "loop-lead")
    page.goto("/p/loop/assistants/connect/")
    page.get_by_label("Name", exact=True).fill("scheduler-bot")
    page.get_by_role("button", name="Create assistant").click()
    token = page.locator("#token").inner_text()
    assert f"{server.url}/p/loop/mcp" in page.locator("#for-claude-code").inner_text()
    assert_accessible(page)

    with connected(server.url, token) as tools:
        accept(page, tools("propose", **addition(OLD, sources=[{"locator": "jobs/scheduler.py"}])))
        first = tools("recall", q="when is the welcome email sent?")
        assert statements(first["entries"]) == [OLD]

        check = tools("check_source", entry=1, outcome="differs", says="timedelta(hours=2)")
        [marked] = tools("recall", source=["./jobs/scheduler.py"])["entries"]
        assert kinds(marked["marks"]) == ["contradicted"]
        assert "timedelta(hours=2)" in tools.text

        proposal = tools("propose", **replacement([1], NEW, check=check["id"]))
        assert statements(tools("recall", q="welcome email")["entries"]) == [OLD]
        accept(page, proposal)

        last = tools("recall", q="welcome email after 24 hours", since=first["head"]["seq"])
        assert statements(last["entries"]) == [NEW]
        assert [(swap["retired"], swap["served"]) for swap in last["substitutions"]] == [(1, [2])]
        assert last["changes"] == [{"id": 1, "how": "superseded", "replaced_by": [2]}]
        assert "24 hours" not in tools.text
        assert tools("confirm_release", entries=[2])["ok"]

    for path in ("/p/loop/assistants/", "/api/v1/"):
        page.goto(path)
        assert_accessible(page)
    server.run("verify", "loop")
