from collections.abc import Sequence

from memory.gate.inheritance import merged
from memory.ledger import events
from memory.models.content import clean_tags
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.carrying import carry_tags


def curate(
    caller: Caller,
    number: int,
    *,
    pinned: bool | None = None,
    tags: Sequence[str] | None = None,
    seen_tags: Sequence[str] | None = None,
) -> None:
    """Set an entry's pin or tags: the only parts of it that change in place.

    Given `seen_tags`, what others have added or removed since then stays added or removed.
    """
    with acting(caller, Right.DECIDE) as act:
        [entry] = current_entries(act, [number])
        pinned = entry.pinned if pinned is None else pinned
        tags = entry.tags if tags is None else list(clean_tags(tags))
        if seen_tags is not None:
            tags = list(clean_tags(merged(tags, clean_tags(seen_tags), entry.tags)))
        if (pinned, tags) != (entry.pinned, entry.tags):
            act.emit(number, events.EntryCurated(pinned=pinned, tags=tags))
        if tags != entry.tags:
            carry_tags(act, entry)
