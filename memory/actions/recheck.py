"""A lead's answers to suspended entries. Replacing one is an ordinary proposal."""

from collections.abc import Iterable

from memory.errors import Invalid, WrongState
from memory.ledger.append import Act
from memory.ledger.events import EntryRetired
from memory.models import Entry, Proposal, ProposalKind, State
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.cascading import reaffirm
from memory.steps.filing import propose_endings
from memory.steps.retiring import retire
from memory.text.cleaning import clean


def confirm(caller: Caller, numbers: Iterable[int], note: str = "") -> None:
    """They still hold."""
    with acting(caller, Right.DECIDE) as act:
        reaffirm(act, _suspended(act, numbers), clean(note, "note"))


def retract_suspended(caller: Caller, numbers: Iterable[int], reason: str) -> list[Proposal]:
    """They fell with their premise. Returns the proposals, where the policy asks for those."""
    with acting(caller, Right.DECIDE) as act:
        entries = [entry.number for entry in _suspended(act, numbers)]
        return rule_out(
            act,
            entries,
            EntryRetired(state=State.RETRACTED, reason=clean(reason, "reason", required=True)),
        )


def rule_out(act: Act, numbers: list[int], ruling: EntryRetired) -> list[Proposal]:
    """Retire on one lead's ruling. Independent review takes a second lead, so it gets proposals."""
    if act.caller.acts_directly:
        retire(act, numbers, ruling)
        return []
    filed = propose_endings(act, ProposalKind.RETRACT, numbers, ruling.reason)
    return list(Proposal.objects.numbered(act.project, filed).order_by("pk"))


def _suspended(act: Act, numbers: Iterable[int]) -> list[Entry]:
    entries = current_entries(act, numbers)
    if not entries:
        raise Invalid("Tick at least one entry.", field="entries")
    for entry in entries:
        if not entry.is_suspended:
            raise WrongState(f"Entry {entry.number} is not suspended.")
    return entries
