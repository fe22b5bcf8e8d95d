import pytest

from memory.actions.projects import change_project
from memory.actions.recheck import retract_suspended
from memory.errors import Forbidden, Invalid, WrongState
from memory.gate.assessment import assess
from memory.gate.undeclared import suggested_rewrite, undeclared_dependents
from memory.text.values import removed_values
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    confirm,
    correct,
    fresh,
    retraction,
    served,
)

DELAY = "The welcome email goes out 24 hours after signup."
SHORTER = "The welcome email goes out 2 hours after signup."


def numbers(*entries):
    return [entry.number for entry in entries]


def derive(caller, statement, *premises):
    return add(caller, statement, premises=numbers(*premises))


@pytest.fixture
def root(member):
    return add(member, DELAY)


def test_none_of_eight_dependents_is_served_until_it_is_looked_at(project, lead, member, root):
    tree = {"": root}
    for name in ["a", "aa", "aaa", "ab", "b", "ba", "baa", "c"]:
        tree[name] = derive(member, name, tree[name[:-1]])
    proposal = correct(member, root, SHORTER)
    assert len(assess(project, proposal).dependents) == 8
    approve(lead, proposal)
    assert served(member) == [SHORTER]

    confirm(lead, numbers(tree["a"]))
    assert set(served(member)) == {SHORTER, "a", "aa", "aaa", "ab"}
    approve(lead, correct(member, tree["b"], "b, corrected"))
    retract_suspended(lead, numbers(tree["c"]), "it fell with the delay")
    assert set(served(member)) == {SHORTER, "a", "aa", "aaa", "ab", "b, corrected"}
    assert fresh(tree["baa"]).suspended_by == tree["b"].number
    assert_verifies(project)


def test_the_foot_of_a_diamond_waits_for_both_sides(lead, member, root):
    left, right = derive(member, "left", root), derive(member, "right", root)
    derive(member, "foot", left, right)
    approve(lead, correct(member, root, SHORTER))
    confirm(lead, numbers(left))
    assert "foot" not in served(member)
    confirm(lead, numbers(right))
    assert "foot" in served(member)


def test_a_premise_is_confirmed_before_its_dependent_or_with_it(lead, member, root):
    child = derive(member, "child", root)
    grandchild = derive(member, "grandchild", child, root)
    approve(lead, correct(member, root, SHORTER))
    with pytest.raises(WrongState, match=f"rests on entry {child.number}"):
        confirm(lead, numbers(grandchild))
    confirm(lead, numbers(grandchild, child))
    assert served(member) == [SHORTER, "grandchild", "child"]


def test_a_confirmed_entry_rests_on_the_latest_successor_and_falls_with_it(lead, member, root):
    child = derive(member, "child", root)
    second = approve(lead, correct(member, root, SHORTER))
    third = approve(lead, correct(member, second, "The welcome email goes out at once."))
    confirm(lead, numbers(child))
    assert fresh(child).premises == [third.number]
    approve(lead, retraction(member, third))
    assert served(member) == []


def test_with_no_successor_it_rests_on_the_leads_word(lead, member, root):
    child = derive(member, "child", root)
    approve(lead, retraction(member, root))
    with pytest.raises(Forbidden):
        confirm(member, numbers(child))
    confirm(lead, numbers(child))
    assert (fresh(child).premises, fresh(child).own_decision) == ([], True)


def test_the_reviewer_confirms_there_and_then_those_that_still_hold(lead, member, root):
    holds, _ = derive(member, "holds", root), derive(member, "doubtful", root)
    stranger = add(member, "stranger")
    proposal = correct(member, root, SHORTER)
    with pytest.raises(Invalid, match="not a dependent"):
        approve(lead, proposal, confirm=numbers(stranger))
    approve(lead, proposal, confirm=numbers(holds))
    assert served(member) == [SHORTER, "stranger", "holds"]


def test_under_independent_retracting_a_suspended_entry_takes_a_second_lead(
    lead, second_lead, member, root
):
    child = derive(member, "child", root)
    approve(lead, retraction(member, root))
    change_project(lead, policy="independent")
    [proposal] = retract_suspended(lead, numbers(child), "it fell too")
    assert fresh(child).is_current
    approve(second_lead, proposal)
    assert fresh(child).state == "retracted"


def test_nothing_new_derives_from_a_retired_or_suspended_entry(lead, member, assistant, root):
    child = derive(member, "child", root)
    on_root = derive(assistant, "on the root", root).proposal
    on_child = derive(assistant, "on the child", child).proposal
    approve(lead, retraction(member, root))
    assert fresh(on_root).status == "outdated"
    for act in (lambda: derive(member, "late", root), lambda: approve(lead, on_child)):
        with pytest.raises(WrongState, match="derive"):
            act()
    confirm(lead, numbers(child))
    assert approve(lead, on_child).premises == [child.number]


def test_a_replacement_does_not_derive_from_what_it_replaces_or_its_dependents(member, root):
    grandchild = derive(member, "grandchild", derive(member, "child", root))
    for premise in (root, grandchild):
        with pytest.raises(Invalid, match="may not derive"):
            correct(member, root, SHORTER, premises=numbers(premise))


def test_a_merge_does_not_inherit_a_premise_that_falls_with_it(lead, member, root):
    other = add(member, "other")
    grandchild = derive(member, "grandchild", derive(member, "child", root), other)
    assert correct(member, [root, grandchild], SHORTER).premises == [other.number]


def test_the_order_of_premises_is_no_change(member, root):
    other = add(member, "other")
    with pytest.raises(Invalid, match="changes nothing"):
        correct(
            member, derive(member, "child", root, other), "child", premises=numbers(other, root)
        )


def test_an_entry_that_repeats_the_old_value_can_be_ticked_and_gets_a_rewrite(
    project, lead, member, root
):
    echo = add(member, "Support waits 24 hours before asking about the email.")
    add(member, "Backups are kept for 124 hours.")
    add(member, "We have 24 desks and flexible hours.")
    proposal = correct(member, root, SHORTER)
    found = undeclared_dependents(project, assess(project, proposal))
    assert found == [(echo.number, "24 hours", root.number)]

    approve(lead, proposal, suspend=numbers(echo))
    assert (fresh(echo).suspended_by, fresh(echo).statement) == (root.number, echo.statement)
    assert suggested_rewrite(echo.statement, removed_values(DELAY, SHORTER)) == (
        "Support waits 2 hours before asking about the email."
    )
    assert_verifies(project)


def test_unticked_it_is_left_alone(lead, member, root):
    echo = add(member, "Support waits 24 hours before asking about the email.")
    approve(lead, correct(member, root, SHORTER))
    assert echo.statement in served(member)


def test_a_premise_cannot_be_ticked_as_a_dependent(lead, member):
    premise = add(member, "The batch job runs every 24 hours.")
    proposal = correct(member, derive(member, DELAY, premise), SHORTER)
    with pytest.raises(Invalid):
        approve(lead, proposal, suspend=numbers(premise))
