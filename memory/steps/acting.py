"""How every act begins."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memory import tokens
from memory.errors import NotFound, WrongState
from memory.ledger.append import Act, locked
from memory.ledger.events import EntryRetired
from memory.ledger.replay import problems, require_intact
from memory.models import Entry, Project, Proposal, State
from memory.permissions import Caller, Right
from memory.sql import fetch
from memory.steps.retiring import settle_retirements


@contextmanager
def acting(caller: Caller, right: Right) -> Iterator[Act]:
    """Lock the project, check the right as it stands now, and settle due dates."""
    caller.require(right)
    tokens.count_request(caller, writing=True)
    with locked(caller) as act:
        act.caller = caller.again()
        act.caller.require(right)
        _expire_due(act)
        yield act


def settle_due_dates(caller: Caller) -> None:
    """Call before reading. Waits for the lock only if something is due."""
    if _due(caller.project):
        with locked(Caller.system(caller.project, caller.door)) as act:
            act.caller = act.caller.again()
            _expire_due(act)


def current_entries(act: Act, numbers: Iterable[int]) -> list[Entry]:
    """These entries in this order, provided that they are current and match the ledger."""
    if not (wanted := list(dict.fromkeys(numbers))):
        return []
    found = Entry.objects.by_number(act.project, wanted)
    require_intact(act.project, list(found.values()))
    for number in wanted:
        if number not in found:
            raise NotFound(f"There is no entry {number}.")
        if not (entry := found[number]).is_current:
            successors = " and ".join(map(str, entry.replaced_by))
            raise WrongState(
                f"Entry {number} is {entry.state}"
                + (f", and was replaced by entry {successors}." if successors else "."),
                code="retired",
            )
    return [found[number] for number in wanted]


def pending_proposal(act: Act, number: int) -> Proposal:
    proposal = Proposal.objects.select_related("author").find(act.project, number)
    require_intact(act.project, [proposal])
    if not proposal.is_pending:
        raise WrongState(f"Proposal {number} is already {proposal.status}.", code="decided")
    return proposal


def _due(project: Project) -> list[int]:
    due = "SELECT number FROM memory_entry WHERE project_id = %s AND state = %s AND ends_on < %s"
    return [number for (number,) in fetch(due, [project.pk, "current", project.today()])]


def _expire_due(act: Act) -> None:
    if not (numbers := _due(act.project)):
        return
    due = list(Entry.objects.numbered(act.project, numbers).order_by("ends_on", "pk"))
    # A row that was tampered with must not be given a signed ending.
    altered = problems(act.project, due)
    due = [entry for entry in due if entry.number not in altered]
    with act.as_system():
        for entry in due:
            assert entry.ends_on
            ruling = EntryRetired(
                state=State.EXPIRED, reason=f"its ending date, {entry.ends_on}, passed"
            )
            ended = max(act.project.end_of(entry.ends_on), entry.since)
            act.emit(entry.number, ruling, effective=ended)
        settle_retirements(act, [entry.number for entry in due])
