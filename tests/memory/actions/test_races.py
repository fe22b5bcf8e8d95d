"""Each thread has a connection of its own, and all start together."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from memory.actions.accept import accept
from memory.actions.members import set_member
from memory.actions.propose import propose
from memory.errors import Duplicate, Refusal
from memory.gate.assessment import assess
from memory.models import Entry
from memory.permissions import memberships
from tests.support.acts import add, assert_verifies, correct, draft, fresh, join, pending, served

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*acts):
    """What each act returned, or its refusal."""
    start = Barrier(len(acts))

    def run(act):
        try:
            connection.ensure_connection()
            start.wait(timeout=60)
            return act()
        except Refusal as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))


def test_200_proposals_from_eight_writers_are_all_stored(project):
    def file_25(writer):
        for nth in range(25):
            propose(writer, "add", draft(f"Fact {nth} from {writer.actor}"))

    writers = [join(project, f"writer{nth}", "member") for nth in range(8)]
    assert at_once(*(partial(file_25, writer) for writer in writers)) == [None] * 8
    assert [proposal.number for proposal in pending(project)] == list(range(1, 201))
    assert_verifies(project)


def test_of_rivals_accepted_at_once_exactly_one_wins(project, lead, second_lead, member):
    entry = add(member, "Labels are blue")
    rivals = [correct(member, entry, "Labels are green"), correct(member, entry, "Labels are red")]
    results = at_once(
        *(
            partial(accept, caller, rival.number, seen=assess(project, rival).digest)
            for caller, rival in zip([lead, second_lead], rivals, strict=True)
        )
    )
    [refusal] = [result for result in results if isinstance(result, Refusal)]
    by_status = {fresh(rival).status: rival for rival in rivals}
    assert sorted(by_status) == ["accepted", "outdated"]
    assert "outdated" in refusal.message
    assert served(member) == [by_status["accepted"].statement]
    assert_verifies(project)


def test_the_same_entry_added_at_once_is_added_once(member):
    results = at_once(*[partial(add, member, "Labels are blue")] * 4)
    assert [type(result) for result in results].count(Duplicate) == 3
    assert Entry.objects.count() == 1


def test_two_leads_who_step_down_at_once_leave_one(project, lead, second_lead):
    at_once(*(partial(set_member, each, each.person, "member") for each in (lead, second_lead)))
    assert memberships().filter(project=project, role="lead").count() == 1
