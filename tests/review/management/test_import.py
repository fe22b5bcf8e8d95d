import io
import json
import zipfile
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from memory.models import Entry
from tests.support.acts import assert_verifies, pending, served
from tests.support.importing import asked, head


def run(path, *flags, user="lena"):
    out = io.StringIO()
    call_command("import", "orchard", str(path), "--as", user, *flags, stdout=out)
    return out.getvalue()


def rows(path, *flags):
    return {row["ref"]: row for row in json.loads(run(path, "--json", *flags))["records"]}


def test_the_report_accounts_for_every_record_and_file(project, tmp_path):
    (tmp_path / "web").mkdir()
    (tmp_path / "AGENTS.md").write_text("- Use pnpm")
    (tmp_path / "web" / "CLAUDE.md").write_text("# Web\n- Use vite")
    (tmp_path / "main.py").write_text("print()")
    report = rows(tmp_path, "--adopt")
    assert report["web/CLAUDE.md:2"] == {
        "ref": "web/CLAUDE.md:2",
        "outcome": "current",
        "entry": 2,
        "proposal": None,
        "replaced_by": [],
        "note": "",
    }
    assert (len(report), report["main.py"]["outcome"]) == (3, "skipped")
    assert "2 unchanged, 1 skipped" in run(tmp_path)


def test_a_zip_is_named_as_its_folder_is(project, tmp_path):
    with zipfile.ZipFile(tmp_path / "rules.zip", "w") as archive:
        archive.writestr("rules/AGENTS.md", "- Use pnpm")
    assert "rules (context): 1 pending." in run(tmp_path / "rules.zip")


def test_a_guessed_encoding_is_named_and_can_be_overridden(project, tmp_path):
    file = tmp_path / "AGENTS.md"
    file.write_text("- The café is shut\n- Don’t deploy on Fridays", "cp1252")
    assert "AGENTS.md was read as cp1252" in run(file, "--dry-run")
    report = json.loads(run(file, "--json", "--encoding", "cp1251"))
    assert report["encodings"] == {"AGENTS.md": "cp1251"}
    assert pending(project)[0].statement == "The cafй is shut"


def test_refusals_say_what_to_do(project, outsider, tmp_path):
    file = tmp_path / "AGENTS.md"
    file.write_text("- Use pnpm")
    assert "/p/orchard/batches/1/" in run(file)
    with pytest.raises(CommandError, match="hal is not a member"):
        run(file, user="hal")
    file.write_text("- Sign tags")
    with pytest.raises(CommandError, match="--force"):
        run(file)


def test_records_are_known_by_path_and_doubtful_ones_are_never_current(project, tmp_path):
    records = {
        "0001-a.md": "# 1. Use MySQL\n\n## Status\n\nSuperseded by\n[2](0002-b.md)\n",
        "0002-b.md": "---\nstatus: accepted\n---\n# Use Postgres\n",
        "0002-c.md": "# Use Redis\n\n**Status:** ✅ Accepted\n",
        "2024-01-05-d.md": "# Use Go\n\n| | |\n|-|-|\n| **Status** | Superseded |\n",
        "2024-01-05-e.md": "# Use Rust\n\n* Status: Not-Implemented\n",
    }
    for name, text in records.items():
        (tmp_path / name).write_text(f"{text}\n## Decision\n\nAs the title of {name} says.\n")
    report = rows(tmp_path, "--adopt")
    assert [row["outcome"] for row in report.values()] == [
        "superseded", "current", "current", "superseded", "pending",
    ]  # fmt: skip
    assert report["0001-a.md"]["replaced_by"] == ["0002-b.md"]
    assert all(entry.episodes for entry in Entry.objects.all())


@pytest.mark.parametrize(
    ("edit", "changes", "renamed"),
    [
        ("cloudflare--workers-sdk/edits/retry-count", [("retry: 2", "retry: 1")], 0),
        (
            "cloudflare--workers-sdk/edits/prettier-to-oxfmt",
            [("with Prettier", "with oxfmt"), ("prettier-plugin", "sortPackageJson")],
            2,
        ),
        ("ghostty-org--ghostty/edits/gtk-path", [("gtk-ng`", "gtk`")], 0),
        ("ghostty-org--ghostty/edits/swiftlint-command", [("--fix macos`", "--fix`")], 0),
    ],
)
def test_a_real_edit_proposes_exactly_what_changed(project, shared_data, edit, changes, renamed):
    folder = shared_data / "context" / edit
    run(folder / "old.md", "--name", "AGENTS.md", "--adopt")
    run(folder / "new.md", "--name", "AGENTS.md")
    reworded = [(old, new) for _, [old], new in asked(project) if old != new]
    for (old, new), (before, after) in zip(reworded, changes, strict=True):
        assert (before in old, after in new) == (True, True)
    assert len(pending(project)) == len(changes) + renamed
    before = head(project)
    third = rows(folder / "new.md", "--name", "AGENTS.md")
    assert ({row["outcome"] for row in third.values()} - {"skipped"}, head(project)) == (
        {"unchanged"},
        before,
    )


OUTCOMES = {
    "accepted": "current",
    "superseded": "superseded",
    "deprecated": "retracted",
    "rejected": "refused",
    "proposed": "pending",
    "unknown": "pending",
}


def test_real_decision_records_adopt_with_their_outcomes_links_and_dates(project, shared_data):
    checked = 0
    for folder in sorted((shared_data / "adr").iterdir()):
        report = rows(folder / "records", "--adopt", "--name", folder.name)
        entries = {entry.number: entry for entry in Entry.objects.all()}
        for wanted in json.loads((folder / "expected.json").read_text())["records"]:
            row = report[wanted["file"]]
            assert row["outcome"] == OUTCOMES[wanted["status"]], row
            assert sorted(row["replaced_by"]) == sorted(wanted["superseded_by"]), row
            if row["entry"] and wanted["date"]:
                assert str(entries[row["entry"]].since.date()) == wanted["date"], row
            checked += 1
        before = head(project)
        run(folder / "records", "--name", folder.name)
        assert head(project) == before
    assert checked == 196
    assert_verifies(project)


def test_the_peps_adopt_with_their_history(lead, shared_data):
    report = rows(shared_data / "peps.csv", "--adopt")
    assert Counter(row["outcome"] for row in report.values()) == {
        "current": 416, "superseded": 32, "refused": 202, "pending": 86,
    }  # fmt: skip
    entries = {entry.number: entry for entry in Entry.objects.all()}
    pep = {ref: entries.get(row["entry"]) for ref, row in report.items()}
    for old, new in [("241", "314"), ("314", "345"), ("345", "566")]:
        assert pep[new].number in pep[old].replaced_by
        assert pep[old].retired_at == pep[new].since
    assert pep["102"].retired_at == pep["102"].since
    assert served(lead, "PEP 241")[0].startswith("PEP 566")
