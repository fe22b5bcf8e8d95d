import io
import re
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.acts import approve, correct, entry_saying, pending, served
from tests.support.importing import bring, head

URL = "/p/orchard/import/"


def preview(client, data=b"- Use <b>tabs</b>\n- Be kind", filename="AGENTS.md", **fields):
    return client.post(URL, {"file": SimpleUploadedFile(filename, data), **fields})


def confirm(client, page, **fields):
    hidden = dict(re.findall(r'type="hidden"\s+name="(\w+)"\s+value="([^"]*)"', page.text))
    return client.post(URL, hidden | {"confirm": ""} | fields)


def test_nothing_is_written_until_the_preview_is_confirmed(signed_in, member, project):
    client, before = signed_in(member), head(project)
    page = preview(client)
    assert "Use &lt;b&gt;tabs" in page.text
    assert head(project) == before
    assert "/p/orchard/batches/1/" in confirm(client, page).text
    assert len(pending(project)) == 2


def test_options_that_were_not_previewed_are_previewed_first(signed_in, lead):
    client = signed_in(lead)
    page = confirm(client, preview(client), adopt="on")
    assert served(lead) == []
    confirm(client, page, adopt="on")
    assert len(served(lead)) == 2


def test_the_preview_names_the_encoding_and_takes_another(signed_in, member):
    page = preview(signed_in(member), "- Счета в евро".encode("cp866"), encoding="cp866")
    assert ("was read as cp866" in page.text, "Счета в евро" in page.text) == (True, True)


def test_the_preview_offers_columns_and_statuses_and_shows_who_and_when(signed_in, lead):
    client, rows = signed_in(lead), b"Words,status,date,author\nUse pnpm,Live,2024-03-04,Mira\n"
    assert 'value="statement=Words"' in preview(client, rows, "log.csv").text
    chosen = {"column": "statement=Words", "adopt": "on"}
    page = preview(client, rows, "log.csv", **chosen)
    assert all(text in page.text for text in ('value="live=current"', "4 March 2024", "by Mira"))
    chosen["status"] = "live=current"
    page = confirm(client, page, **chosen)
    assert served(lead) == []
    confirm(client, page, **chosen)
    assert served(lead) == ["Use pnpm"]


def test_a_copy_of_a_known_source_is_offered_its_name(signed_in, lead):
    bring(lead, "- Use tabs\n- Be kind\n- Sign tags", "web/AGENTS.md", adopt=True)
    client = signed_in(lead)
    page = preview(client, b"- Use tabs\n- Be kind\n- Sign all tags", "AGENTS (1).md")
    assert 'name="rename" value="web/AGENTS.md"' in page.text
    report = confirm(client, page, rename="web/AGENTS.md").context["report"]
    assert (report.name, report.counts) == ("web/AGENTS.md", {"pending": 1, "unchanged": 2})


def test_a_zip_is_known_by_its_folders_name(signed_in, member, project):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("repo/AGENTS.md", "- Use pnpm")
        archive.writestr("repo/web/AGENTS.md", "- Use vite")
    client = signed_in(member)
    confirm(client, preview(client, data.getvalue(), "repo.zip"))
    assert [(p.batch.name, p.context) for p in pending(project)] == [("repo", ""), ("repo", "web/")]


def test_a_file_too_large_to_keep_is_chosen_again(signed_in, member, project, settings):
    client, data = signed_in(member), "\n".join(f"- Rule {n**9}" for n in range(99)).encode()
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    page = preview(client, data)
    assert "Choose it once more" in page.text
    confirm(client, page, file=SimpleUploadedFile("AGENTS.md", data))
    assert len(pending(project)) == 99


def test_refusals_are_shown_beside_the_way_out(signed_in, member):
    client = signed_in(member)
    assert "Choose a file" in client.post(URL, {"kept": "!", "kept_name": "a"}).text
    assert "binary file" in preview(client, b"\x00\x01\x02\xff" * 9).text
    assert "Only a lead" in preview(client, adopt="on").text
    bring(member, "- Something else")
    page = preview(client)
    assert (page.status_code, "import it anyway" in page.text) == (409, True)


def test_auditors_and_outsiders_cannot_import(signed_in, auditor, outsider):
    assert preview(signed_in(auditor)).status_code == 403
    assert preview(signed_in(outsider)).status_code == 404


def test_a_corrected_entry_shows_the_file_and_its_patch(signed_in, lead, member, project):
    bring(lead, "- Use <tabs>", adopt=True)
    entry = approve(lead, correct(member, entry_saying(project, "Use <tabs>"), "Use spaces"))
    shown = signed_in(member).get(f"/p/orchard/entries/{entry.number}/").text
    assert "AGENTS.md</code> still has the old line" in shown
    assert "-- Use &lt;tabs&gt;\n+- Use spaces" in shown


def test_a_refusal_names_no_flag_of_the_command(signed_in, member):
    client = signed_in(member)
    files = [
        ("a.csv", b"statement,date\nBe kind,03/04/2024\n", "Choose the date order"),
        ("a.csv", b"colour,size\nred,3\n", "holds the statement"),
        ("a.xyz", b"Be kind", "Choose one of: "),
        ("a.md", b"\xef\xbb\xbf- Be k\xffnd", "name its encoding"),
    ]
    for name, data, remedy in files:
        page = preview(client, data, name).text
        assert remedy in page
        assert not re.search(r"\s--[a-z]", page)
