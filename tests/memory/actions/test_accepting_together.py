"""A batch ends as its proposals would if each were accepted in turn, and takes far less work."""

import random
from contextlib import suppress

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from memory.actions.accept import accept_together
from memory.actions.propose import propose
from memory.actions.report_conflict import report_conflict
from memory.errors import Refusal
from memory.gate.assessment import assess_rules
from memory.models import Check, Conflict, Entry, Proposal
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    correct,
    draft,
    entry_saying,
    fresh,
    join,
    pending,
    retraction,
    served,
)
from tests.support.importing import bring

DAY = "The welcome email goes out 24 hours after signup."
SOON = "The welcome email goes out 2 hours after signup."
AT_ONCE = "The welcome email goes out 5 minutes after signup."
REWORDED = "Our welcome email goes out 24 hours after signup."
NPM, PNPM, LOCK = "Install with npm.", "Install with pnpm.", "Commit the lock file."
# What says when, or by which event, differs between any two runs.
TIMES = ("_at", "_seq", "since")


def proposed(caller, statement, **fields):
    return propose(caller, "add", draft(statement, **fields)).proposal


def seen(project, proposals):
    return {each.number: assess_rules(project, each).digest for each in proposals}


def record(project):
    return [
        {name: value for name, value in row.items() if not name.endswith(TIMES)}
        for model in (Entry, Proposal, Check, Conflict)
        for row in model.objects.of(project).order_by("pk").values()
    ]


def accept_all(lead, proposals=None):
    """Gives what became of each, once that has been compared with accepting them one by one."""
    project = lead.project
    proposals = proposals or pending(project)
    with transaction.atomic():
        accepted = 0
        for proposal in map(fresh, proposals):
            if proposal.is_pending and assess_rules(project, proposal).is_routine:
                accepted += accept_together(lead, seen(project, [proposal]))
        one_by_one = record(project)
        transaction.set_rollback(True)
    assert accept_together(lead, seen(project, proposals)) == accepted
    assert record(project) == one_by_one
    assert_verifies(project)
    return [fresh(proposal).status for proposal in proposals]


def test_the_second_of_two_with_the_same_words_is_left(lead, member):
    proposed(member, DAY, context="Email")
    proposed(member, DAY.upper().capitalize())
    proposed(member, DAY, context="Signup")
    assert accept_all(lead) == ["accepted", "pending", "accepted"]


def test_the_second_of_two_for_one_entry_is_outdated(lead, member):
    old = add(member, DAY)
    correct(member, old, SOON)
    correct(member, old, AT_ONCE)
    assert accept_all(lead) == ["accepted", "outdated"]


def test_a_correction_follows_a_restatement_of_its_entry(lead, member):
    old = add(member, DAY)
    correct(member, old, DAY, context="Email")
    correct(member, old, SOON)
    assert accept_all(lead) == ["accepted", "accepted"]
    assert entry_saying(lead.project, SOON).context == "Email"


@pytest.mark.parametrize("words", [DAY, REWORDED])
def test_what_revives_an_earlier_ones_entry_is_left(lead, member, words):
    correct(member, add(member, DAY, context="Email"), SOON)
    proposed(member, words, context="Signup")
    assert accept_all(lead) == ["accepted", "pending"]


def test_what_comes_to_repeat_an_older_wording_is_left(lead, member):
    longer = approve(lead, correct(member, add(member, DAY), f"{DAY} Ask Otto about it."))
    proposed(member, REWORDED, context="Signup")
    correct(member, longer, "Ask Otto about it.")
    proposed(member, REWORDED, context="Billing")
    assert accept_all(lead) == ["accepted", "accepted", "pending"]


def test_what_rests_on_an_earlier_ones_entry_is_outdated(lead, member):
    premise = add(member, DAY)
    correct(member, premise, SOON)
    proposed(member, "Support calls on the second day.", premises=[premise.number])
    assert accept_all(lead) == ["accepted", "outdated"]


def test_what_rests_on_an_entry_that_an_earlier_one_suspends_is_left(lead, member):
    premise = add(member, DAY)
    dependent = add(member, "Support calls on the second day.", premises=[premise.number])
    retraction(member, premise)
    proposed(member, "Keep Tuesdays free.", premises=[dependent.number])
    assert accept_all(lead) == ["accepted", "pending"]


def test_a_later_one_suspends_what_an_earlier_one_added(lead, member):
    premise = add(member, DAY)
    proposed(member, "Support calls on the second day.", premises=[premise.number])
    correct(member, premise, SOON)
    assert accept_all(lead) == ["accepted", "accepted"]
    assert served(member) == [SOON]


@pytest.mark.parametrize("order", [1, -1])
def test_a_rule_and_the_one_above_it_are_linked(lead, member, order):
    for statement, context in [(NPM, "Tools"), (LOCK, f"Tools › {NPM}")][::order]:
        proposed(member, statement, context=context, kind="rule")
    assert accept_all(lead) == ["accepted", "accepted"]
    assert entry_saying(lead.project, LOCK).premises == [entry_saying(lead.project, NPM).number]


def test_a_new_rule_under_an_edited_one_quotes_the_new_words(lead, member):
    parent = add(member, NPM, context="Tools", kind="rule")
    proposed(member, LOCK, context=f"Tools › {NPM}", kind="rule")
    correct(member, parent, PNPM)
    assert accept_all(lead) == ["accepted", "accepted"]
    assert entry_saying(lead.project, LOCK).context == f"Tools › {PNPM}"


def test_those_on_one_subject_are_in_one_conflict(lead, member):
    for statement in (DAY, NPM, LOCK):
        proposed(member, statement, subject="Habits")
    assert accept_all(lead) == ["accepted"] * 3
    assert [each.entries for each in Conflict.objects.of(lead.project)] == [[1, 2, 3]]


def test_one_wording_outdates_the_other(lead, member):
    first = proposed(join(lead.project, "max", "member"), DAY)
    propose(member, "add", draft(SOON), revises=first.number)
    assert accept_all(lead) == ["accepted", "outdated"]


def tangle(chance, lead, member):
    """A small record in which most things are tied to another, and proposals about it."""
    tools = ["npm", "pnpm", "yarn", "bun"]
    said = [f"{how} with {tool}." for how in ("Install", "Run the tests") for tool in tools]
    said += [f"Page {who} at night." for who in ("Otto", "Mira", "Lena", "Ben", "Ida", "Leo")]

    def details(current):
        above = chance.choice([*current, None, None])
        context = f"{above.context} › {above.statement}" if above else chance.choice("ABC")
        return {
            "kind": "rule",
            "context": context if chance.random() < 0.8 else f"A › {chance.choice(said)}",
            "subject": chance.choice(["", "", "", "", "Tools", "Duty"]),
            "premises": [each.number for each in current if chance.random() < 0.05],
        }

    def ask():
        current = list(Entry.objects.of(lead.project).filter(state="current").order_by("pk"))
        kind = chance.choice(["add", "add", "correct", "restate", "retract", "merge", "dispute"])
        if kind == "add" or len(current) < 6:
            return proposed(member, chance.choice(said), **details(current))
        old, other = chance.sample(current, 2)
        if kind == "dispute":
            report_conflict(member, [old.number, other.number], "They disagree.")
        if kind == "restate":
            return correct(member, old, old.statement, tags=[chance.choice(tools)])
        if kind == "retract":
            return retraction(member, old)
        return correct(member, [old, other] if kind == "merge" else old, chance.choice(said))

    for step in range(45):
        with suppress(Refusal):
            proposal = ask()
            if step < 18:
                approve(lead, proposal, acknowledged=True, note="It holds.")


@pytest.mark.parametrize("seed", range(3))
def test_tangled_proposals_end_as_they_would_one_by_one(lead, member, seed):
    tangle(random.Random(seed), lead, member)
    routine = [p for p in pending(lead.project) if assess_rules(lead.project, p).is_routine]
    assert accept_all(lead, routine).count("accepted") > 1


def varied_lines(word, changed):
    """An edit, a nested edit, a nested addition and a removal."""
    return (
        f"# Part {word}\n\n- Retry `a_{word}` {2 + changed} times.\n"
        f"- Watch `b_{word}`.\n  - Keep `c_{word}` for {2 + changed} days.\n"
        + f"  - Page `d_{word}` at night.\n" * changed
        + f"\n# Rest {word}\n\n- Tidy `e_{word}`.\n"
        + f"- Never use `f_{word}`.\n" * (not changed)
    )


def parent_line(word, changed):
    return f"- Deploy `a_{word}` from {2 + changed} hosts.\n  - Warm `b_{word}` first.\n"


@pytest.fixture
def queries(lead, member):
    """What it takes to accept the re-import of a file that has these lines so many times."""

    def of(lines, count):
        name = f"n{count}"
        for caller, changed in (lead, False), (member, True):
            text = "".join(lines(f"{name}x{nth}", changed) for nth in range(count))
            bring(caller, text, f"{name}.md", adopt=not changed)
        digests = seen(lead.project, pending(lead.project))
        with CaptureQueriesContext(connection) as made:
            assert accept_together(lead, digests) == len(digests) >= count
        return len(made)

    of(varied_lines, 1)  # Fills the caches of keys, and retires something.
    return of


def test_a_larger_batch_takes_no_more_queries(queries):
    assert queries(varied_lines, 12) == queries(varied_lines, 2)


def test_edited_parents_take_only_the_query_that_indexes_each_moved_rule(queries):
    assert queries(parent_line, 12) <= queries(parent_line, 2) + 10
