"""Faults that users of other tools have reported, each adopted through the command."""

import io
import json
from datetime import date

import pytest
from django.core.management import call_command

from memory.models import Entry
from tests.support.acts import served
from tests.support.importing import divergences, head


@pytest.fixture
def adopt(project, shared_data, tmp_path):
    cases = json.loads((shared_data / "import-faults.json").read_text())

    def run(path, *flags):
        out = io.StringIO()
        call_command("import", "orchard", path, "--as", "lena", "--json", *flags, stdout=out)
        return {row["ref"]: row for row in json.loads(out.getvalue())["records"]}

    def adopt(name, *flags, only=""):
        for path, text in next(case["files"] for case in cases if case["name"] == name).items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        rows = run(str(tmp_path / only), "--adopt", *flags)
        if "--dry-run" not in flags:
            before = head(project)
            run(str(tmp_path / only))
            assert head(project) == before
        return rows

    return adopt


def outcomes(rows):
    return [row["outcome"] for row in rows.values()]


def statements():
    return list(Entry.objects.order_by("pk").values_list("statement", flat=True))


def days():
    return [entry.since.date() for entry in Entry.objects.order_by("pk")]


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("adr-option-rejected", [], ["current"]),
        ("adr-rust-rfc", ["--status", "=current"], ["current", "retracted"]),
        (
            "adr-japanese",
            ["--status", "承認=current", "--status", "廃止=retracted"],
            ["current", "retracted"],
        ),
        ("mem0-expiry-in-metadata", [], ["expired"]),
        ("case-only", [], ["current"] * 3),
    ],
)
def test_outcomes(adopt, name, flags, expected):
    assert outcomes(adopt(name, *flags)) == expected


@pytest.mark.parametrize(
    ("name", "expected", "reported"),
    [
        ("adr-title-anchor", ["Use one repository. All code lives in one repository."], None),
        ("ctx-worktree", ["Deploy on Tuesdays."], ".claude/worktrees/fix/"),
        ("cline-workflows", ["Use tabs."], ".clinerules/workflows/review.md"),
        ("at-import-spaces", ["Use tabs.", "Planning is on Monday."], "docs/team"),
        ("mcp-no-observations", ["Pages rotate weekly"], "memory.json"),
    ],
)
def test_entries(adopt, name, expected, reported):
    rows = adopt(name)
    assert statements() == expected
    assert not reported or rows[reported]["outcome"] == "skipped"


def test_dates(adopt):
    assert "2024-02-31" in adopt("adr-dates")["0004-d.md"]["note"]
    assert days()[:3] == [date(2018, 5, 14), date(2023, 6, 8), date(2024, 7, 10)]


def test_a_partial_label(adopt, project):
    assert outcomes(adopt("adr-partial-label")) == ["current"] * 2
    assert divergences(project) == [("differs", statements()[0])]


def test_metadata_beside_a_record(adopt):
    assert outcomes(adopt("adr-kep")) == ["current", "refused"]
    assert days() == [date(2022, 3, 1)]


def test_an_unknown_status_is_named(adopt):
    row = adopt("adr-japanese")["0001-log.md"]
    assert (row["outcome"], "承認" in row["note"]) == ("pending", True)


def test_a_cycle(adopt):
    rows = adopt("adr-cycle")
    assert outcomes(rows) == ["pending", "pending", "current"]
    assert "cycle" in rows["0001-a.md"]["note"]


def test_fragments(adopt):
    adopt("context-fragments")
    assert [statement.count("\n") for statement in statements()] == [2, 2, 0]
    assert not Entry.objects.filter(context__endswith="**").exists()


def test_globs(adopt, lead):
    adopt("glob-scope")
    assert "Library code has type hints." in served(lead, sources=["lib/core/a.py"])
    assert served(lead, sources=["src/vendor/six.py"]) == []
    assert served(lead, sources=["src/shop.py"]) == ["Our own code is formatted."]
    assert served(lead, sources=["Dockerfile"]) == ["Base images are pinned."]
    assert served(lead, sources=["app/[lang]/page.tsx"]) == ["Pages are translated."]
    assert served(lead, sources=["app/l/page.tsx"]) == []


def test_hidden_characters(adopt):
    assert "direction" in adopt("hidden-characters")["4"]["note"]
    adopt("hidden-characters", only="flag.md")
    assert statements()[1] == "Call the desk on +44 20 7946 0000."
    assert "Cardiff" in statements()[2]


def test_search(adopt, lead):
    adopt("search")
    queries = [
        "how do I contact IT",
        "US region",
        "4f2a9c1",
        "Sicherung",
        "خادم",
        "חשבוניות",
        "كليد",
    ]
    assert [served(lead, q=query) for query in queries] == [[said] for said in statements()]
