import datetime

import pytest
import time_machine
from django.utils import timezone

from memory.actions.archive import archive_project, unarchive_project
from memory.actions.assign import assign
from memory.actions.assistants import add_assistant
from memory.actions.comment import comment
from memory.actions.members import remove_member, set_member
from memory.actions.owners import name_owner
from memory.actions.projects import change_project
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.resolve_conflict import resolve_conflict
from memory.errors import Invalid
from memory.gate.repetition import Filing
from memory.ledger.append import locked
from memory.ledger.events import BatchImported
from memory.models import Door, Owner
from memory.models.content import Content, Ending, Source
from memory.reads import queue
from memory.reads.owners import pattern_for
from memory.sql import fetch
from memory.steps.filing import Filer
from memory.tokens import authenticate
from tests.support.acts import add, approve, assert_verifies, confirm, correct, draft, retraction


def proposed(caller, statement, revises=None, **fields):
    return propose(caller, "add", draft(statement, **fields), revises=revises).proposal


def turns(*callers):
    """For each caller, in the order of their queue: its items as "what number TURN"."""
    found = []
    for caller in (caller.again() for caller in callers):
        items = queue.waiting([caller])
        mine = sum(item.turn.is_mine for item in items)
        assert queue.Tally([caller]).count(only_mine=True) == mine
        found.append(", ".join(f"{i.what} {i.number} {i.turn.name}" for i in items))
    return found


def days_later(days):
    return time_machine.travel(timezone.now() + datetime.timedelta(days=days))


def test_a_question_moves_an_item_to_its_author_and_the_answer_moves_it_back(
    lead, second_lead, member, auditor
):
    proposed(member, "Pears are dried.")
    proposed(member, "Plums are washed.")
    comment(lead, "proposal", 2, "In what?", asks=True)
    with days_later(20):
        assert turns(lead, second_lead, member, auditor) == [
            "proposal 1 OPEN, proposal 2 ELSEWHERE",
            "proposal 1 OPEN, proposal 2 ELSEWHERE",
            "proposal 2 ASKED, proposal 1 ELSEWHERE",
            "proposal 1 ELSEWHERE, proposal 2 ELSEWHERE",
        ]
    comment(member, "proposal", 2, "In water.")
    assert turns(lead, second_lead) == [
        "proposal 2 RETURNED, proposal 1 OPEN",
        "proposal 1 OPEN, proposal 2 OPEN",
    ]
    comment(lead, "proposal", 2, "Then say so.", asks=True)
    proposed(member, "Plums are washed in water.", revises=2)
    assert turns(lead) == ["proposal 3 RETURNED, proposal 1 OPEN"]

    comment(lead, "proposal", 3, "Cold?", asks=True)
    remove_member(lead, member.person)
    assert turns(second_lead) == ["proposal 1 OPEN, proposal 3 OPEN"]


def test_an_item_waits_for_an_assistant_only_a_while(lead, member, assistant):
    own_bot = authenticate(add_assistant(lead, "own-bot", lead.person).secret, Door.API)
    entry = add(member, "Use room 4")
    check = record_check(assistant, entry.number, "differs", says="Room 5").check
    correct(assistant, entry, "Use room 5", check=check.number)
    proposed(own_bot, "Plums are washed.")
    for number in (1, 2):
        comment(lead, "proposal", number, "Why?", asks=True)

    assert turns(lead, member) == [
        "entry 1 ELSEWHERE, proposal 2 ELSEWHERE",
        "entry 1 ASKED, proposal 2 ELSEWHERE",
    ]
    with days_later(4):
        assert turns(lead) == ["entry 1 RETURNED, proposal 2 RETURNED"]


def test_nobody_has_the_turn_for_what_they_cannot_decide(lead, second_lead, member):
    premise = add(member, "Use room 4")
    add(lead, "Book it on Mondays", premises=[premise.number])
    approve(lead, retraction(member, premise))
    for colour in ("blue", "red"):
        add(member, f"Labels are {colour}.", subject="labels")
    change_project(lead, policy="independent")
    proposed(lead, "Plums are washed.")
    resolve_conflict(second_lead, 1, keep=3, note="Blue.", seen=[3, 4])

    assert turns(lead, second_lead) == [
        "conflict 1 OPEN, cause 1 ELSEWHERE, proposal 2 ELSEWHERE",
        "cause 1 OPEN, proposal 2 OPEN, conflict 1 ELSEWHERE",
    ]


def test_a_recheck_is_a_leads_turn_while_any_of_it_can_be_decided(lead, member):
    premise = add(member, "Use room 4")
    middle = add(member, "Book it on Mondays", premises=[premise.number])
    add(member, "Cancel by Friday", premises=[middle.number])
    approve(lead, retraction(member, premise))
    answer = retraction(member, middle)
    assert turns(lead) == ["entry 2 OPEN, cause 1 ELSEWHERE"]
    approve(lead, answer)
    assert turns(lead)[0].endswith(" OPEN")


def test_a_member_has_the_turn_for_what_the_only_lead_proposes(lead, member):
    proposed(lead, "Plums are washed.")
    assert turns(lead, member) == ["proposal 1 ELSEWHERE", "proposal 1 OPEN"]


def test_a_batch_leaves_its_reviewer_only_when_all_of_it_waits_for_answers(lead, member):
    with locked(member) as act:
        filer = Filer(act, BatchImported(name="AGENTS.md", format="context"))
        for fruit in ("Plums", "Pears"):
            filer.propose(Filing("add", Content.drafted(draft(f"{fruit} are washed."))))
    comment(lead, "proposal", 1, "Why?", asks=True)
    assert turns(lead, member) == ["batch 1 OPEN", "batch 1 ASKED"]
    comment(lead, "proposal", 2, "Why?", asks=True)
    assert turns(lead, member) == ["batch 1 ELSEWHERE", "batch 1 ASKED"]
    for number in (1, 2):
        comment(member, "proposal", number, "They are dusty.")
    assert turns(lead, member) == ["batch 1 RETURNED", "batch 1 ELSEWHERE"]


def test_an_expirys_assignment_does_not_pass_to_the_recheck(lead, member):
    offer = add(member, "Tea is free.", ends=Ending("date", str(member.project.today())))
    add(member, "Bring a mug.", premises=[offer.number])
    assign(lead, "entry", offer.number, member.actor.number)
    approve(lead, retraction(member, offer))
    assert turns(lead, member) == ["cause 1 OPEN", "cause 1 ELSEWHERE"]
    assert_verifies(lead.project)


def test_no_item_stays_with_an_assignee_who_cannot_decide_it(lead, second_lead, member):
    premise = add(member, "Tea is free.")
    add(second_lead, "Bring a mug.", premises=[premise.number])
    approve(lead, retraction(member, premise))
    proposed(member, "Plums are washed.")
    for item in ("entry", 1), ("proposal", 2):
        assign(lead, *item, second_lead.actor.number)

    change_project(lead, policy="independent")
    assert turns(lead) == ["cause 1 OPEN, proposal 2 COLLEAGUE"]
    with pytest.raises(Invalid, match="cannot decide"):
        assign(lead, "entry", 1, second_lead.actor.number)
    for each in lead, second_lead:
        change_project(each, policy="standard")
    archive_project(lead)
    set_member(lead, second_lead.person, "member")
    unarchive_project(lead)
    assert turns(lead) == ["cause 1 OPEN, proposal 2 OPEN"]


@pytest.mark.parametrize("how", ["confirmed", "retracted", "corrected"])
def test_a_recheck_leaves_its_assignee_once_only_their_own_is_left(lead, second_lead, member, how):
    premise = add(member, "Tea is free.")
    mug = add(member, "Bring a mug.", premises=[premise.number])
    spoon = add(second_lead, "Bring a spoon.", premises=[premise.number])
    add(member, "Stir it twice.", premises=[premise.number, spoon.number])
    approve(lead, retraction(member, premise))
    change_project(lead, policy="independent")
    assign(lead, "entry", 1, second_lead.actor.number)
    if how == "confirmed":
        confirm(second_lead, [mug.number])
    elif how == "retracted":
        approve(second_lead, retraction(member, mug))
    else:
        approve(second_lead, correct(member, mug, "Bring a cup.", premises=[]))
    assert turns(lead, second_lead) == ["cause 1 OPEN", "cause 1 ELSEWHERE"]


def test_an_entry_that_every_lead_had_a_hand_in_is_still_a_turn(lead, second_lead, member):
    premise = add(member, "Tea is free.")
    own = add(lead, "Bring a mug.", premises=[premise.number])
    approve(lead, correct(second_lead, own, own.statement, ends=Ending("work", "OPS-1")))
    approve(lead, retraction(member, premise))
    assign(lead, "entry", 1, lead.actor.number)

    change_project(lead, policy="independent")

    assert turns(lead, second_lead) == ["cause 1 OPEN", "cause 1 ELSEWHERE"]


def test_an_assignee_and_then_an_owner_get_an_item_first(lead, second_lead, member, assistant):
    name_owner(lead, second_lead.actor.number, path="billing/")
    name_owner(lead, member.actor.number, tag="Mail")
    proposed(assistant, "Pears are dried.")
    proposed(assistant, "Retry twice.", sources=[Source("src/billing/retry.py:12")])
    proposed(lead, "Send at noon.", tags=["mail"])
    proposed(second_lead, "Round down.", context="src/api/**, src/billing/** › Money")
    assign(lead, "proposal", 1, second_lead.actor.number)

    assert turns(lead, second_lead, member) == [
        "proposal 4 OPEN, proposal 1 COLLEAGUE, proposal 2 COLLEAGUE, proposal 3 ELSEWHERE",
        "proposal 1 ASSIGNED, proposal 2 OWNED, proposal 3 OPEN, proposal 4 ELSEWHERE",
        "proposal 3 OWNED, proposal 1 ELSEWHERE, proposal 2 ELSEWHERE, proposal 4 ELSEWHERE",
    ]
    comment(member, "proposal", 3, "Fine by me.")
    assert "OWNED" not in turns(member)[0]
    with days_later(4):
        assert turns(lead)[0].startswith("proposal 2 OPEN, proposal 4 OPEN, proposal 1 COLLEAGUE")
    remove_member(lead, second_lead.person)
    assert "COLLEAGUE" not in turns(lead)[0]


def test_owners_get_every_kind_of_item(lead, member):
    name_owner(lead, lead.actor.number, path="docs/notes.md")
    premise = add(member, "Use room 4")
    add(member, "Book it on Mondays", premises=[premise.number])
    approve(lead, retraction(member, premise))
    for colour in ("blue", "red"):
        entry = add(member, f"Labels are {colour}.", subject="labels")
    record_check(member, entry.number, "gone")
    with locked(member) as act:
        Filer(act, BatchImported(name="A.md", format="context")).propose(
            Filing("retract", replaces=[3], reason="gone")
        )
    assert turns(lead) == ["cause 1 OWNED, entry 4 OWNED, conflict 1 OWNED, batch 1 OWNED"]


@pytest.mark.django_db
def test_paths_are_read_as_in_gitignore():
    cases = {
        "billing": (["billing", "src/Billing/a.py", " billing/**"], ["billings/a", "\tbilling"]),
        "/docs": (["docs/a.md", "./docs/a.md#top"], ["src/docs/a.md"]),
        "*.sql": (["a.sql", "db/b.sql:3"], ["a.sqlite", "\ta.sql"]),
        "apps/*/api/**": (["apps/web/api/x.ts"], ["apps/web/v1/api/x.ts"]),
        "src/**/test_?.py": (["src/test_a.py", "src/x/y/test_b.py"], ["src/test_ab.py"]),
        "{a,b}/c, d e/": (["b/c/x", "x/d e/y"], ["c/c"]),
        "app/[id]/(x)+$": (["app/[id]/(x)+$/page.tsx"], ["app/i/x"]),
    }
    for path, (inside, outside) in cases.items():
        for line in inside + outside:
            [(found,)] = fetch("SELECT %s ~ %s", [f"x\n{line}\ny", pattern_for([Owner(path=path)])])
            assert found == (line in inside), (path, line)
