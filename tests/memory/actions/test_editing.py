"""A lead accepts a proposal in other words, and settles the entries that it affects."""

import pytest

from memory.actions.accept import ChangedSinceSeen, accept
from memory.actions.projects import change_project
from memory.actions.propose import propose
from memory.errors import Duplicate, Forbidden, Invalid, WrongState
from memory.models import Proposal
from memory.models.content import Edit
from memory.reads.digest import choose_digest, taking_news
from memory.reads.dossier import gather
from memory.reads.erasure import preview
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    correct,
    draft,
    fresh,
    pending,
    retraction,
    served,
)
from tests.support.importing import asked, bring, divergences, head, outcomes
from tests.support.syncing import current, rules, sync, syncer, write

DAY = "The welcome email goes out 24 hours after signup."
TYPO = "The welcom email goes out 2 hours after signup."
SOON = "The welcome email goes out 2 hours after signup."


def test_under_standard_the_edit_is_accepted_in_the_same_act(project, lead, member):
    choose_digest(member.person, True)
    proposal = correct(member, add(member, DAY), TYPO)

    entry = approve(lead, proposal, edit=Edit(f"{SOON}\r\n"))

    assert (served(member, "welcome"), pending(project)) == ([SOON], [])
    assert (entry.edited, entry.author, entry.self_accepted) == (True, member.actor, False)
    assert (fresh(proposal).statement, fresh(proposal).edited) == (TYPO, True)
    with taking_news(member.person) as [news]:
        assert news.outcomes == {"accepted with an edit": [1]}
    with pytest.raises(Duplicate):
        add(member, SOON)
    for noun, number, other in [("entry", 2, "proposal:1"), ("proposal", 1, "entry:2")]:
        assert other in {copy.subject for copy in preview(lead, noun, number).copies}
    assert_verifies(project)


def test_under_independent_another_lead_accepts_the_edit(project, lead, second_lead, member):
    change_project(lead, policy="independent")
    original = propose(member, "add", draft(TYPO)).proposal

    assert approve(lead, original, edit=Edit(SOON), note="a typo") is None

    [revision] = pending(project)
    assert (revision.statement, revision.revises, revision.author) == (SOON, 1, lead.actor)
    assert fresh(original).note == "Edited as proposal 2. a typo"
    with pytest.raises(Forbidden):
        approve(lead, revision)
    approve(second_lead, revision)
    assert served(member) == [SOON]
    assert_verifies(project)


@pytest.mark.parametrize("policy", ["standard", "independent"])
@pytest.mark.parametrize("revised_late", [False, True])
def test_an_edit_and_its_authors_revision_never_both_become_current(
    project, lead, second_lead, member, policy, revised_late
):
    def accept_what_waits():
        while waiting := pending(project):
            approve(second_lead, waiting[0])

    change_project(lead, policy=policy)
    approve(lead, propose(member, "add", draft(TYPO)).proposal, edit=Edit(SOON))
    if revised_late:
        accept_what_waits()
    propose(member, "add", draft("We send a greeting within two hours."), revises=1)
    accept_what_waits()

    is_outdated = policy == "independent" and not revised_late
    assert served(member) == [SOON if is_outdated else "We send a greeting within two hours."]
    assert_verifies(project)


def test_an_author_splits_a_proposal_by_revising_it_several_times(lead, member):
    def revise(statement, **fields):
        return propose(member, "add", draft(statement, **fields), revises=1).proposal

    propose(member, "add", draft("Tea is free, parking is not, and lunch is at noon."))
    for part in [revise("Tea is free."), revise("Parking costs money.")]:
        approve(lead, part)
    approve(lead, revise("Lunch is at noon."))
    assert len(served(member)) == 3


@pytest.mark.parametrize("how", ["revised before", "revised after", "edited"])
def test_a_part_is_reworded_without_harm_to_the_others(project, lead, second_lead, member, how):
    def revise(number, statement):
        return propose(member, "add", draft(statement), revises=number).proposal

    change_project(lead, policy="independent")
    propose(member, "add", draft("Tea is free and parking is not."))
    tea, parking = revise(1, "Tea is free."), revise(1, "Parking costs mony.")
    if how == "revised before":
        revise(parking.number, "Parking costs money.")
    approve(lead, tea)
    if how == "revised after":
        revise(parking.number, "Parking costs money.")
    if how == "edited":
        approve(lead, parking, edit=Edit("Parking costs money."))
    approve(second_lead, *pending(project))
    assert sorted(served(member)) == ["Parking costs money.", "Tea is free."]

    approve(lead, revise(parking.number, "Parking is three euros."))
    assert "Tea is free." in served(member)
    assert_verifies(project)


def test_an_author_splits_a_leads_edit_of_their_proposal(project, lead, second_lead, member):
    change_project(lead, policy="independent")
    original = propose(member, "add", draft("Tea is fre and parking is not.")).proposal
    approve(lead, original, edit=Edit("Tea is free and parking is not."))
    for part in ("Tea is free.", "Parking costs money."):
        approve(second_lead, propose(member, "add", draft(part), revises=2).proposal)
    assert (sorted(served(member)), pending(project)) == (
        ["Parking costs money.", "Tea is free."],
        [],
    )


@pytest.mark.parametrize("is_late", [False, True])
def test_only_its_author_splits_a_proposal(project, lead, second_lead, member, is_late):
    propose(member, "add", draft("Tea is fre."))
    first = propose(lead, "add", draft("Tea is free."), revises=1).proposal
    if is_late:
        approve(second_lead, first)
    propose(lead, "add", draft("Staff pay nothing for tea."), revises=1)
    approve(second_lead, pending(project)[0])
    assert pending(project) == []
    assert served(member) == ["Staff pay nothing for tea." if is_late else "Tea is free."]


def test_a_late_revision_that_rests_on_the_accepted_wording_stays_an_addition(lead, member):
    approve(lead, propose(member, "add", draft("Tea is free.")).proposal)
    assert (
        propose(member, "add", draft("Bring a mug.", premises=[1]), revises=1).proposal.kind
        == "add"
    )


def test_an_edit_may_not_bring_back_what_its_premise_replaced(project, lead, second_lead, member):
    successor = approve(lead, correct(member, add(member, DAY), SOON))
    resting = propose(member, "add", draft("Tea is free.", premises=[successor.number])).proposal
    change_project(lead, policy="independent")
    with pytest.raises(Invalid, match="may not derive"):
        approve(lead, resting, edit=Edit(DAY))
    assert pending(project) == [resting]


def test_an_edit_passes_the_gate_and_takes_a_lead(project, lead, member):
    add(member, "Invoices use EUR.")
    proposal = correct(member, add(member, DAY), TYPO)
    by_the_only_lead = propose(lead, "add", draft("Tea is free")).proposal
    before = head(project)

    for words, refusal in [(" ", Invalid), (DAY, Invalid), ("Invoices use EUR.", Duplicate)]:
        with pytest.raises(refusal):
            approve(lead, proposal, edit=Edit(words))
    with pytest.raises(Forbidden):
        approve(member, by_the_only_lead, edit=Edit("Tea costs a pound"))

    assert head(project) == before
    assert not approve(lead, proposal, edit=Edit(TYPO)).edited


def test_an_edit_that_revives_takes_a_second_look(lead, member):
    approve(lead, retraction(member, add(member, DAY)))
    proposal, edit = propose(member, "add", draft("Tea is free")).proposal, Edit(DAY)

    with pytest.raises(ChangedSinceSeen, match="Your edit"):
        approve(lead, proposal, edit=edit, acknowledged=True, note="back")

    seen = gather(lead, proposal.number, edit).assessment.digest
    accepted = accept(lead, proposal.number, seen=seen, edit=edit, acknowledged=True, note="back")
    assert accepted.entry.revives == 1


@pytest.fixture
def correction(member):
    old = add(member, DAY)
    add(member, "QA waits 24 hours.", premises=[1])
    add(member, "Support knows about the mail.", premises=[1])
    add(member, "Support calls within 24 hours.", premises=[3])
    add(member, "The alert fires after 24 hours.")
    return correct(member, old, SOON)


def test_rewrites_follow_what_they_rest_on(project, lead, member, correction):
    with pytest.raises(WrongState, match="Entry 4 cannot take its rewrite"):
        approve(lead, correction, rewrite=[4])
    with pytest.raises(Invalid, match="No rewrite"):
        approve(lead, correction, rewrite=[3])
    with pytest.raises(ChangedSinceSeen):
        approve(lead, correction, rewrite=[2], edit=Edit(SOON.replace("2", "3")))

    approve(lead, correction, confirm=[3], rewrite=[2, 4, 5])

    assert set(served(member)) == {
        SOON,
        "QA waits 2 hours.",
        "Support knows about the mail.",
        "Support calls within 2 hours.",
        "The alert fires after 2 hours.",
    }
    assert not Proposal.objects.filter(self_accepted=True).exists()
    assert_verifies(project)


def test_under_independent_a_rewrite_waits_for_another_lead(lead, second_lead, member, correction):
    change_project(lead, policy="independent")

    approve(lead, correction, rewrite=[5])

    [rewrite] = pending(lead.project)
    assert (served(member), rewrite.author) == ([SOON], lead.actor)
    approve(second_lead, rewrite)
    assert "The alert fires after 2 hours." in served(member)


def test_an_unrelated_line_is_added_and_the_old_one_kept(project, lead, member):
    bring(lead, rules("Use tabs.", "Lint with ruff.", "Be kind."), adopt=True)
    changed = rules("Use tabs.", "Never push on a Friday.", "Be kind to all.")
    bring(member, changed)
    unrelated, edit = pending(project)

    with pytest.raises(Invalid):
        approve(lead, edit, edit=Edit(keeps_old=True))
    approve(lead, unrelated, edit=Edit(keeps_old=True))

    assert {"Lint with ruff.", "Never push on a Friday."} <= set(served(member))
    assert divergences(project) == [("differs", "Be kind.")]
    assert outcomes(bring(member, changed)) == ["unchanged"] * 3
    assert_verifies(project)


@pytest.mark.parametrize("policy", ["standard", "independent"])
def test_an_edited_line_goes_back_to_its_file(project, lead, second_lead, checkout, policy):
    git = syncer(second_lead, granted=False)
    change_project(lead, policy=policy)
    checkout.commit({"AGENTS.md": rules(TYPO)})
    sync(git, checkout)
    approve(lead, pending(project)[0], edit=Edit(SOON))
    for revision in pending(project):
        approve(second_lead, revision)

    write(git, checkout)

    assert (checkout.folder / "AGENTS.md").read_text() == rules(SOON)
    checkout.commit()
    sync(git, checkout)
    assert (asked(project), current(project), write(git, checkout)) == ([], [SOON], [])
