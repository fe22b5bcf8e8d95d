"""Template filters for the line of a retired entry."""

from typing import Any, NamedTuple

from django import template

from memory.models import Entry, State

register = template.Library()


class Aftermath(NamedTuple):
    # What took its place, and what is said now if that is something else again.
    next: list[Entry]
    later: list[Entry]


@register.simple_tag
def aftermath(entry: Entry, line: Any) -> Aftermath:
    """Only a line of History knows the entries in between. Suspended words are left out."""
    direct = [now for now in entry.successors if now.number in entry.replaced_by]
    took_over = getattr(line, "replacements", direct)
    shown = [new for new in took_over if not (new.is_current and new.is_suspended)]
    words = {new.statement for new in shown}
    served = [now for now in entry.successors if not now.is_suspended]
    return Aftermath(shown, [now for now in served if now.statement not in words])


@register.filter
def deed(entry: Entry) -> str:
    """What someone did to it."""
    deeds: dict[str, str] = {State.SUPERSEDED: "replaced", State.EXPIRED: "ended"}
    return "restated" if entry.restated else deeds.get(entry.state, entry.state)


@register.filter
def fate(entry: Entry) -> str:
    return "expired" if entry.state == State.EXPIRED else f"was {entry.state}"
