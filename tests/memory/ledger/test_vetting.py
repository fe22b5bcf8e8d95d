"""No act signs what it read from an altered row, and a repair finishes what acts missed."""

import datetime

import pytest

from memory import clock
from memory.actions.dismiss import dismiss
from memory.actions.projects import change_project
from memory.actions.record_check import record_check
from memory.actions.repair import repair
from memory.actions.resolve_conflict import resolve_conflict
from memory.errors import Tampered
from memory.ledger import events
from memory.ledger.append import locked
from memory.ledger.verify import verify
from memory.models import Check, Conflict, Entry, Membership, Project
from memory.models.content import Ending
from tests.memory.ledger.tampering import sql
from tests.review.api.calling import replacement
from tests.support.acts import add, approve, assert_verifies, confirm, correct, fresh, served
from tests.support.importing import head
from tests.support.pages import submit

TEA, LATER, CAKE = "Tea is at 4.", "Tea is at 5.", "Cake is cut before tea."


@pytest.fixture
def tea(member):
    tea = add(member, TEA, ends=Ending("date", "2998-01-01"))
    add(member, CAKE, premises=[1])
    return tea


def test_restoring_blanked_premises_suspends_their_entry(project, signed_in, lead, member, tea):
    Entry.objects.filter(number=2).update(premises=[])
    approve(lead, correct(member, tea, LATER))

    signed_in(lead).post("/p/orchard/ledger/repair/")

    assert served(member) == [LATER]
    assert_verifies(project)


def test_verify_names_an_entry_that_is_served_on_a_retired_premise(project, lead, member, tea):
    with locked(lead) as act:
        act.emit(1, events.EntryRetired(state="retracted"))
    assert "Entry 2 is served, although" in verify(project).problem

    repair(lead)

    assert served(member) == []
    assert_verifies(project)


def test_an_edited_check_is_not_signed_into_a_proposal(api, project, tea):
    api.post("entries/1/checks", {"outcome": "differs", "says": LATER})
    Check.objects.update(says="Tea is cancelled.")
    before = head(project)

    refusal = api.post("proposals", replacement([1], LATER, check=1), expect=409)

    assert "says of check 1" in refusal["detail"]
    assert head(project) == before


def test_a_forged_role_decides_nothing(signed_in, member, assistant, tea):
    correct(assistant, tea, LATER)
    Membership.objects.filter(pk=member.actor.pk).update(role="lead")

    page = submit(signed_in(member), "/p/orchard/proposals/1/", "Accept")

    assert "not what the ledger says" in page.text
    assert TEA in served(member)


def test_no_other_alteration_is_signed(project, lead, second_lead, member, tea):
    def refused(model, number, act, **columns):
        model.objects.filter(**number).update(**columns)
        before = head(project)
        with pytest.raises(Tampered):
            act()
        assert head(project) == before
        repair(lead)

    for colour in ("red", "blue"):
        add(member, f"Cups are {colour}.", subject="cups")
    dismiss(lead, record_check(member, 1, "gone").check.number, "it moved")
    approve(lead, correct(member, tea, LATER))
    change_project(lead, policy="independent")

    refused(Entry, {"number": 1}, lambda: confirm(lead, [2]), replaced_by=[3])
    refused(Check, {}, lambda: dismiss(lead, 1, "again"), is_open=True)
    refused(Project, {}, lambda: add(member, "Milk goes in first."), policy="standard")
    refused(Project, {}, lambda: change_project(lead, name="Grove"), time_zone="Asia/Tokyo")
    ruling = {"keep": 3, "note": "so", "seen": [3, 5]}
    refused(Conflict, {}, lambda: resolve_conflict(lead, 1, **ruling), entries=[3, 5])
    assert_verifies(project)


def test_the_number_of_a_deleted_row_is_not_given_out_again(member, tea):
    record_check(member, 1, "matches")
    sql("DELETE FROM memory_check")

    with pytest.raises(Tampered, match="check 1, but its row is missing"):
        record_check(member, 1, "gone")


def test_an_altered_dependent_does_not_keep_its_premise_alive(project, lead, member, tea):
    add(member, "Plates are laid before the cake.", premises=[2])
    Entry.objects.filter(number=2).update(statement="Cake is free.")
    Project.objects.update(name="Grove")

    with clock.stopped_at(datetime.datetime(2998, 1, 3, tzinfo=datetime.UTC)):
        assert served(member) == []
        repair(lead)

    assert fresh(tea).state == "expired"
    assert_verifies(project)
