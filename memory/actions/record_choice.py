import uuid

from memory import clock, tokens
from memory.errors import Invalid, NotFound
from memory.models import Choice
from memory.models.numbered import row_id
from memory.permissions import Caller, Right, visible_receipts
from memory.text.cleaning import clean


def record_choice(caller: Caller, receipt: uuid.UUID, entry: int, reason: str) -> Choice:
    """Log which of the entries on one's own receipt was acted on, and why."""
    caller.require(Right.READ)
    tokens.count_request(caller, writing=True)
    found = visible_receipts(caller).filter(pk=receipt, actor=caller.actor).first()
    if found is None:
        raise NotFound("You have no such receipt.")
    if entry not in found.served:
        raise Invalid(f"Entry {entry} was not served on that receipt.", field="entry")
    return Choice.objects.create(
        receipt=found,
        entry_id=row_id(caller.project.pk, entry),
        reason=clean(reason, "reason", required=True),
        at=clock.now(),
    )
