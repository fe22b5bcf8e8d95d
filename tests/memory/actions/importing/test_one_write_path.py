"""A request is the same request, or a new one, whichever door it comes through."""

import pytest

from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.models import Batch, Check
from memory.models.content import Ending
from memory.text.sameness import SOURCE_CHANGES
from tests.support.acts import draft, entry_saying, pending, retraction
from tests.support.importing import asked, bring, divergences, head, outcomes

RULES = "- Use room 4.\n- Lock the door.\n- Water the plants.\n"


@pytest.fixture
def waiting(member):
    ends = Ending("trigger", SOURCE_CHANGES)
    return propose(member, "add", draft("Use room 4.", ends=ends)).proposal


@pytest.mark.parametrize(
    ("column", "value", "kept"),
    [
        ("subject", "the room", lambda row: row.subject),
        ("ends", "2099-01-31", lambda row: row.ends_value),
        ("tags", "rooms", lambda row: row.tags[0]),
        ("kind", "rule", lambda row: row.entry_kind),
    ],
)
def test_a_row_that_says_more_than_a_pending_proposal_is_filed(lead, waiting, column, value, kept):
    table = f"statement,{column}\nUse room 4.,{value}\n"

    [row] = bring(lead, table, "rooms.csv").rows

    [_, filed] = pending(lead.project)
    assert (row.proposal, row.note, kept(filed)) == (filed.number, "", value)
    assert outcomes(bring(lead, table, "rooms.csv")) == ["unchanged"]


def test_a_row_that_says_no_more_points_to_the_pending_proposal(lead, waiting):
    before = head(lead.project)

    [row] = bring(lead, "statement\nuse room 4\n", "rooms.csv").rows

    assert (row.proposal, row.note) == (waiting.number, "Proposal 1 already asks for this.")
    assert head(lead.project) == before


def test_rows_in_the_same_words_are_one_request_unless_their_details_differ(lead):
    table = "id,statement,subject\n1,Use room 4.,\n2,Use room 4.,\n3,Use room 4.,the room\n"

    assert [row.proposal for row in bring(lead, table, "rooms.csv").rows] == [1, 1, 2]


def test_an_import_repeats_no_retraction_and_no_divergence(lead, member):
    bring(lead, RULES, adopt=True)
    room = entry_saying(lead.project, "Use room 4.")
    record_check(member, room.number, "gone")
    retraction(member, room)

    bring(lead, RULES.replace("- Use room 4.\n", ""))

    assert asked(lead.project) == [("retract", ["Use room 4."], "")]
    assert divergences(lead.project) == [("gone", "Use room 4.")]
    assert Batch.objects.count() == 1


def test_an_import_withdraws_only_what_it_filed_itself(lead, member):
    bring(lead, RULES, adopt=True)
    room = entry_saying(lead.project, "Use room 4.")
    reported = record_check(member, room.number, "differs", says="Use room 5.").check

    bring(lead, RULES.replace("4", "5"))
    assert [proposal.answers for proposal in pending(lead.project)] == [reported]
    bring(lead, RULES)

    assert pending(lead.project) == []
    assert list(Check.objects.filter(is_open=True)) == [reported]


def test_a_form_repeats_nothing_that_an_import_filed(lead, member):
    bring(lead, RULES, adopt=True)
    room = entry_saying(lead.project, "Use room 4.")
    bring(lead, RULES.replace("- Use room 4.\n", ""))

    assert not record_check(member, room.number, "gone").is_new
    assert [retraction(member, room)] == pending(lead.project)
