import json

import pytest

from memory.actions.import_source import import_source
from memory.errors import Duplicate
from memory.formats.choices import Choices
from memory.formats.records import File
from memory.models.imports import ImportedSource
from memory.reads import dossier
from tests.support.acts import add, approve, assert_verifies, pending
from tests.support.importing import asked, bring, head, outcomes

OPENING = "We cache prices, because the catalogue is slow and rarely changes. " * 4
RECORD = f"# Cache\n\nStatus: accepted\n\n## Context\n\nSlow.\n\n## Decision\n\n{OPENING}\n\n"
RECORD += "Prices last an hour.\n\n```\nttl = 3600\n```\n"


def folder(caller, contents, **options):
    files = [File(path, text.encode()) for path, text in contents.items()]
    return import_source(caller, files, name="shop", **options)


def test_a_source_remembers_its_choices_until_it_is_imported_afresh(lead, project):
    files = {"AGENTS.md": "- Ours", "old/AGENTS.md": "- Old"}
    report = folder(lead, files, choices=Choices.parse(exclude=["old", "odl"]), adopt=True)
    assert report.notice == "No file matches “odl”."
    assert outcomes(folder(lead, files)) == ["unchanged", "skipped"]
    folder(lead, files, afresh=True, dry_run=True)
    assert outcomes(folder(lead, files)) == ["unchanged", "skipped"]
    folder(lead, files, afresh=True)
    assert asked(project) == [("add", [], "Old")]


def test_a_named_encoding_is_remembered_for_files_that_are_not_unicode(member):
    def sent(saved_as, **options):
        file = File("a.md", "- Счета в евро".encode(saved_as))
        return outcomes(import_source(member, [file], name="a.md", **options))

    sent("cp855", encoding="cp855")
    assert sent("cp855") == sent("utf-8") == ["unchanged"]


@pytest.mark.parametrize(("old", "new"), [("an hour", "a day"), ("3600", "60")])
def test_an_edit_further_down_a_decision_reaches_the_queue_with_its_diff(lead, project, old, new):
    bring(lead, RECORD, "0001-cache.md", adopt=True)
    edited = RECORD.replace(old, new)
    assert outcomes(bring(lead, edited, "0001-cache.md")) == ["pending"]
    [proposal] = pending(project)
    [change] = dossier.gather(lead, proposal.number).document_changes
    assert (old in change.old, new in change.new) == (True, True)
    before = head(project)
    bring(lead, edited, "0001-cache.md")
    assert head(project) == before
    approve(lead, proposal)
    assert outcomes(bring(lead, edited, "0001-cache.md")) == ["unchanged"]
    assert_verifies(project)


def test_other_edits_and_an_edit_that_is_undone_leave_nothing_waiting(lead, project):
    bring(lead, RECORD, "0001-cache.md", adopt=True)
    other = RECORD.replace("Slow.", "Very slow.").replace("last an", "last\nan")
    assert outcomes(bring(lead, other, "0001-cache.md")) == ["unchanged"]
    bring(lead, RECORD.replace("an hour", "a day"), "0001-cache.md")
    bring(lead, RECORD, "0001-cache.md")
    assert pending(project) == []


def test_memories_that_a_cut_off_page_lacks_are_not_taken_as_removed(lead, project):
    memories = [{"id": str(n), "memory": f"Fact {n}"} for n in range(5)]
    bring(lead, json.dumps({"results": memories}), "mem0.json", adopt=True)
    bring(lead, json.dumps({"results": memories[:2], "count": 5}), "mem0.json")
    assert (
        outcomes(bring(lead, json.dumps({"results": memories}), "mem0.json")) == ["unchanged"] * 5
    )
    assert pending(project) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [("Run `git branch -d`", "Run `git branch -D`"), ("Cap at 5 Mb", "Cap at 5 MB")],
)
def test_case_inside_code_or_a_unit_makes_another_statement(member, one, other):
    assert outcomes(bring(member, f"- {one}\n- {other}")) == ["pending"] * 2
    assert len(pending(member.project)) == 2
    assert add(member, one).number != add(member, other).number
    with pytest.raises(Duplicate):
        add(member, one[0].lower() + one[1:])


def test_a_source_of_the_first_release_keeps_the_encoding_that_it_was_read_in(lead, project):
    files = [File("AGENTS.md", "- Señor Muñoz signs.\n".encode("cp1252"))]
    guessed = import_source(lead, files, name="AGENTS.md", dry_run=True).encodings
    assert guessed != {"AGENTS.md": "cp1252"}
    import_source(lead, files, name="AGENTS.md", adopt=True, encoding="cp1252")
    ImportedSource.objects.update(choices=None)
    for _ in range(2):
        assert outcomes(import_source(lead, files, name="AGENTS.md")) == ["unchanged"]
