from collections.abc import Sequence

from memory.ledger import events
from memory.models.content import clean_tags
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries


def curate(
    caller: Caller, number: int, *, pinned: bool | None = None, tags: Sequence[str] | None = None
) -> None:
    """Set an entry's pin or tags: the only parts of it that change in place."""
    with acting(caller, Right.DECIDE) as act:
        [entry] = current_entries(act, [number])
        pinned = entry.pinned if pinned is None else pinned
        tags = entry.tags if tags is None else list(clean_tags(tags))
        if (pinned, tags) != (entry.pinned, entry.tags):
            act.emit(number, events.EntryCurated(pinned=pinned, tags=tags))
