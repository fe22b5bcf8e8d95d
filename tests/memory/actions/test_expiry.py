import datetime

import pytest

from memory.actions.expiry import extend, let_lapse
from memory.actions.projects import change_project
from memory.errors import Forbidden, Invalid, WrongState
from memory.models.content import Ending, Source
from memory.reads import queue
from tests.support.acts import add, approve, assert_verifies, correct, fresh, retraction, served
from tests.support.importing import head

LATER = datetime.date(2999, 1, 1)


@pytest.fixture
def offer(member):
    today = Ending("date", str(member.project.today()))
    return add(member, "Tea is free.", ends=today, sources=[Source("menu.md", "tea: 0")])


def test_a_lead_extends_at_once_and_never_shortens(project, lead, member, offer):
    resting = add(member, "Bring a mug.", premises=[offer.number])

    extended = extend(lead, offer.number, LATER)

    assert (extended.ends_on, extended.sources) == (LATER, offer.sources)
    assert (fresh(offer).restated, fresh(resting).premises) == (True, [extended.number])
    assert (len(served(member)), queue.count([lead])) == (2, 0)
    with pytest.raises(Invalid, match="already runs until 2999-01-01"):
        extend(lead, extended.number, LATER)
    with pytest.raises(WrongState, match="does not end on a date"):
        extend(lead, resting.number, LATER)
    assert_verifies(project)


def test_any_other_extension_is_a_proposal(lead, second_lead, member, offer):
    assert extend(member, offer.number, LATER).proposal.is_pending
    change_project(lead, policy="independent")
    proposal = extend(lead, offer.number, LATER.replace(day=2)).proposal
    assert fresh(offer).is_current
    assert approve(second_lead, proposal).ends_on.day == 2


def test_an_extension_that_another_overtakes_is_outdated(lead, member, offer):
    shorter, longer = (extend(member, 1, LATER.replace(month=m)).proposal for m in (2, 9))
    reworded = correct(member, offer, "Tea is half price.", ends=Ending("date", str(LATER)))
    extend(lead, offer.number, LATER.replace(month=6))
    assert (fresh(shorter).status, fresh(reworded).ends_value) == ("outdated", str(LATER))
    assert approve(lead, longer).ends_on.month == 9


def test_an_extension_lifts_no_suspension(lead, member, offer):
    resting = add(member, "Bring a mug.", premises=[1], ends=Ending("date", "2998-01-01"))
    approve(lead, retraction(member, offer))
    with pytest.raises(WrongState, match="suspended"):
        extend(lead, resting.number, LATER)


def test_what_is_let_lapse_leaves_the_queue_and_is_still_served(project, lead, member, offer):
    with pytest.raises(Forbidden):
        let_lapse(member, offer.number)
    before = head(project)

    for _ in range(2):
        let_lapse(lead, offer.number)

    assert (head(project), queue.count([lead]), served(member)) == (before + 1, 0, ["Tea is free."])
    assert extend(lead, offer.number, LATER).let_lapse_by is None
    assert_verifies(project)
