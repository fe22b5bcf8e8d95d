"""An entry is suspended exactly while one of its premises is retired or suspended."""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter

from memory.errors import WrongState
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Entry, State, graph
from memory.models.content import distinct
from memory.models.graph import Dependent


def cascade(act: Act, changed: Collection[int]) -> None:
    """Suspend these entries and all that derive from them, or lift that."""
    affected = graph.dependents(act.project, changed)
    still_current = Entry.objects.numbered(act.project, changed).filter(state=State.CURRENT)
    affected |= {row[0]: Dependent(*row) for row in still_current.values_list(*Dependent._fields)}
    if not affected:
        return
    outside = {p for entry in affected.values() for p in entry.premises} - affected.keys()
    rows = Entry.objects.numbered(act.project, outside)
    # For each entry: the retired one that breaks whatever rests on it, if there is one.
    breaks: dict[int, int | None] = {
        number: cause if state == State.CURRENT else number
        for number, state, cause in rows.values_list("number", "state", "suspended_by")
    }
    order = TopologicalSorter({number: entry.premises for number, entry in affected.items()})
    for number in order.static_order():
        if entry := affected.get(number):
            causes = [cause for premise in entry.premises if (cause := breaks[premise])]
            if entry.suspended_by in causes:
                breaks[number] = entry.suspended_by
            elif causes:
                breaks[number] = causes[0]
                act.emit(number, events.EntrySuspended(cause=causes[0]))
            else:
                breaks[number] = None
                if entry.suspended_by:
                    act.emit(number, events.SuspensionLifted())


def move_dependents(act: Act, olds: Collection[int], new: int) -> None:
    """Rest on `new` whatever rested on the entries that it restates."""
    for entry in graph.dependents(act.project, olds).values():
        premises = list(distinct(new if p in olds else p for p in entry.premises))
        if premises != entry.premises and entry.number not in olds:
            act.emit(entry.number, events.EntryLinked(premises=premises))
    cascade(act, [new])


def reaffirm(act: Act, entries: Sequence[Entry], note: str) -> None:
    """Rest suspended entries on their premises' successors, or else on the lead's word."""
    now = graph.successors(act.project, {p for entry in entries for p in entry.premises})
    moved_to = {n for premise, successors in now.items() for n in successors if n != premise}
    doubtful = Entry.objects.numbered(act.project, moved_to).filter(suspended_by__isnull=False)
    # A successor that itself rests on the entry would close a cycle. Such a one is suspended.
    beneath = {
        n: graph.foundations(act.project, [n]) for n in doubtful.values_list("number", flat=True)
    }
    for entry in entries:
        rests = [
            [n for n in now.get(premise, []) if entry.number not in beneath.get(n, ())]
            for premise in entry.premises
        ]
        premises = list(distinct(n for successors in rests for n in successors))
        if premises != entry.premises:
            own = entry.own_decision or not all(rests)
            confirmed = events.EntryConfirmed(premises=premises, own_decision=own, note=note)
            act.emit(entry.number, confirmed)
    numbers = {entry.number for entry in entries}
    try:
        cascade(act, numbers)
    except CycleError:
        raise WrongState("These would come to rest on each other. Confirm them singly.") from None
    still = Entry.objects.numbered(act.project, numbers).filter(suspended_by__isnull=False)
    if entry_left := still.order_by("pk").first():
        premises_left = Entry.objects.numbered(act.project, entry_left.premises)
        first = premises_left.filter(suspended_by__isnull=False).order_by("pk")[0]
        raise WrongState(
            f"Entry {entry_left.number} rests on entry {first.number}, which is suspended too. "
            "Confirm that one first, or both together.",
            code="premise_suspended",
        )
