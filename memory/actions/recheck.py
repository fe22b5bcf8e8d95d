"""A lead's answers to suspended entries. Replacing one is an ordinary proposal."""

from collections.abc import Iterable, Mapping

from memory.errors import Invalid, WrongState
from memory.gate.rechecking import changed_premises, digest_of
from memory.ledger.append import Act
from memory.ledger.events import EntryRetired
from memory.models import Entry, Proposal, ProposalKind, State
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.cascading import reaffirm, require_another_lead
from memory.steps.filing import propose_endings
from memory.steps.retiring import retire
from memory.text.cleaning import clean


def confirm(caller: Caller, seen: Mapping[int, str], note: str = "") -> None:
    """They still hold. `seen` has, for each, the digest of its changed premises as shown."""
    with acting(caller, Right.DECIDE) as act:
        entries = _suspended(act, seen)
        require_another_lead(act, seen)
        for number, changes in changed_premises(act.project, entries).items():
            if digest_of(changes) != seen[number]:
                raise WrongState(
                    f"What entry {number} rests on changed while you were reading. "
                    "Nothing was confirmed. Look again.",
                    code="changed_since_seen",
                )
        reaffirm(act, entries, clean(note, "note"))


def retract_suspended(caller: Caller, numbers: Iterable[int], reason: str) -> list[Proposal]:
    """They fell with their premise. Returns the proposals, where the policy asks for those."""
    with acting(caller, Right.DECIDE) as act:
        entries = [entry.number for entry in _suspended(act, numbers)]
        reason = clean(reason, "reason", required=True)
        if act.caller.acts_directly:
            retire(act, entries, EntryRetired(state=State.RETRACTED, reason=reason))
            return []
        filed = propose_endings(act, ProposalKind.RETRACT, entries, reason)
        return list(Proposal.objects.numbered(act.project, filed).order_by("pk"))


def _suspended(act: Act, numbers: Iterable[int]) -> list[Entry]:
    entries = current_entries(act, numbers)
    if not entries:
        raise Invalid("Tick at least one entry.", field="entries")
    for entry in entries:
        if not entry.is_suspended:
            raise WrongState(f"Entry {entry.number} is not suspended.")
    return entries
