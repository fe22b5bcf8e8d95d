import pytest

from memory.models import Entry
from memory.models.content import Ending
from memory.reads.history.lineage import count_changes, count_reversals, lineages
from memory.reads.history.reversals import reversed_decisions
from memory.reads.paging import Portion
from memory.reads.reading import reading
from tests.memory.reads.history.stories import at, bring_back, change
from tests.support.acts import add, approve, correct, retraction


def numbers(project, *starts):
    return [[member.number for member in found] for found in lineages(project, starts)]


def report(caller, *period, **paging):
    with reading(caller) as read:
        return reversed_decisions(read, *period, portion=Portion(**paging))


def latest(caller, *period, **paging):
    return [row.steps[-1].entry.statement for row in report(caller, *period, **paging)]


def test_a_lineage_is_the_same_from_each_of_its_entries(lead, member, project):
    tea, coffee, _ = (add(member, f"We stock {what}") for what in ("tea", "coffee", "paper"))
    change(lead, member, [tea, coffee], "We stock tea and coffee")
    assert numbers(project, 1) == numbers(project, 4) == [[1, 2, 4]]
    assert numbers(project, 3, 2, 1) == [[3], [1, 2, 4]]


def test_a_retracted_entry_leads_on_to_the_one_that_brought_it_back(lead, member, project):
    approve(lead, retraction(member, add(member, "Deploys happen on Friday")))
    bring_back(lead, member, "Deploys happen on Friday")
    [lineage] = lineages(project, [1])
    assert [member.number for member in lineage] == [1, 2]
    assert (count_changes(lineage), count_reversals(lineage)) == (1, 1)
    assert latest(lead) == ["Deploys happen on Friday"]


def test_another_projects_revival_joins_nothing_here(lead, member, outsider, project):
    add(member, "Use room 4")
    add(member, "Use the blue pen")
    approve(outsider, retraction(outsider, add(outsider, "Moor at pier 1")))
    bring_back(outsider, outsider, "Moor at pier 1")
    assert numbers(project, 1) == [[1]]
    assert latest(lead) == []


def test_the_report_says_how_often_a_decision_changed_and_who_decided(lead, second_lead, member):
    green = change(lead, member, add(member, "Labels are blue"), "Labels are green")
    change(second_lead, member, green, "Labels are blue", "Labels are red")
    [row] = report(member)
    assert (row.changes, row.reversals) == (3, 1)
    assert [(actor.name, count) for actor, count in row.deciders] == [("leo", 2), ("lena", 1)]


def test_one_change_is_no_reversal_even_as_a_merge_or_between_restatements(lead, member):
    def restate(entry, ending):
        return approve(lead, correct(member, entry, entry.statement, ends=Ending("work", ending)))

    change(lead, member, [add(member, "We stock tea"), add(member, "We stock ink")], "We stock all")
    room = change(lead, member, restate(add(member, "Use room 4"), "OPS-1"), "Use room 5")
    room = restate(room, "OPS-2")
    assert latest(lead) == []
    approve(lead, retraction(member, room))
    assert [row.changes for row in report(lead)] == [2]


def test_a_row_that_lost_its_decider_does_not_break_the_report(lead, member):
    change(lead, member, add(member, "Blue"), "Green", "Red")
    Entry.objects.filter(number=1).update(decided_by=None)
    [row] = report(lead)
    assert [step.entry.number for step in row.steps] == [2, 3]


def test_a_replacement_that_later_expired_was_changed_only_once(lead, member):
    with at("2026-03-03"):
        ends = Ending("date", "2026-03-10")
        approve(lead, correct(member, add(member, "Use room 4"), "Use room 5", ends=ends))
    assert latest(lead) == []


@pytest.mark.parametrize("at_once", [1, 100])
def test_the_report_lists_each_lineage_once_with_the_latest_first(
    lead, member, monkeypatch, at_once
):
    monkeypatch.setattr("memory.reads.history.reversals.WALKED_AT_ONCE", at_once)
    with at("2026-01-01"):
        rent = change(lead, member, add(member, "Rent is 1"), "Rent is 2", "Rent is 3")
    with at("2026-02-01"):
        change(lead, member, add(member, "Tax is 1"), "Tax is 2", "Tax is 3")
        february = lead.project.today()
    with at("2026-03-01"):
        change(lead, member, rent, "Rent is 4")
    assert latest(lead) == ["Rent is 4", "Tax is 3"]
    assert latest(lead, february, february) == ["Tax is 3"]
    assert latest(lead, size=1, start=1) == ["Tax is 3"]
    assert [report(lead, size=size).next for size in (1, 2)] == [1, None]
