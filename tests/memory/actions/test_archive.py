import datetime

import pytest

from memory import clock, tokens
from memory.actions.archive import archive_project, unarchive_project
from memory.actions.assistants import revoke_assistant
from memory.actions.members import remove_member, set_member
from memory.actions.people import deactivate_person
from memory.actions.projects import change_project
from memory.actions.repair import repair
from memory.errors import Archived, Forbidden, WrongState
from memory.models import Door, Event, Project
from memory.models.content import Ending
from memory.permissions import OPERATOR, Caller, callers
from memory.reads.history.settings import setting_changes
from tests.support.acts import add, approve, assert_verifies, correct, fresh, served


def test_a_lead_archives_it_once_and_what_waited_can_be_decided_afterwards(lead, member, assistant):
    waiting = correct(member, add(member, "Tea is at four."), "Tea is at five.")
    for other in (member, assistant):
        with pytest.raises(Forbidden):
            archive_project(other)

    archive_project(lead)
    archive_project(lead)

    # These callers were made before, as those of requests that waited for the lock are.
    for write in (
        lambda: add(member, "Lunch is at noon."),
        lambda: add(assistant, "Lunch is at noon."),
        lambda: approve(lead, waiting),
        lambda: change_project(Caller.system(lead.project), name="Grove"),
    ):
        with pytest.raises(Archived):
            write()
    assert callers(lead.person, Door.PAGE) == []
    assert Event.objects.get(type="project.archived").actor == lead.actor
    assert setting_changes(lead.project)[0][1:] == ("lena", "Project", "in use", "archived")

    unarchive_project(lead.again())
    assert approve(lead, waiting).statement == "Tea is at five."
    assert_verifies(fresh(lead.project))


def test_it_is_still_read_and_what_falls_due_is_withheld(lead, token):
    ends = Ending("date", (lead.project.today() + datetime.timedelta(days=1)).isoformat())
    offer = add(lead, "The offer is 20% off.", ends=ends)
    add(lead, "The offer is on the front page.", premises=[offer.number])
    archive_project(lead)
    reader = tokens.authenticate(token, Door.API)

    assert len(served(reader, "offer")) == 2
    with clock.stopped_at(clock.now() + datetime.timedelta(days=3)):
        assert served(reader, "offer") == []
    assert_verifies(reader.project)


def test_its_leads_still_say_who_reads_it_and_repair_it(lead, member, assistant, outsider):
    archive_project(lead)
    lead = lead.again()

    revoke_assistant(lead, assistant.actor.number)
    remove_member(lead, member.person)
    assert set_member(lead, outsider.person, "auditor")
    Project.objects.filter(pk=lead.project.pk).update(is_archived=False)
    assert repair(lead).restored == 1
    assert fresh(lead.project).is_archived


def test_it_keeps_nobody_from_being_deactivated_but_needs_a_lead_to_come_back(lead, member):
    archive_project(lead)
    with pytest.raises(WrongState, match="only lead"):
        remove_member(lead, lead.person)
    deactivate_person(OPERATOR, lead.person)

    operator = Caller.system(fresh(lead.project))
    with pytest.raises(WrongState, match="too few leads"):
        unarchive_project(operator)
    set_member(operator, member.person, "lead")
    unarchive_project(operator)
    assert not fresh(lead.project).is_archived
