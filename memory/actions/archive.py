"""Archiving a project, and undoing that. What it forbids is in `memory.permissions`."""

from memory.errors import WrongState
from memory.ledger import events
from memory.models import Key, Policy, Role
from memory.permissions import Caller, Right, memberships
from memory.steps.acting import acting
from memory.steps.handing_over import end_unfit_assignments


def archive_project(caller: Caller) -> None:
    with acting(caller, Right.OVERSEE) as act:
        if not act.project.is_archived:
            act.emit(Key.ROOT_NUMBER, events.ProjectArchived())


def unarchive_project(caller: Caller) -> None:
    """What was waiting for a decision waits again."""
    with acting(caller, Right.OVERSEE) as act:
        if not act.project.is_archived:
            return
        # Its leads' accounts may have been deactivated meanwhile.
        leads = len(memberships().filter(project=act.project, role=Role.LEAD))
        if leads < (2 if act.project.policy == Policy.INDEPENDENT else 1):
            raise WrongState(
                f"{act.project} has too few leads left for {act.project.policy} review. "
                "Whoever runs this server can add one."
            )
        act.emit(Key.ROOT_NUMBER, events.ProjectUnarchived())
        act.project.is_archived = False
        end_unfit_assignments(act)
