"""Small requests that stand for a great deal are refused before the work is done."""

import base64
import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from memory.actions import sync_source
from memory.errors import TooLarge
from memory.formats import files, readers
from memory.formats.records import File
from review.mcp.tools import TOOLS
from tests.review.api.calling import addition

ROOT = "/api/v1/projects/orchard/"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def workbook(indexes):
    """One column, whose cells share the strings "statement", "Be kind" and a very long one."""
    strings = "".join(f"<si><t>{s}</t></si>" for s in ("statement", "Be kind", "plum " * 6_400))
    rows = "".join(f'<row><c t="s"><v>{index}</v></c></row>' for index in [0, *indexes])
    link = '<Relationships><Relationship Id="r" Type="{}/{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format(RELATIONS, "officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{RELATIONS}"><sheets>'
        '<sheet name="A" sheetId="1" r:id="r"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": link.format(RELATIONS, "worksheet", "worksheets/a.xml"),
        "xl/sharedStrings.xml": f"<sst>{strings}</sst>",
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    return [File("rules.xlsx", zipped(parts))]


def test_a_shared_string_counts_once_for_each_cell_that_has_it():
    assert len(readers.read(workbook([2, *[1] * 2_000])).records) == 2_001
    for index in (2, "&#50;", "02"):
        with pytest.raises(TooLarge, match="50 MB unpacked"):
            readers.read(workbook([index] * 2_000))


def test_a_zips_paths_are_bounded(monkeypatch):
    assert files.from_upload("a.zip", zipped({"a/" * 64 + "AGENTS.md": "- Be kind"}))
    for path in ("a/" * 30_000, "a/" * 65, "a" * 1_024):
        with pytest.raises(TooLarge, match="64 folders"):
            files.from_upload("a.zip", zipped({f"{path}AGENTS.md": "- Be kind"}))
    monkeypatch.setattr(files, "MOST_ZIPPED", 2)
    with pytest.raises(TooLarge, match="over 2 files"):
        files.from_upload("a.zip", zipped(dict.fromkeys("abc", "")))


def test_lists_and_deliveries_are_bounded(client, token, assistant, monkeypatch):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    numbers = [1] * 100_001
    for sources in (numbers, [{"locator": numbers}], json.loads("[" * 30 + "]" * 30)):
        body = addition("Be kind", sources=sources)
        problem = client.post(f"{ROOT}proposals", body, "application/json").json()
        assert (problem["code"], list(problem["errors"])) == ("too_many", ["sources"])
        for sent in (body, body | {"sources": json.dumps(sources)}):
            assert "too_many" in TOOLS["propose"].call(assistant, sent).content[0].text

    def sync(context, commits=1, **changes):
        at, id = "2026-01-01T00:00:00Z", "a" * 40
        commit = {"id": id, "author": "ben", "at": at, "message": "Add rules"}
        delivery = {"name": "app", "branch": "main", "address": "", "after": "", "trail": [id]}
        delivery |= {"committed_at": at, "blobs": {"b": base64.b64encode(b"-" * 10**6).decode()}}
        landing = {"at": at, "snapshot": {"context": context}, "commits": [commit]}
        delivery["landings"] = [landing] * commits
        file = SimpleUploadedFile("delivery", json.dumps(delivery | changes).encode())
        return client.post(f"{ROOT}syncs", {"file": file}).json()["detail"]

    assert "50 MB unpacked" in sync({f"{n}/AGENTS.md": "b" for n in range(60)})
    assert "over 50 MB in all" in sync({"AGENTS.md": "b"}, commits=60)
    monkeypatch.setattr(sync_source, "MOST_RECORDS_BEFORE", 3)
    two_rules = {"b": base64.b64encode(b"- Be kind.\n- Be brief.\n").decode()}
    assert "over 3 records" in sync({"AGENTS.md": "b"}, commits=3, blobs=two_rules)
    assert "64 folders" in sync({"a/" * 30_000: "b"})
    assert sync(dict.fromkeys("abc", 1), trail=numbers).count("Input should") == 2
    assert "3,000,000 values" in sync({}, trail=[1] * 3_000_000)
