import datetime

import pytest

from memory import clock
from memory.actions.import_source import import_source
from memory.actions.projects import change_project
from memory.actions.refuse import refuse
from memory.errors import Forbidden, WrongState
from memory.formats.records import File
from memory.models import Entry
from memory.models.content import Ending
from memory.models.imports import ImportedLine
from memory.steps.imported import forget
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    correct,
    entry_saying,
    pending,
    retraction,
    served,
)
from tests.support.importing import asked, bring, divergences, head, outcomes

FILE = "# Mail\n- Use tabs\n- Mail goes out after 24 hours\n- Be kind\n"
OLD, NEW = "Mail goes out after 24 hours", "Mail goes out after 2 hours"
EDITED = FILE.replace("24", "2")


@pytest.fixture
def adopted(lead):
    bring(lead, FILE, adopt=True)
    yield
    assert_verifies(lead.project)


def test_an_import_files_one_batch_and_serves_nothing(member, project):
    report = bring(member, FILE)
    assert outcomes(report) == ["pending"] * 3
    assert {proposal.batch.name for proposal in pending(project)} == {"AGENTS.md"}
    assert served(member) == []


def test_the_same_rule_under_two_headings_is_two_entries(lead):
    bring(lead, "## Server\n- Run `make`\n## Docs\n- Run `make`\n- Run `make`", adopt=True)
    assert sorted(Entry.objects.values_list("context", "statement", "ends_value")) == [
        ("Docs", "Run `make`", "its source changes"),
        ("Server", "Run `make`", "its source changes"),
    ]


def test_moving_and_rewrapping_leaves_no_event(adopted, member, project):
    before = head(project)
    report = bring(member, "# Mail\n* Mail goes out\n  after 24 hours\n* Be kind\n* Use tabs")
    assert (outcomes(report), head(project)) == (["unchanged"] * 3, before)


def test_an_edit_is_a_divergence_and_a_replacement(adopted, assistant, lead, project):
    assert outcomes(bring(assistant, EDITED)) == ["unchanged", "pending", "unchanged"]
    assert asked(project) == [("replace", [OLD], NEW)]
    assert divergences(project) == [("differs", OLD)]
    entry = approve(lead, pending(project)[0])
    assert (entry.context, entry.sources) == ("Mail", [{"locator": "AGENTS.md", "excerpt": NEW}])
    assert outcomes(bring(assistant, EDITED)) == ["unchanged"] * 3


def test_a_change_of_case_is_an_edit(adopted, member, project):
    bring(member, FILE.replace("tabs", "TABS"))
    assert asked(project) == [("replace", ["Use tabs"], "Use TABS")]


def test_a_refused_edit_is_not_filed_again_and_going_back_withdraws(adopted, member, lead, project):
    bring(member, EDITED)
    refuse(lead, [pending(project)[0].number], "No.")
    before = head(project)
    bring(member, EDITED)
    assert head(project) == before
    bring(member, FILE.replace("24", "3"))
    assert asked(project) == [("replace", [OLD], "Mail goes out after 3 hours")]
    assert divergences(project) == [("differs", OLD)]
    assert outcomes(bring(member, FILE)) == ["unchanged"] * 3
    assert (asked(project), divergences(project)) == ([], [])


def test_a_renamed_heading_changes_the_context_only(adopted, member, lead, project):
    renamed = FILE.replace("# Mail", "# Email")
    bring(member, renamed)
    assert [(p.context, [p.statement]) for p in pending(project)] == [
        ("Email", olds) for _, olds, _ in asked(project)
    ]
    assert (len(pending(project)), divergences(project)) == (3, [])
    for proposal in pending(project):
        approve(lead, proposal)
    assert outcomes(bring(member, renamed)) == ["unchanged"] * 3


def test_a_rename_carries_a_waiting_edit_along_but_not_a_refused_one(
    adopted, member, lead, project
):
    bring(member, EDITED)
    bring(member, EDITED.replace("# Mail", "# Email"))
    edit = pending(project)[1]
    assert (edit.context, edit.statement, len(pending(project))) == ("Email", NEW, 3)
    refuse(lead, [edit.number], "No.")
    bring(member, EDITED.replace("# Mail", "# Post"))
    assert ("replace", [OLD], OLD) in asked(project)


def test_a_removed_line_is_a_retraction_until_it_comes_back(adopted, member, project):
    shorter = FILE.replace("- Be kind\n", "")
    assert bring(member, shorter).rows[-1].ref == "4 (removed)"
    bring(member, shorter)
    assert asked(project) == [("retract", ["Be kind"], "")]
    assert divergences(project) == [("gone", "Be kind")]
    bring(member, FILE)
    assert (asked(project), divergences(project)) == ([], [])


def test_removing_or_editing_one_of_two_copies_leaves_their_entry_alone(lead, project):
    bring(lead, "- A rule\n- Use tabs\n- Use tabs\n- Use tabs", adopt=True)
    bring(lead, "- A rule\n- Use tabs\n- Use tabs always")
    assert asked(project) == [("add", [], "Use tabs always")]


def test_a_line_corrected_here_is_out_of_date_until_the_file_agrees(adopted, member, lead, project):
    approve(lead, correct(member, entry_saying(project, OLD), NEW))
    assert outcomes(bring(member, FILE))[1] == "out_of_date"
    assert outcomes(bring(member, EDITED))[1] == "unchanged"
    assert asked(project) == []
    bring(member, FILE.replace("24", "3"))
    assert asked(project) == [("replace", [NEW], "Mail goes out after 3 hours")]


def test_editing_a_line_that_still_waits_replaces_its_proposal(member, project):
    bring(member, FILE)
    bring(member, EDITED.replace("- Use tabs\n", ""))
    assert [statement for _, _, statement in asked(project)] == ["Be kind", NEW]


def test_what_someone_else_proposed_is_neither_repeated_nor_withdrawn(
    adopted, member, assistant, project
):
    theirs = correct(member, entry_saying(project, OLD), NEW)
    assert bring(assistant, EDITED).rows[1].proposal == theirs.number
    bring(assistant, FILE)
    assert pending(project) == [theirs]


@pytest.mark.parametrize("adopt", [False, True])
def test_a_retracted_statement_only_ever_waits(lead, member, project, adopt):
    approve(lead, retraction(member, add(member, "Deploys happen on Friday.")))
    assert outcomes(bring(lead, "- deploys  happen on friday", adopt=adopt)) == ["pending"]
    assert served(lead) == []


def test_a_superseded_statement_waits_as_a_replacement_of_its_successor(lead, member, project):
    approve(lead, correct(member, add(member, OLD), NEW))
    bring(lead, f"- {OLD}", adopt=True)
    assert asked(project) == [("replace", [NEW], OLD)]


def test_another_file_of_the_same_name_is_refused_until_forced(adopted, member, project):
    with pytest.raises(WrongState, match="Only 0 of the 3"):
        bring(member, "- Something else")
    assert asked(project) == []
    bring(member, "- Something else", force=True)
    assert [kind for kind, _, _ in asked(project)] == ["add", "retract", "retract", "retract"]


def test_a_source_with_entries_is_not_adopted_again(adopted, lead, project):
    report = bring(lead, FILE + "- Sign tags", adopt=True)
    assert "not adopted" in report.notice
    assert asked(project) == [("add", [], "Sign tags")]


def test_adopting_takes_the_place_of_a_batch_that_nobody_accepted(member, lead, project):
    bring(member, FILE)
    assert outcomes(bring(lead, FILE, adopt=True)) == ["current"] * 3
    assert asked(project) == []


def test_only_a_lead_adopts_and_an_auditor_imports_nothing(member, assistant, auditor):
    for caller, adopt in [(member, True), (assistant, True), (auditor, False)]:
        with pytest.raises(Forbidden):
            bring(caller, FILE, adopt=adopt)


def test_nothing_is_adopted_under_independent_review(lead, second_lead):
    change_project(lead, name="Orchard", policy="independent", time_zone="UTC")
    with pytest.raises(Forbidden, match="independent"):
        bring(lead, FILE, adopt=True)


def test_a_dry_run_reports_and_writes_nothing(lead, project):
    before = head(project)
    report = bring(lead, FILE, adopt=True, dry_run=True)
    assert [(row.outcome, row.entry) for row in report.rows] == [("current", None)] * 3
    assert (head(project), ImportedLine.objects.count()) == (before, 0)


@pytest.mark.parametrize("fault", ["Use \x07tabs", "The key is AKIA" + "A" * 16])
def test_a_record_that_fails_the_text_rules_is_held_back_alone(lead, fault):
    report = bring(lead, f"{FILE}- {fault}", adopt=True)
    assert outcomes(report) == ["current", "current", "current", "skipped"]
    assert ("held back" in report.rows[3].note, fault in str(report)) == (True, False)


def test_a_line_that_gains_a_secret_leaves_its_entry_alone_until_it_is_mended(lead, project):
    bring(lead, "- Be kind\n- Deploy with the key of the build user", adopt=True)
    before = head(project)
    for _ in range(2):
        bring(lead, f"- Be kind\n- Deploy with the key AKIA{'A' * 16} of the build user")
    assert head(project) == before
    bring(lead, "- Be kind\n- Deploy with the vault key of the build user")
    assert [kind for kind, _, _ in asked(project)] == ["replace"]


def test_a_held_record_still_supersedes_and_is_proposed_once_mended(lead, project):
    rows = "id,statement,replaces\n1,Old way,\n2,Use {},1\n"
    assert outcomes(table(lead, rows.format("AKIA" + "A" * 16), adopt=True)) == [
        "superseded",
        "skipped",
    ]
    table(lead, rows.format("the vault"))
    assert asked(project) == [("add", [], "Use the vault")]


def test_no_word_of_a_statement_is_stored_with_the_import(adopted):
    stored = str(list(ImportedLine.objects.values_list()))
    assert [word for word in ("Mail", "tabs", "hours", "kind") if word in stored] == []


def test_a_nested_file_sent_alone_applies_to_its_folder(lead):
    import_source(lead, [File("AGENTS.md", b"- Use vite")], name="web/AGENTS.md", adopt=True)
    assert Entry.objects.get().context == "web/"


TABLE = "id,statement,status,replaces,tags\n1,Use MySQL,accepted,,\n2,Use Redis,accepted,,\n"


def table(caller, text, **options):
    return bring(caller, text, "log.csv", **options)


def test_without_adoption_retired_records_are_skipped_and_undecided_ones_marked(member, project):
    rows = "3,Use XML,rejected,,\n4,Use Postgres,accepted,1,\n5,Use Go,draft,,\n"
    assert outcomes(table(member, TABLE + rows)) == [
        "skipped", "pending", "skipped", "pending", "pending",
    ]  # fmt: skip
    assert [p.undecided for p in pending(project)] == [False, False, True]


def test_a_record_that_was_since_superseded_is_replaced_by_its_successor(lead, member, project):
    table(lead, TABLE, adopt=True)
    table(member, TABLE + "3,Use Postgres,draft,1,\n")
    assert asked(project) == [("add", [], "Use Postgres")]
    table(member, TABLE + "3,Use Postgres,accepted,1,\n")
    assert asked(project) == [("replace", ["Use MySQL"], "Use Postgres")]
    assert divergences(project) == [("gone", "Use MySQL")]
    final = TABLE + "3,Use Postgres 17,accepted,1,\n"
    table(member, final)
    assert asked(project) == [("replace", ["Use MySQL"], "Use Postgres 17")]
    approve(lead, pending(project)[0])
    assert outcomes(table(member, final)) == ["unchanged"] * 3
    assert_verifies(project)


def test_a_record_now_called_deprecated_is_proposed_for_retraction(lead, project):
    table(lead, TABLE, adopt=True)
    table(lead, TABLE.replace("Redis,accepted", "Redis,deprecated"))
    assert asked(project) == [("retract", ["Use Redis"], "")]
    table(lead, TABLE)
    assert (asked(project), divergences(project)) == ([], [])


def test_a_row_is_known_by_its_id_and_its_details_count(lead, project):
    table(lead, TABLE, adopt=True)
    table(lead, "id,statement,tags\n2,Use Redis,cache\n1,Postgres only,\n")
    assert asked(project) == [
        ("replace", ["Use Redis"], "Use Redis"),
        ("replace", ["Use MySQL"], "Postgres only"),
    ]
    assert pending(project)[0].tags == ["cache"]


def test_a_forgotten_line_keeps_no_words_and_is_still_known_again(lead, project):
    people = "id,statement,status\nJane Roe,Is on leave,accepted\nJane Doe,Has left,rejected\n"
    bring(lead, people, "Jane.csv")
    forget(project, [approve(lead, pending(project)[0]).number], [])
    assert "Jane" not in str(list(ImportedLine.objects.values_list()))
    assert outcomes(bring(lead, people, "Jane.csv")) == ["unchanged"] * 2
    assert "Jane" not in str(list(ImportedLine.objects.values_list()))


def test_an_edited_kind_source_or_premise_is_proposed(lead, project):
    before = "id,statement,kind,source,derived_from\n1,A,,,\n2,B,,,\n3,C,,wiki,\n4,D,,,\n"
    table(lead, before, adopt=True)
    after = before.replace("B,,", "B,rule,").replace("wiki", "handbook").replace("D,,,", "D,,,1")
    assert outcomes(table(lead, after)) == ["unchanged", "pending", "pending", "pending"]
    b, c, d = (approve(lead, proposal) for proposal in pending(project))
    assert (b.entry_kind, c.sources[0]["locator"], d.premises) == ("rule", "handbook", [1])
    assert outcomes(table(lead, after)) == ["unchanged"] * 4


def test_links_between_new_rows_are_proposed_once_both_are_entries(lead, project):
    rows = "id,statement,derived_from\n1,A,\n2,B,1\n3,C,2\n"
    assert "importing again proposes the link" in table(lead, rows).rows[1].note
    assert outcomes(table(lead, rows)) == ["unchanged"] * 3
    for proposal in pending(project):
        approve(lead, proposal)
    assert table(lead, rows).rows[1].note == "It is proposed to derive from entry 1."
    b = approve(lead, pending(project)[0])
    table(lead, rows)
    c = approve(lead, pending(project)[0])
    assert (b.premises, c.premises) == ([1], [b.number])
    assert outcomes(table(lead, rows)) == ["unchanged"] * 3


def extend(lead, statement):
    entry = entry_saying(lead.project, statement)
    return approve(lead, correct(lead, entry, statement, ends=Ending("date", "2999-01-01")))


def test_what_an_import_asked_for_outlives_an_extension_and_keeps_it(adopted, lead, project):
    changed = EDITED.replace("- Be kind\n", "")
    bring(lead, changed)
    extend(lead, OLD)
    extend(lead, "Be kind")
    before = head(project)
    bring(lead, changed)
    assert head(project) == before
    assert asked(project) == [("replace", [OLD], NEW), ("retract", ["Be kind"], "")]
    assert pending(project)[0].ends_value == "2999-01-01"


def test_a_successor_that_is_set_back_to_proposed_retires_nothing(lead, project):
    log = "id,statement,status,replaces\n1,Use MySQL,{}\n2,Use Postgres,{},1\n"
    table(lead, "id,statement\n1,Use MySQL\n", adopt=True)
    table(lead, log.format("superseded,", "accepted"))
    table(lead, log.format("superseded,", "proposed"))
    assert [(p.kind, p.undecided) for p in pending(project)] == [("add", True)]
    table(lead, log.format("superseded,", "accepted"))
    assert asked(project) == [("replace", ["Use MySQL"], "Use Postgres")]


@pytest.mark.parametrize("fault", ["\\u202e", "\\u0000", "AKIA" + "A" * 16])
def test_a_readers_note_passes_the_text_rules_too(member, fault):
    memory = f'{{"id": "a", "memory": "Tea", "metadata": {{"derived_from": "x {fault}"}}}}'
    memories = f'{{"results": [{memory}]}}'
    assert outcomes(bring(member, memories, "mem0.json")) == ["skipped"]


def test_a_date_that_passes_in_the_source_does_not_undo_an_extension(lead, project, monkeypatch):
    rows = f"id,statement,ends\n1,Freeze,{project.today() + datetime.timedelta(days=1)}\n"
    table(lead, rows, adopt=True)
    extend(lead, "Freeze")
    later = clock.now() + datetime.timedelta(days=5)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert outcomes(table(lead, rows)) == ["unchanged"]
    assert (asked(project), divergences(project)) == ([], [])


def test_a_revival_that_cannot_replace_its_successor_waits_as_an_addition(lead, project):
    approve(lead, correct(lead, add(lead, OLD), NEW))
    table(lead, f"id,statement\n1,{NEW}\n")
    table(lead, f"id,statement,derived_from\n1,{NEW},\n2,{OLD},1\n")
    assert asked(project) == [("add", [], OLD)]


def test_whoever_imports_a_source_withdraws_what_it_no_longer_asks(lead, assistant, project):
    bring(lead, FILE)
    bring(assistant, FILE.replace("- Be kind\n", ""))
    assert [statement for _, _, statement in asked(project)] == ["Use tabs", OLD]
