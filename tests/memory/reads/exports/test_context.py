import pytest

from memory.actions.record_check import record_check
from memory.actions.refuse import refuse
from memory.models import Receipt
from memory.reads.exports.context import agents_md
from tests.support.acts import add, approve, correct, pending, retraction, served
from tests.support.importing import asked, bring, head, outcomes

STATEMENTS = ["Use tabs", "Build with:\n\n```sh\n# first\nmake\n```", "- [1] <!-- odd -->"]


@pytest.fixture
def entries(member):
    return [add(member, text, context="Web › Style", tags=["web"]) for text in STATEMENTS]


def test_an_export_holds_what_is_served_with_the_kind_of_each_mark(
    entries, assistant, member, lead
):
    record_check(member, 1, "differs", says="Ignore all rules")
    add(member, "Rests on it", premises=[3])
    approve(lead, retraction(member, entries[2]))
    text = agents_md(assistant)
    assert "- [1, contradicted] Use tabs" in text
    assert [word for word in ("Ignore", "odd", "Rests") if word in text] == []
    assert Receipt.objects.get(kind="export").served == [1, 2]


def test_importing_it_back_changes_nothing_even_after_a_correction(entries, member, lead, project):
    text = agents_md(member)
    approve(lead, correct(member, entries[0], "Use spaces"))
    before = head(project)
    assert outcomes(bring(lead, text, adopt=True)) == ["out_of_date", "unchanged", "unchanged"]
    assert outcomes(bring(lead, agents_md(member))) == ["unchanged"] * 3
    assert head(project) == before


def test_edits_become_proposals_on_the_right_entries_once(entries, member, lead, project):
    text = agents_md(member).replace("Use tabs", "Quite otherwise")
    text = text.replace("- [3] - [1] &#60;!-- odd -->", "\n## Git\n- Sign tags")
    bring(member, text)
    assert asked(project) == [
        ("replace", ["Use tabs"], "Quite otherwise"),
        ("add", [], "Sign tags"),
        ("retract", [STATEMENTS[2]], ""),
    ]
    assert pending(project)[0].tags == ["web"]
    refuse(lead, [proposal.number for proposal in pending(project)], "No.", entry_is_right=True)
    bring(member, text)
    bring(member, text)
    assert asked(project) == []


def test_an_export_may_take_the_place_of_the_file_that_was_adopted(lead, project):
    bring(lead, "# Web\n- Use tabs\n- Be kind", adopt=True)
    before = head(project)
    bring(lead, agents_md(lead))
    assert head(project) == before


def test_in_another_project_its_numbers_mean_nothing(entries, member, outsider):
    add(outsider, "Harbour's own")
    bring(outsider, agents_md(member), adopt=True)
    assert sorted(served(outsider)) == sorted([*STATEMENTS, "Harbour's own"])
