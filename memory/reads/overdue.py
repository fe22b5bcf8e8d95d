"""What a read makes of ending dates that have passed while another act holds the project's lock."""

from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter

from memory import clock
from memory.ledger.replay import problems
from memory.models import Entry, Project, State, graph
from memory.permissions import Caller
from memory.steps.acting import ending_of


class Overdue:
    """Shows entries as they will be once the next act has recorded those endings."""

    def __init__(self, caller: Caller, head: int, numbers: Sequence[int]) -> None:
        self.caller, self.head = caller, head
        self.causes = _causes(caller.project, numbers) if numbers else {}

    def apply(self, entries: Iterable[Entry]) -> None:
        """Call it after they have been checked against the ledger."""
        project = self.caller.project
        for entry in entries:
            cause = self.causes.get(entry.number)
            if cause == entry.number:
                entry.retired_reason, entry.retired_at = ending_of(project, entry)
                entry.state, entry.retired_door = State.EXPIRED, self.caller.door
                entry.decided_by_id = Caller.system(project).actor.pk
                entry.suspended_by = entry.suspended_at = None
                entry.stopped_seq = self.head + 1
            elif cause and not entry.is_suspended:
                entry.suspended_by, entry.suspended_at = cause, clock.now()


def _causes(project: Project, numbers: Sequence[int]) -> dict[int, int]:
    """For each entry that is due, itself. For each that rests on one, that one."""
    due = Entry.objects.by_number(project, numbers)
    causes = {n: n for n in due.keys() - problems(project, list(due.values()))}
    resting = {n: each.premises for n, each in graph.dependents(project, causes).items()}
    for number in TopologicalSorter(resting).static_order():
        if number in resting and number not in causes:
            causes[number] = next(causes[n] for n in resting[number] if n in causes)
    return causes
