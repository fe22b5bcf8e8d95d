"""An entry is suspended exactly while one of its premises is retired or suspended."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from memory.errors import WrongState
from memory.gate.rechecking import left_to_others
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Entry, graph
from memory.models.content import distinct


def cascade(act: Act, changed: Collection[int]) -> None:
    """These entries changed: suspend them and all that derive from them, or lift that."""
    known = act.signed(Entry, [*changed, *graph.dependents(act.project, changed)])
    affected = {number: entry for number, entry in known.items() if entry.is_current}
    known |= act.signed(Entry, {p for e in affected.values() for p in e.premises} - known.keys())
    # For each entry: the retired one that breaks whatever rests on it, if there is one.
    breaks = {n: entry.suspended_by if entry.is_current else n for n, entry in known.items()}
    order = TopologicalSorter({number: entry.premises for number, entry in affected.items()})
    with act.heeding_the_ledger():
        for number in order.static_order():
            if entry := affected.get(number):
                # A premise whose events cannot be read lifts no suspension.
                causes = [c for p in entry.premises if (c := breaks.get(p, entry.suspended_by))]
                if entry.suspended_by in causes:
                    continue
                breaks[number] = causes[0] if causes else None
                if causes:
                    act.emit(number, events.EntrySuspended(cause=causes[0]))
                elif entry.suspended_by:
                    act.emit(number, events.SuspensionLifted())


def move_dependents(act: Act, restated: Mapping[int, int]) -> None:
    """Rest on each restatement whatever rested on the entry that it restates."""
    resting = graph.dependents(act.project, restated).values()
    direct = (entry.number for entry in resting if restated.keys() & entry.premises)
    for entry in act.signed(Entry, direct).values():
        premises = list(distinct(restated.get(premise, premise) for premise in entry.premises))
        if entry.is_current and premises != entry.premises:
            act.emit(entry.number, events.EntryLinked(premises=premises))


def require_another_lead(act: Act, confirming: Collection[int]) -> None:
    if own := left_to_others(act.caller, confirming):
        raise WrongState(
            f"Entry {min(own)} is your own. Under independent review, another lead confirms it.",
            code="needs_second_lead",
        )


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
