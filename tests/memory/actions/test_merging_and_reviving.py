import pytest

from memory.actions.curate import curate
from memory.actions.propose import propose
from memory.errors import Duplicate, Invalid
from memory.gate.assessment import assess
from memory.reads.entries import get_entry
from tests.support.acts import add, approve, correct, draft, fresh, join, retraction, served

FACTS = [
    "The app is written in TypeScript.",
    "It uses React 19.",
    "Styling is Tailwind v4.",
    "Packages are installed with pnpm.",
    "Tests run in Vitest.",
    "The database is PostgreSQL 16.",
    "Deploys happen on Tuesday.",
    "Mira reviews the migrations.",
    "Never edit generated.ts.",
    "Logs are kept for 30 days.",
]
MERGED = (
    "A TypeScript app on React 19, Tailwind and PostgreSQL 16, tested in Vitest and deployed on "
    "Tuesdays, with Mira reviewing migrations and 30 days of logs; do not edit generated.ts."
)


def test_a_merge_lists_what_it_drops_and_takes_an_acknowledgement(project, lead, member):
    facts = [add(member, fact) for fact in FACTS]
    proposal = correct(member, facts, MERGED)
    assert assess(project, proposal).losses == ["v4", "pnpm"]
    with pytest.raises(Invalid, match="drops some details"):
        approve(lead, proposal)
    approve(lead, proposal, acknowledged=True)
    assert served(member) == [MERGED]
    assert [get_entry(member, fact.number).statement for fact in facts] == FACTS


def test_a_merge_that_drops_nothing_takes_none_and_keeps_pins_and_tags(lead, member):
    facts = [add(member, "It uses React 19.", tags=["web"]), add(member, FACTS[2], tags=["css"])]
    curate(lead, facts[1].number, pinned=True)
    merged = approve(lead, correct(member, facts, "It uses React 19 and Tailwind v4."))
    assert (merged.pinned, merged.tags) == (True, ["web", "css"])


def test_an_old_proposal_of_what_was_since_retracted_is_a_revival(lead, member, assistant):
    proposal = add(assistant, "Use room 4").proposal
    entry = add(member, "Use room 4")
    with pytest.raises(Duplicate):
        approve(lead, proposal)
    approve(lead, retraction(member, entry))
    with pytest.raises(Invalid, match="brings back"):
        approve(lead, proposal)
    with pytest.raises(Invalid, match="Say in the note"):
        approve(lead, proposal, acknowledged=True)
    revival = approve(lead, proposal, acknowledged=True, note="the room is free again")
    assert (revival.revives, fresh(entry).state) == (entry.number, "retracted")


def test_a_revival_meant_for_another_context_waits_but_displaces_nothing(lead, member):
    approve(lead, correct(member, add(member, "Run make", context="Server"), "Run just"))
    assert add(member, "Run make", context="Docs").proposal.replaces == []


def test_a_revival_displaces_a_successor_that_has_moved_into_its_context(lead, member):
    old = add(member, "Run make", context="Server")
    new = approve(lead, correct(member, old, "Run just", context="Backend"))
    assert add(member, "Run make", context="Backend").proposal.replaces == [new.number]


def test_a_revival_does_not_displace_the_same_words(lead, member):
    old = add(member, "run make", context="Server")
    approve(lead, correct(member, old, "Run make", context="Backend"))
    assert add(member, "Run make", context="Server").proposal.replaces == []


def test_an_accepted_amendment_takes_the_original_out_of_the_queue(project, lead, assistant):
    original, ben = add(assistant, "Use room 4").proposal, join(project, "ben", "member")
    amended = propose(ben, "add", draft("Use room 4 on Mondays"), revises=original.number)
    assert fresh(original).is_pending
    approve(lead, amended.proposal)
    assert fresh(original).status == "outdated"
