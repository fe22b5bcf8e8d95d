from contextlib import contextmanager

from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.actions.projects import change_project
from memory.actions.recheck import retract_suspended
from memory.ledger.append import locked
from memory.models import Entry
from memory.models.content import Content, Ending
from memory.steps.admitting import admit
from tests.support.acts import add, approve, confirm, correct, retraction

# Events are written a few thousand at a time. Nothing else depends on the number of entries.
MOST_QUERIES = 100


def derive_many(caller, root, count, *, chained):
    numbers = [root.number]
    with locked(caller) as act:
        for nth in range(count):
            premise = numbers[-1] if chained else root.number
            content = Content(f"Step {nth}", Ending("work", "OPS-1"), premises=(premise,))
            numbers.append(admit(act, content))
    return numbers[1:]


@contextmanager
def few_queries():
    with CaptureQueriesContext(connection) as queries:
        yield
    assert len(queries) < MOST_QUERIES


def suspended():
    return Entry.objects.filter(suspended_by__isnull=False).count()


def test_a_chain_1000_deep_is_suspended_and_released_by_its_first_link(lead, member):
    root = add(member, "Labels are blue")
    chain = derive_many(member, root, 1_000, chained=True)
    with few_queries():
        approve(lead, correct(member, root, "Labels are green"))
    assert suspended() == 1_000
    with few_queries():
        confirm(lead, chain[:1])
    assert suspended() == 0


def test_10000_dependents_are_suspended_and_confirmed_together(lead, member):
    root = add(member, "Labels are blue")
    dependents = derive_many(member, root, 10_000, chained=False)
    proposal = correct(member, root, "Labels are green")
    with few_queries():
        successor = approve(lead, proposal)
    assert suspended() == 10_000
    with few_queries():
        confirm(lead, dependents)
    assert suspended() == 0
    assert Entry.objects.filter(premises=[successor.number]).count() == 10_000


def test_retractions_of_many_dependents_are_proposed_together(lead, second_lead, member):
    root = add(member, "Labels are blue")
    dependents = derive_many(member, root, 200, chained=False)
    approve(lead, retraction(member, root))
    change_project(lead, policy="independent")
    with few_queries():
        proposals = retract_suspended(lead, dependents, "they fell too")
    assert [proposal.replaces for proposal in proposals] == [[number] for number in dependents]
