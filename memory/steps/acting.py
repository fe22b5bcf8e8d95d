"""How every act begins."""

import datetime
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from memory import tokens
from memory.errors import Busy, NotFound, Tampered, WrongState
from memory.ledger.append import Act, Rehearsal, locked
from memory.ledger.events import EntryRetired
from memory.ledger.replay import problems
from memory.ledger.snapshot import snapshot
from memory.ledger.vetting import signed_project
from memory.models import Entry, Head, Project, Proposal, State
from memory.models.reliance import noting
from memory.permissions import Caller, Right
from memory.sql import fetch
from memory.steps.nesting import nest_earlier_rules
from memory.steps.retiring import settle_retirements

_DUE = """
    SELECT is_nested, ARRAY(
        SELECT number FROM memory_entry
        WHERE project_id = %(project)s AND state = 'current' AND ends_on < %(today)s
    ) FROM memory_head WHERE project_id = %(project)s
"""


@contextmanager
def acting(caller: Caller, right: Right) -> Iterator[Act]:
    """Lock the project, check the right as it stands now, and settle due dates."""
    caller.require(right)
    tokens.count_request(caller, writing=True)
    with locked(caller) as act:
        act.caller = caller.again()
        act.caller.require(right)
        _nest_if_due(act)
        _expire_due(act)
        yield act
        act.require_sound()  # Nor does it report that there was nothing to do on a false ground.


@contextmanager
def rehearsing(caller: Caller, right: Right) -> Iterator[Act]:
    """For a preview: an act on a snapshot, which writes nothing and holds up nobody."""
    caller.require(right)
    tokens.count_request(caller, writing=True)
    settle_due_dates(caller)
    with snapshot():
        act = Rehearsal(caller, Head.objects.get(project=caller.project))
        with noting(act.vetting.noted):
            yield act
            act.require_sound()


def settle_due_dates(caller: Caller) -> None:
    """Call before reading. It never waits: what it leaves, `Read` withholds."""
    is_nested, due = _due(caller.project)
    system = Caller.system(caller.project, caller.door)
    for step in [_nest_if_due] * (not is_nested) + [_expire_due] * bool(due):
        # What was altered must not take down the pages on which it can be restored.
        with suppress(Tampered, Busy), locked(system, waits=False) as act:
            act.caller = replace(act.caller, project=signed_project(act.project))
            step(act)


def current_entries(act: Act, numbers: Iterable[int]) -> list[Entry]:
    """These entries in this order, provided that they are current and match the ledger."""
    if not (wanted := list(dict.fromkeys(numbers))):
        return []
    found = Entry.objects.by_number(act.project, wanted)
    act.require_sound()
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
    return pending_proposals(act, [number])[0]


def pending_proposals(act: Act, numbers: Collection[int]) -> list[Proposal]:
    """These proposals in this order, provided that they are pending and match the ledger."""
    found = Proposal.objects.select_related("author").by_number(act.project, numbers)
    act.require_sound()
    for number in numbers:
        if number not in found:
            raise NotFound(f"There is no proposal {number}.")
        if not (proposal := found[number]).is_pending:
            raise WrongState(f"Proposal {number} is already {proposal.status}.", code="decided")
    return [found[number] for number in numbers]


def ending_of(project: Project, due: Entry) -> tuple[str, datetime.datetime]:
    """Why and when an entry expired, whose ending date has passed."""
    assert due.ends_on
    return f"its ending date, {due.ends_on}, passed", max(project.end_of(due.ends_on), due.since)


def _due(project: Project) -> tuple[bool, list[int]]:
    values = {"project": project.pk, "today": project.today()}
    for is_nested, due in fetch(_DUE, values, prepared=True):
        return is_nested, due
    return True, []


def _nest_if_due(act: Act) -> None:
    if not act.head.is_nested:
        with act.as_system():
            nest_earlier_rules(act)


def _expire_due(act: Act) -> None:
    if not (numbers := _due(act.project)[1]):
        return
    with act.as_system(), act.heeding_the_ledger():
        due = list(Entry.objects.numbered(act.project, numbers).order_by("ends_on", "pk"))
        # A row that was tampered with must not be given a signed ending.
        altered = problems(act.project, due)
        due = [entry for entry in due if entry.number not in altered]
        for entry in due:
            reason, ended = ending_of(act.project, entry)
            act.emit(
                entry.number, EntryRetired(state=State.EXPIRED, reason=reason), effective=ended
            )
        settle_retirements(act, [entry.number for entry in due])
