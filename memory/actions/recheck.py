"""A lead's answers to suspended entries. Replacing one in other words is an ordinary proposal."""

from collections.abc import Iterable, Mapping

from memory.errors import Invalid, WrongState
from memory.gate.rechecking import Changes, changed_premises, digest_of
from memory.gate.undeclared import rewrite_after
from memory.ledger.append import Act
from memory.ledger.events import EntryRetired
from memory.models import Entry, Proposal, ProposalKind, State
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.cascading import require_another_lead
from memory.steps.dependents import confirm_entries, settle_dependents
from memory.steps.filing import propose_endings
from memory.steps.retiring import retire
from memory.text.cleaning import clean


def confirm(caller: Caller, seen: Mapping[int, str], note: str = "") -> None:
    """They still hold. `seen` has, for each, the digest of its changed premises as shown."""
    with acting(caller, Right.DECIDE) as act:
        entries = _suspended(act, seen)
        require_another_lead(act, seen)
        _require_seen(act, entries, seen)
        confirm_entries(act, seen, clean(note, "note"))


def take_rewrites(caller: Caller, seen: Mapping[int, str], note: str = "") -> list[int]:
    """Replace them as suggested. Returns the proposals that still wait for a decision."""
    with acting(caller, Right.DECIDE) as act:
        entries = _suspended(act, seen)
        changed = _require_seen(act, entries, seen)
        named = {n for each in changed.values() for old, now in each.items() for n in (old, *now)}
        said = {n: e.statement for n, e in Entry.objects.by_number(act.project, named).items()}
        rewrites = {}
        for entry in entries:
            changes = changed[entry.number].items()
            pairs = ((said[old], said[new]) for old, now in changes for new in now)
            rewrites[entry.number] = rewrite_after(entry, pairs)
        return settle_dependents(act, (), rewrites, clean(note, "note"))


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


def _require_seen(act: Act, entries: list[Entry], seen: Mapping[int, str]) -> dict[int, Changes]:
    changed = changed_premises(act.project, entries)
    for number, changes in changed.items():
        if digest_of(changes) != seen[number]:
            raise WrongState(
                f"What entry {number} rests on changed while you were reading. "
                "Nothing was decided. Look again.",
                code="changed_since_seen",
            )
    return changed


def _suspended(act: Act, numbers: Iterable[int]) -> list[Entry]:
    entries = current_entries(act, numbers)
    if not entries:
        raise Invalid("Tick at least one entry.", field="entries")
    for entry in entries:
        if not entry.is_suspended:
            raise WrongState(f"Entry {entry.number} is not suspended.")
    return entries
