from collections.abc import Iterable

from memory.errors import WrongState
from memory.gate.talking import require_heard
from memory.ledger import events
from memory.models import Check, Closure
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.text.cleaning import clean


def dismiss(caller: Caller, check: int, reason: str) -> Check:
    """Close a divergence because the entry is right."""
    return dismiss_together(caller, [check], reason)[0]


def dismiss_together(
    caller: Caller, checks: Iterable[int], reason: str, *, last_comment: int | None = None
) -> list[Check]:
    with acting(caller, Right.DECIDE) as act:
        numbers = list(dict.fromkeys(checks))
        found = [Check.objects.find(act.project, number) for number in numbers]
        for check in found:
            if not check.is_open:
                raise WrongState(f"Check {check.number} is not an open divergence.")
        require_heard(act.caller, found, last_comment)
        note = clean(reason, "reason", required=True)
        for number in numbers:
            act.emit(number, events.CheckClosed(closure=Closure.DISMISSED, note=note))
        return [Check.objects.find(act.project, number) for number in numbers]
