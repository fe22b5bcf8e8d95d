"""Declaring that a trigger fired, or that a piece of work is done."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import QuerySet

from memory.errors import Invalid, Stale
from memory.ledger.events import EntryRetired
from memory.models import EndsKind, Entry, Policy, Project, ProposalKind, State
from memory.models.content import Ending, clean_ending
from memory.models.numbered import number_of
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.filing import propose_endings
from memory.steps.retiring import retire
from memory.text.cleaning import clean
from memory.text.sameness import SOURCE_CHANGES, key_of, same


class Declared(NamedTuple):
    expired: list[int]
    proposals: list[int]


def why_undeclarable(ending: Ending) -> str | None:
    if ending.kind not in (EndsKind.TRIGGER, EndsKind.WORK):
        return "Only a trigger or a piece of work is declared. A date ends an entry by itself."
    if same(ending.value, SOURCE_CHANGES):
        return "A change of source is never declared. Record a check of what the source says now."
    return None


def ending_with(project: Project, ending: Ending) -> QuerySet[Entry]:
    """The current entries that have this condition."""
    return Entry.objects.filter(
        project=project,
        state=State.CURRENT,
        ends_kind=ending.kind,
        ends_key__gt="",
        ends_key=key_of(ending.value),
    ).order_by("number")


def declare_ending(
    caller: Caller, ending: Ending, reason: str, *, only: Collection[int] | None = None
) -> Declared:
    """Expire the entries with this condition, or those of them in `only`; or propose to."""
    if objection := why_undeclarable(ending):
        raise Invalid(objection, field="value" if ending.kind == EndsKind.TRIGGER else "kind")
    ending, reason = clean_ending(ending), clean(reason, "reason", required=True)
    with acting(caller, Right.WRITE) as act:
        matching = ending_with(act.project, ending)
        entries = list(matching if only is None else matching.filter(number__in=only))
        numbers = [entry.number for entry in entries]
        ticked = Entry.objects.numbered(act.project, only or ())
        if only and (gone := ticked.exclude(state=State.CURRENT).first()):
            raise Stale(
                f"Entry {gone.number} was ended or corrected after you opened the page. "
                "Nothing was changed."
            )
        granted_by = _grant(act.caller, ending)
        if act.caller.acts_directly or granted_by:
            retire(
                act,
                numbers,
                EntryRetired(state=State.EXPIRED, reason=reason, granted_by=granted_by),
            )
            return Declared(numbers, [])
        return Declared([], propose_endings(act, ProposalKind.END, numbers, reason))


def _grant(caller: Caller, ending: Ending) -> int | None:
    if (
        caller.assistant
        and ending.kind == EndsKind.WORK
        and caller.project.policy == Policy.STANDARD
    ):
        return number_of(caller.assistant.may_end_granted_by_id)
    return None
