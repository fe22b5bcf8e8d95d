"""The one choice that a lead has about each entry that an acceptance affects."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.http import QueryDict

from memory.actions.accept import Choices
from memory.reads.affected import Affected
from review.web.forms import Form, numbers_in


class Option(NamedTuple):
    # One of the members of `Choices`. Empty for what happens if the lead says nothing.
    value: str
    label: str


class Asked(NamedTuple):
    affected: Affected
    field: str
    options: list[Option]
    chosen: str


def choices_in(posted: QueryDict, proposal: int) -> Choices:
    """Each choice is posted as `choice-PROPOSAL-ENTRY`."""
    prefix, chosen = f"choice-{proposal}-", QueryDict(mutable=True)
    for field in posted:
        if field.startswith(prefix):
            chosen.appendlist(str(posted[field]), field.removeprefix(prefix))
    return Choices(*(numbers_in(chosen, choice) for choice in Choices._fields))


def asked_about(
    affected: Iterable[Affected], proposal: int, form: Form, *, may_choose: bool
) -> list[Asked]:
    asked = []
    for each in affected:
        field, options = f"choice-{proposal}-{each.entry.number}", list(_options(each))
        chosen = form.data.get(field, "")
        is_kept = not form.is_stale and chosen in dict(options)
        has_choice = may_choose and len(options) > 1
        asked.append(Asked(each, field, options if has_choice else [], chosen if is_kept else ""))
    return asked


def _options(affected: Affected) -> Iterator[Option]:
    if affected.through:
        yield Option("", f"Follows entry {' and '.join(map(str, affected.through))}")
        if affected.changes and not affected.is_own:
            yield Option("confirm", "Still holds")
    elif affected.is_dependent:
        if not affected.is_own:
            yield Option("confirm", "Still holds")
        yield Option("", "Suspend")
    else:
        yield Option("", "Still holds")
        if affected.can_suspend:
            yield Option("suspend", "Suspend")
    if affected.rewrite:
        yield Option("rewrite", "Take the rewrite")
