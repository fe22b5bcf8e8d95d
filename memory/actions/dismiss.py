from memory.errors import WrongState
from memory.ledger import events
from memory.models import Check, Closure
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.text.cleaning import clean


def dismiss(caller: Caller, check: int, reason: str) -> Check:
    """Close a divergence because the entry is right."""
    with acting(caller, Right.DECIDE) as act:
        if not Check.objects.find(act.project, check).is_open:
            raise WrongState(f"Check {check} is not an open divergence.")
        act.emit(
            check,
            events.CheckClosed(
                closure=Closure.DISMISSED, note=clean(reason, "reason", required=True)
            ),
        )
        return Check.objects.find(act.project, check)
