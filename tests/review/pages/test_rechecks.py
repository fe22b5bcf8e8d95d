"""A lead confirms against every changed premise, and corrections wait with their entries."""

import pytest

from memory.models.content import Ending
from tests.review.api.calling import addition, kinds, replacement, row
from tests.support.acts import add, approve, assert_verifies, correct, fresh, retraction, served
from tests.support.pages import submit, unwrapped

BOTH = "A full build takes under an hour."
RECHECK = "/p/orchard/entries/1/recheck/"


@pytest.fixture
def lena(signed_in, lead):
    return signed_in(lead)


@pytest.fixture
def premises(member):
    premises = add(member, "Compiling takes 20 minutes."), add(member, "Tests take 30 minutes.")
    add(member, BOTH, premises=[1, 2])
    return premises


@pytest.fixture
def change(lead, member):
    return lambda entry, statement: approve(lead, correct(member, entry, statement))


def test_the_recheck_shows_each_changed_premise(lena, member, premises, change):
    change(premises[0], "Compiling takes 25 minutes.")
    change(premises[1], "Tests take 90 minutes.")

    page = lena.get(RECHECK)

    assert "It also rested on this" in unwrapped(page)
    assert "<ins>90</ins>" in page.text
    submit(lena, page, "Confirm ticked")
    assert BOTH in served(member)


@pytest.mark.parametrize("which", ["the other premise", "the successor"])
def test_a_stale_tab_confirms_nothing(lena, lead, member, premises, change, which):
    successor = change(premises[0], "Compiling takes 25 minutes.")
    stale = lena.get(RECHECK)
    approve(lead, retraction(member, successor if which == "the successor" else premises[1]))

    page = submit(lena, stale, "Confirm ticked")

    assert "changed while you were reading" in page.text
    assert BOTH not in served(member)


def test_ticking_on_acceptance_is_against_the_other_premises_too(lena, member, premises, change):
    address = f"/p/orchard/proposals/{correct(member, premises[0], 'Compiling is quick.').number}/"
    stale = lena.get(address)
    change(premises[1], "Tests take 90 minutes.")

    page = submit(lena, stale, "Accept", confirm=3)

    assert "changed while you were reading" in page.text
    assert "<ins>90</ins>" in page.text
    submit(lena, page, "Accept", confirm=3)
    assert BOTH in served(member)


def test_the_correction_of_a_dependent_stays_and_is_offered(lena, api, project, premises, change):
    answer = api.post("proposals", replacement([3], "A full build takes two hours."))
    resting = api.post("proposals", addition("Nobody waits for tests.", derived_from=[2]))

    successor = change(premises[1], "Tests take 90 minutes.")

    assert api.get(f"proposals/{resting['id']}")["status"] == "outdated"
    assert row(project, answer).premises == [1, successor.number]
    assert "Open proposal 1" in unwrapped(lena.get("/p/orchard/entries/2/recheck/"))
    page = lena.get("/p/orchard/proposals/1/")
    assert "<ins>90</ins>" in page.text
    submit(lena, page, "Accept")
    assert "A full build takes two hours." in api.recalled("full build")
    assert_verifies(project)


def test_an_extension_carries_divergences_and_proposals_over(api, project, lead, member):
    old = add(member, "Tea is at 4.", ends=Ending("date", "2998-01-01"), tags=["food"])
    check = api.post("entries/1/checks", {"outcome": "differs", "says": "Tea is at 5."})
    filed = api.post("proposals", replacement([1], "Tea is at 5.", check=check["id"], tags=["tea"]))
    later = Ending("date", "2999-01-01")
    needless = correct(member, old, old.statement, ends=later)

    approve(lead, correct(member, old, old.statement, context="Kitchen", ends=later))

    assert kinds(api.get("entries/2")["marks"]) == ["contradicted", "change_pending"]
    assert api.get(f"proposals/{filed['id']}")["replaces"] == [2]
    assert fresh(needless).status == "outdated"
    new = approve(lead, row(project, filed))
    assert (new.ends_value, new.context, new.tags) == ("2999-01-01", "Kitchen", ["tea"])
    assert api.get(f"entries/{new.number}")["marks"] == []
    assert_verifies(project)
