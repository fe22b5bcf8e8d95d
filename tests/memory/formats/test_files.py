import io
import stat
import zipfile

import pytest

from memory.errors import Invalid, TooLarge
from memory.formats import files, readers
from memory.limits import LIMITS

RECORD = "# Use DNS\n\nStatus: accepted\n"


def write(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def zipped(contents):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in contents.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def statements(found):
    return [record.statement for record in readers.read(found).records]


def test_a_repository_counts_only_its_context_files_and_reports_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(LIMITS, "import_bytes", 100)
    rules = {"AGENTS.md": "- Use pnpm\n", "web/.cursor/rules/css.mdc": "- Use rem\n"}
    others = [".git/config", "node_modules/x/AGENTS.md", "docs/a.md", "docs/b.md", "web/logo.png"]
    reading = readers.read(
        files.from_path(write(tmp_path, rules | dict.fromkeys(others, "x" * 999)))
    )
    assert [record.statement for record in reading.records] == ["Use pnpm", "Use rem"]
    skipped = [item.file for item in reading.skipped]
    assert skipped == [".git/", "docs/", "node_modules/", "web/logo.png"]


def test_a_format_picks_the_decision_records_out_of_a_repository(tmp_path):
    write(
        tmp_path,
        {"AGENTS.md": "- Use pnpm\n", "docs/adr/1-dns.md": RECORD, "docs/guide.md": RECORD},
    )
    reading = readers.read(files.from_path(tmp_path), format="adr")
    assert [record.ref for record in reading.records] == ["docs/adr/1-dns.md"]


def test_a_context_file_among_decision_records_does_not_hide_them(tmp_path):
    write(tmp_path, {"AGENTS.md": "- Number each record\n", "0001-dns.md": RECORD})
    assert statements(files.from_path(tmp_path)) == ["Use DNS"]


def test_a_link_to_an_imported_file_is_not_imported_again(tmp_path):
    (write(tmp_path, {"AGENTS.md": "- Use pnpm\n"}) / "CLAUDE.md").symlink_to("AGENTS.md")
    reading = readers.read(files.from_path(tmp_path))
    assert len(reading.records) == 1
    assert reading.skipped[0].why == "a link to AGENTS.md, which is imported"


def test_nothing_outside_the_folder_is_read(tmp_path):
    write(tmp_path, {"out/AGENTS.md": "- Private\n", "in/AGENTS.md": "- Ours\n\n@../out/AGENTS.md"})
    (tmp_path / "in/CLAUDE.md").symlink_to("../out/AGENTS.md")
    (tmp_path / "in/linked").symlink_to("../out")
    assert statements(files.from_path(tmp_path / "in")) == ["Ours"]
    with pytest.raises(Invalid, match="leads outside its folder"):
        files.from_path(tmp_path / "in/CLAUDE.md")


def test_a_file_that_only_points_to_its_sibling_brings_it_along(tmp_path):
    write(tmp_path, {"AGENTS.md": "- Use pnpm\n", "CLAUDE.md": "See @AGENTS.md\n"})
    assert statements(files.from_path(tmp_path / "CLAUDE.md")) == ["Use pnpm"]


def test_a_named_file_brings_its_includes_from_anywhere_in_its_repository(tmp_path):
    rules = "- Ours\n\n@../docs/a.md\n\n@../../out.md"
    contents = {"in/.git/HEAD": "", "in/web/CLAUDE.md": rules, "in/docs/a.md": "- Shared"}
    write(tmp_path, contents | {"out.md": "- Private"})
    assert statements(files.from_path(tmp_path / "in/web/CLAUDE.md")) == ["Ours", "Shared"]


def test_a_zips_top_folder_and_finder_files_do_not_change_refs():
    data = zipped({"adr/0001-dns.md": RECORD, "__MACOSX/adr/._0001-dns.md": "\0", ".DS_Store": ""})
    reading = readers.read(files.from_upload("adr.zip", data))
    assert ([record.ref for record in reading.records], reading.skipped) == (["0001-dns.md"], [])


def test_a_link_in_a_zip_is_not_imported_again():
    link = zipfile.ZipInfo("CLAUDE.md")
    link.external_attr = stat.S_IFLNK << 16
    data = zipped({"AGENTS.md": "- Use pnpm\n", link: "AGENTS.md"})
    assert statements(files.from_upload("repo.zip", data)) == ["Use pnpm"]


@pytest.mark.parametrize("name", ["../a.md", "/a.md", "b/../../a.md", "..\\a.md", "C:\\a.md"])
def test_a_zip_that_would_unpack_outside_its_folder_is_refused(name):
    with pytest.raises(Invalid, match="outside its folder"):
        files.from_upload("a.zip", zipped({name: RECORD}))


def test_a_zip_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(LIMITS, "import_bytes", 5_000)
    data = zipped({"01-a.md": "a" * 3_000, "02-b.md": "b" * 3_000})
    with pytest.raises(TooLarge, match=r"02-b.md .* 5,000 bytes"):
        readers.read(files.from_upload("a.zip", data))


def test_a_zip_that_is_cut_off_is_refused():
    with pytest.raises(Invalid, match=r"a\.zip cannot be unpacked"):
        files.from_upload("a.zip", zipped({"01-a.md": RECORD})[:-30])


def test_a_file_that_is_too_large_or_missing_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(LIMITS, "import_bytes", 10)
    with pytest.raises(TooLarge, match=r"a\.md"):
        files.from_path(write(tmp_path, {"a.md": RECORD}) / "a.md")
    with pytest.raises(Invalid, match=r"b\.md cannot be read"):
        files.from_path(tmp_path / "b.md")


def test_a_source_is_named_by_its_path_in_its_repository(tmp_path):
    write(tmp_path, {"shop/.git/HEAD": "", "shop/docs/adr/1.md": "", "loose/a.csv": ""})
    assert files.source_name(tmp_path / "shop/docs/adr") == "docs/adr"
    assert files.source_name(tmp_path / "shop") == "shop"
    assert files.source_name(tmp_path / "loose/a.csv") == "a.csv"
