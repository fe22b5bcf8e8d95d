"""The two answers to an entry whose ending date is near: extend it, or let it lapse."""

import datetime
from dataclasses import replace

from memory.actions.propose import Filed, file
from memory.errors import Invalid, Stale, WrongState
from memory.gate import inheritance
from memory.gate.grounds import require_grounds
from memory.gate.repetition import Filing
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import EndsKind, Entry, Kind, ProposalKind, State
from memory.models.content import Content, Draft, Ending
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.admitting import admit
from memory.steps.nesting import nest
from memory.steps.retiring import retire
from memory.text.cleaning import clean


def extends_at_once(caller: Caller) -> bool:
    return caller.may(Right.DECIDE) and caller.acts_directly


def extend(
    caller: Caller, number: int, until: datetime.date, note: str = "", *, saw_lapsing: bool = True
) -> Entry | Filed:
    """The restatement with the later date; or its proposal, where that takes a review."""
    reason = clean(note, "note") or "it still holds"
    with acting(caller, Right.WRITE) as act:
        old, ends_on = _dated(act, number)
        if old.let_lapse_by and not saw_lapsing:
            raise Stale(
                f"{old.let_lapse_by} chose to let it lapse after you opened the page. "
                "Nothing was changed."
            )
        if until <= ends_on:
            raise Invalid(f"It already runs until {ends_on}. Choose a later date.", field="until")
        if old.is_suspended:
            raise WrongState(f"Entry {number} is suspended. Re-check it before you extend it.")
        content = _extended(act, old, until)
        if not extends_at_once(act.caller):
            return file(act, Filing(ProposalKind.REPLACE, content, [number], "its ending", reason))
        require_grounds(act.project, content, [number])
        new = admit(act, content, replaces=[number])
        ruling = events.EntryRetired(
            state=State.SUPERSEDED, reason=reason, replaced_by=[new], restated=True
        )
        retire(act, [number], ruling)
        if content.kind == Kind.RULE:
            nest(act, [new])
        return Entry.objects.find(act.project, new)


def let_lapse(caller: Caller, number: int) -> Entry:
    """It leaves the queue, and is served until its date. No policy asks for a second lead: it
    would end on that date if nobody did anything."""
    with acting(caller, Right.DECIDE) as act:
        entry, _ = _dated(act, number)
        if entry.let_lapse_by_id is None:
            act.emit(number, events.EntryLapsing())
        return entry


def _dated(act: Act, number: int) -> tuple[Entry, datetime.date]:
    [entry] = current_entries(act, [number])
    if entry.ends_on is None:
        raise WrongState(f"Entry {number} does not end on a date.")
    return entry, entry.ends_on


def _extended(act: Act, old: Entry, until: datetime.date) -> Content:
    """Its words stay, and so do the excerpts that are the evidence for them."""
    ends, sources = Ending(EndsKind.DATE, until.isoformat()), Content.of(old).sources
    content = inheritance.replacement(act.project, Draft(old.statement, ends, sources), [old])
    return replace(content, own_decision=not content.has_evidence)
