from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.acts import add, approve, pending, retraction


def upload(api, text, expect=200, file_name="AGENTS.md", **fields):
    file = SimpleUploadedFile(file_name, text.encode())
    return api.checked(api.client.post(f"{api.root}imports", {"file": file, **fields}), expect)


def outcomes(report):
    return [record["outcome"] for record in report["records"]]


def test_an_import_files_proposals_and_serves_none(api, project):
    rules = "- Use pnpm to install\n- Run the linter first\n"
    assert outcomes(upload(api, rules, dry_run="true")) == ["pending", "pending"]
    assert pending(project) == []

    assert [record["proposal"] for record in upload(api, rules)["records"]] == [1, 2]
    assert api.recalled("pnpm") == []


def test_a_token_cannot_ask_to_adopt(api, project):
    assert list(upload(api, "- Use pnpm\n", 422, adopt="true")["errors"]) == ["adopt"]
    assert pending(project) == []


def test_a_dry_run_asked_for_in_the_query_is_one_too(api, project):
    file = SimpleUploadedFile("AGENTS.md", b"- Use pnpm\n")
    response = api.client.post(f"{api.root}imports?dry_run=true", {"file": file})
    assert outcomes(api.checked(response, 200)) == ["pending"]
    assert pending(project) == []


def test_an_import_needs_a_file(api):
    assert list(api.post("imports", {"name": "AGENTS.md"}, 422)["errors"]) == ["file"]


def test_imported_retired_words_are_not_served(api, member, lead):
    approve(lead, retraction(member, add(member, "Deploys happen on Friday.")))
    upload(api, "- deploys  happen on friday\n")

    assert api.recalled("deploys") == []
    [waiting] = api.get("proposals", status="pending")["items"]
    assert waiting["warnings"][0]["kind"] == "revival"


def test_the_export_comes_back_unchanged_and_an_edit_lands_on_its_entry(api, project, member):
    add(member, "Invoices use EUR")
    add(member, "Stand-up is at 09:00")
    response = api.client.get(f"{api.root}agents-md")
    assert response["Content-Type"] == "text/markdown; charset=utf-8"

    assert outcomes(upload(api, response.text)) == ["unchanged", "unchanged"]
    assert pending(project) == []

    upload(api, response.text.replace("09:00", "09:30"))
    [edit] = pending(project)
    assert (edit.kind, edit.replaces, edit.statement) == ("replace", [2], "Stand-up is at 09:30")


def test_the_encoding_can_be_given_and_is_reported(api):
    assert upload(api, "- Use pnpm\n")["encodings"] == {}
    assert upload(api, "- Use pnpm\n", encoding="cp866")["encodings"] == {"AGENTS.md": "cp866"}
    assert list(upload(api, "- Use pnpm\n", 422, encoding="klingon")["errors"]) == ["encoding"]


def test_choices_can_be_repeated_and_are_remembered(api):
    rows = "Words,status\nUse pnpm,Parked\nUse vite,Live\n"
    chosen = {"status": ["Parked=refused", "Live=current"], "column": "statement=Words"}
    assert outcomes(upload(api, rows, 200, "log.csv", **chosen)) == ["skipped", "pending"]
    again = upload(api, rows, 200, "log.csv")
    assert (outcomes(again), again["unknown_statuses"]) == (["unchanged"] * 2, {})
    assert list(upload(api, rows, 422, "log.csv", status="Live")["errors"]) == ["status"]


def test_the_order_of_dates_can_be_given(api):
    rows = "statement,date\nUse pnpm,03/04/2024\n"
    assert list(upload(api, rows, 422, "log.csv")["errors"]) == ["date_order"]
    assert outcomes(upload(api, rows, 200, "log.csv", date_order="dmy")) == ["pending"]
