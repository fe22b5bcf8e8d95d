"""A lead says why the ledger does not hold a checkpoint. Nothing else clears that from the page."""

from memory.errors import NotFound, WrongState
from memory.gate.comparisons import explanations
from memory.ledger.events import ComparisonExplained
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.text.cleaning import clean


def explain_comparison(caller: Caller, id: int, note: str) -> None:
    with acting(caller, Right.DECIDE) as act:
        if not (failed := act.project.failed_comparisons.filter(pk=id).first()):
            raise NotFound("There is no such comparison.")
        for earlier in explanations(act.project):
            if earlier.checkpoint == failed.checkpoint:
                raise WrongState(f"{earlier.by} has already explained it.", code="decided")
        note = clean(note, "note", required=True)
        act.emit(1, ComparisonExplained(seq=failed.seq, hash=failed.hash, note=note))
