from collections.abc import Iterable

from memory.errors import Invalid
from memory.gate.talking import require_heard
from memory.ledger import events
from memory.models import Check, Closure, Entry
from memory.permissions import Caller, Deciders, Right
from memory.steps.acting import acting, pending_proposals
from memory.text.cleaning import clean


def refuse(
    caller: Caller,
    numbers: Iterable[int],
    note: str,
    *,
    entry_is_right: bool = False,
    last_comment: int | None = None,
) -> None:
    """Refuse proposals. `entry_is_right` also dismisses the divergences of their entries."""
    with acting(caller, Right.DECIDE if entry_is_right else Right.WRITE) as act:
        deciders = Deciders(act.project)
        proposals = pending_proposals(act, dict.fromkeys(numbers))
        for proposal in proposals:
            deciders.require(act.caller, proposal)
        require_heard(act.caller, proposals, last_comment)
        if not (note := clean(note, "note")):
            raise Invalid("Say why you refuse it. Its author will read the note.", field="note")
        for proposal in proposals:
            act.emit(proposal.number, events.ProposalRefused(note=note))
        if entry_is_right:
            entries = Entry.objects.numbered(
                act.project, (n for p in proposals for n in p.replaces)
            )
            for check in Check.objects.filter(entry__in=entries, is_open=True).order_by("pk"):
                act.emit(check.number, events.CheckClosed(closure=Closure.DISMISSED, note=note))
