import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.actions.accept import accept_together
from memory.actions.propose import Filed
from memory.errors import Invalid
from memory.gate.assessment import assess, assess_rules
from memory.gate.repeats import repeats_in
from memory.models.content import Ending
from tests.support.acts import add, approve, assert_verifies, correct, pending, retraction, served
from tests.support.importing import asked, bring, outcomes

DAY = "The welcome email goes out 24 hours after signup."
SOON = "The welcome email goes out 2 hours after signup."
SURE = "24 hours after signup, the welcome email is out."
POSSIBLE = "New users wait 24 hours for their first email."


@pytest.fixture
def corrected(lead, member):
    """Entry 1 is retired, and entry 2 is its successor."""
    return approve(lead, correct(member, add(member, DAY), SOON))


def found(project, text):
    return [(r.retired, r.now, r.is_sure) for r in repeats_in(project, [text])[0]]


def test_a_sure_repeat_waits_as_a_revival_and_takes_a_tick_and_a_note(
    project, lead, member, corrected
):
    proposal = add(member, SURE).proposal
    assert (proposal.kind, proposal.replaces, served(member)) == ("replace", [2], [SOON])
    with pytest.raises(Invalid, match="brings back"):
        approve(lead, proposal)

    back = approve(lead, proposal, acknowledged=True, note="The delay is back.")
    assert (back.revives, served(member)) == (1, [SURE])
    assert found(project, DAY) == []
    assert found(project, SOON) == [(2, [3], True)]
    assert_verifies(project)


def test_a_replacement_that_repeats_is_a_revival(project, member, corrected):
    other = add(member, "Support answers within a day.")
    for old in (corrected, other):
        assert assess(project, correct(member, old, f"Be patient. {SURE}")).revives == 1


def test_a_sentence_that_a_replacement_keeps_brings_nothing_back(project, lead, member):
    old, echo = add(member, DAY), add(member, f"{SURE} Ask Mira.")
    approve(lead, correct(member, old, SOON))
    assert assess(project, correct(member, echo, f"{SURE} Ask Otto.")).revives is None


def test_a_pending_addition_becomes_a_revival_when_the_claim_is_retired(
    project, lead, member, assistant
):
    old, proposal = add(member, DAY), add(assistant, SURE).proposal
    approve(lead, correct(member, old, SOON))
    assessment = assess(project, proposal)
    assert (assessment.revives, [old.number for old in assessment.replaces]) == (1, [2])


def test_what_is_said_now_is_followed_to_any_distance_and_a_retraction_has_none(
    project, lead, member, corrected
):
    last = approve(lead, correct(member, corrected, SOON.replace("2 hours", "5 hours")))
    assert found(project, SURE) == [(1, [3], True)]
    approve(lead, retraction(member, last))
    assert found(project, SURE) == [(1, [], True)]
    assert isinstance(add(member, SURE), Filed)


def test_an_extended_statement_is_not_retired(project, lead, member):
    approve(lead, correct(member, add(member, DAY), DAY, ends=Ending("work", "OPS-1")))
    assert found(project, SURE) == []


@pytest.mark.parametrize("adopt", [False, True])
def test_an_imported_repeat_waits_and_a_possible_one_is_remarked_on(
    project, lead, corrected, adopt
):
    report = bring(lead, f"- {SURE}\n- {POSSIBLE}\n", adopt=adopt)
    assert outcomes(report) == ["pending", "current" if adopt else "pending"]
    assert "bring back" in report.rows[0].note
    assert "may repeat retired entry 1" in report.rows[1].note
    assert asked(project)[0] == ("replace", [SOON], SURE)
    assert not assess(project, pending(project)[0]).is_routine
    assert outcomes(bring(lead, f"- {SURE}\n- {POSSIBLE}\n")) == ["unchanged"] * 2


def test_an_edited_line_that_repeats_is_a_revival(project, lead, member):
    bring(lead, f"- {DAY}\n", adopt=True)
    bring(member, f"- {SOON}\n")
    approve(lead, pending(project)[0])
    bring(member, "- Our welcome email goes out 24h after signup.\n")
    assert [assess(project, proposal).revives for proposal in pending(project)] == [1]


def test_a_project_without_retired_entries_is_asked_one_question(project, member):
    add(member, DAY)
    with CaptureQueriesContext(connection) as queries:
        assert repeats_in(project, [SURE, POSSIBLE]) == [[], []]
    assert len(queries) == 1


def test_a_repeat_is_found_in_text_that_never_ends_a_sentence(project, corrected):
    assert found(project, "lorem ipsum\n" * 2_000 + SURE)


def test_a_batch_leaves_a_line_that_its_own_correction_has_made_a_revival(project, lead, member):
    correct(member, add(member, DAY), SOON)
    bring(member, f"- {SURE}\n")
    proposals = pending(project)
    seen = {proposal.number: assess_rules(project, proposal).digest for proposal in proposals}
    assert accept_together(lead, seen) == 1
    assert served(member) == [SOON]
