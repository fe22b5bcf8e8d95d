"""Accepting proposals. Each acceptance is one transaction: all of it happens, or none."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from memory.actions.propose import file
from memory.errors import Invalid, WrongState
from memory.gate.amending import edited
from memory.gate.assessment import Assessment, assess, assess_all, assess_rules, copies_to_suspend
from memory.gate.repetition import Filing
from memory.gate.talking import require_heard
from memory.gate.undeclared import rewrite_for, undeclared_dependents
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Check, Closure, Entry, Proposal
from memory.models.content import NO_EDIT, Edit
from memory.models.numbered import number_of
from memory.permissions import Caller, Deciders, Right
from memory.steps.accepting import carry_out
from memory.steps.acting import acting, current_entries, pending_proposal, pending_proposals
from memory.steps.cascading import require_another_lead
from memory.steps.dependents import settle_dependents
from memory.steps.grouping import in_groups
from memory.text.cleaning import clean


class Choices(NamedTuple):
    """What a lead says of the entries that an acceptance affects."""

    # Dependents that still hold.
    confirm: Collection[int] = ()
    # Entries that nobody declared as dependents, and that do not hold.
    suspend: Collection[int] = ()
    # Those of either sort that take their suggested rewrite.
    rewrite: Collection[int] = ()


class ChangedSinceSeen(WrongState):
    code = "changed_since_seen"

    def __init__(self, number: int, *, by_edit: bool = False) -> None:
        super().__init__(
            f"Your edit changes what accepting proposal {number} would do. "
            "Nothing was decided. This page now shows it as you have it."
            if by_edit
            else f"The warnings or the dependents of proposal {number} changed while you were "
            "reading. Nothing was decided. Look again."
        )


def accept(
    caller: Caller,
    number: int,
    *,
    seen: str,
    note: str = "",
    acknowledged: bool = False,
    confirm: Collection[int] = (),
    suspend: Collection[int] = (),
    rewrite: Collection[int] = (),
    edit: Edit = NO_EDIT,
    last_comment: int | None = None,
) -> Proposal:
    """`seen` is the digest of the assessment that the reviewer read, with or without their edit.

    Under independent review, other words become a proposal for another lead, which is returned.
    """
    note = clean(note, "note")
    choices = Choices() if edit.keeps_old else Choices(confirm, suspend, rewrite)
    with acting(caller, Right.WRITE) as act:
        proposal = pending_proposal(act, number)
        Deciders(act.project).require(act.caller, proposal)
        assessment = asked = assess(act.project, proposal)
        if changed := edited(asked, edit):
            act.caller.require(Right.DECIDE)
            if changed.edited and act.caller.needs_seconding:
                require_heard(act.caller, [proposal], last_comment)
                return _revise(act, changed, note)
            assessment = assess(act.project, changed)
        if assessment.obstacle:
            raise assessment.obstacle
        if seen != assessment.digest and not (
            seen == asked.digest and _does_no_more(act, assessment, asked, choices)
        ):
            raise ChangedSinceSeen(number, by_edit=changed is not None)
        require_heard(act.caller, [proposal], last_comment)
        _require_acknowledgement(assessment, acknowledged, note)
        _require_choices(act, assessment, choices)
        _accept(act, assessment, choices, note, kept=asked.replaces if edit.keeps_old else ())
        return Proposal.objects.find(act.project, number)


def accept_together(
    caller: Caller,
    seen: Mapping[int, str],
    note: str = "",
    *,
    choices: Mapping[int, Choices] = {},
    keeping_old: Collection[int] = (),
    last_comment: int | None = None,
) -> int:
    """Accept routine proposals, given as {number: digest seen}. Returns how many were accepted.

    One that an earlier one of them outdates, or makes more than routine, is left for its own page.
    """
    note = clean(note, "note")
    chosen = {n: Choices() if n in keeping_old else choices.get(n, Choices()) for n in seen}
    with acting(caller, Right.DECIDE if keeping_old else Right.WRITE) as act:
        deciders, proposals = Deciders(act.project), pending_proposals(act, seen)
        for proposal in proposals:
            deciders.require(act.caller, proposal)
        assessments = assess_all(act.project, proposals)
        for asked in assessments:
            number = asked.proposal.number
            assessment = _keeping_old(act, asked) if number in keeping_old else asked
            if asked.digest != seen[number]:
                raise ChangedSinceSeen(number)
            if not assessment.is_routine:
                raise WrongState(f"Proposal {number} needs a decision of its own, on its page.")
            _require_choices(act, assessment, chosen[number])
        require_heard(act.caller, proposals, last_comment)
        alone = {number for number in seen if number in keeping_old or any(chosen[number])}
        accepted = 0
        for group in in_groups(act, assessments, alone):
            asked, number = group[0], group[0].proposal.number
            now = _keeping_old(act, asked) if number in keeping_old else asked
            if not now.is_routine:
                continue
            if number in alone:
                kept = asked.replaces if number in keeping_old else ()
                _accept(act, now, _still_open(act, now, chosen[number]), note, kept=kept)
            else:
                carry_out(act, group, note)
            accepted += len(group)
        return accepted


def _keeping_old(act: Act, asked: Assessment) -> Assessment:
    return assess_rules(act.project, edited(asked, Edit(keeps_old=True)) or asked.proposal)


def _revise(act: Act, changed: Proposal, note: str) -> Proposal:
    filing = replace(
        Filing.of(changed),
        contradicted=changed.contradicted if changed.replaces else "",
        reason=changed.reason,
        check=number_of(changed.answers_id) if changed.replaces else None,
        revises=changed.number,
    )
    revision = file(act, filing, note).proposal
    if revision.number == changed.number:
        raise Invalid("This is too small a change to be another proposal.", field="statement")
    return revision


def _does_no_more(act: Act, edit: Assessment, asked: Assessment, choices: Choices) -> bool:
    """Whether a reviewer who read `asked` has seen all that their edit of it would do."""
    rewritten = Entry.objects.numbered(act.project, choices.rewrite)
    same_rewrites = all(rewrite_for(each, edit) == rewrite_for(each, asked) for each in rewritten)
    return same_rewrites and edit.stakes <= asked.stakes


def _require_acknowledgement(assessment: Assessment, acknowledged: bool, note: str) -> None:
    if assessment.needs_acknowledgement and not acknowledged:
        what = "brings back a retired statement" if assessment.revives else "drops some details"
        raise Invalid(f"This {what}. Tick the box to accept it all the same.", field="acknowledge")
    if assessment.revives and not note:
        raise Invalid("Say in the note why the retired statement holds again.", field="note")


def _require_choices(act: Act, assessment: Assessment, choices: Choices) -> None:
    if not any(choices):
        return
    act.caller.require(Right.DECIDE)
    if strangers := set(choices.confirm) - set(assessment.dependents):
        raise Invalid(f"Entry {min(strangers)} is not a dependent.", field="confirm")
    require_another_lead(act, choices.confirm)
    named = {*choices.suspend, *set(choices.rewrite).difference(assessment.dependents)}
    if strangers := named and named - _undeclared(act, assessment).keys():
        raise Invalid(f"Entry {min(strangers)} no longer repeats a removed value.", field="suspend")


def _undeclared(act: Act, assessment: Assessment) -> dict[int, int]:
    """The entries that can be made dependents, each with the premise that it would be given."""
    premise_of = {e.number: e.premise for e in undeclared_dependents(act.project, assessment)}
    premise_of |= copies_to_suspend(act.project, assessment)
    return {number: old for number, old in premise_of.items() if number not in assessment.kept}


def _still_open(act: Act, assessment: Assessment, choices: Choices) -> Choices:
    """Less what the acceptance of an earlier proposal in the batch has settled."""
    if not any(choices):
        return choices
    undeclared, dependents = _undeclared(act, assessment).keys(), set(assessment.dependents)
    return Choices(
        dependents.intersection(choices.confirm),
        undeclared & set(choices.suspend),
        (undeclared | dependents) & set(choices.rewrite),
    )


def _accept(
    act: Act, assessment: Assessment, choices: Choices, note: str, *, kept: Collection[Entry]
) -> None:
    rewritten = current_entries(act, sorted(choices.rewrite))
    rewrites = {entry.number: rewrite_for(entry, assessment) for entry in rewritten}
    if declared := {*choices.suspend, *rewrites}.difference(assessment.dependents):
        premise_of = _undeclared(act, assessment)
        for entry in current_entries(act, sorted(declared)):
            premises = [*entry.premises, premise_of[entry.number]]
            act.emit(entry.number, events.EntryLinked(premises=premises))
    carry_out(act, [assessment], note)
    settle_dependents(act, choices.confirm, rewrites, note)
    if kept:
        _dismiss_removal(act, assessment.proposal, kept)


def _dismiss_removal(act: Act, proposal: Proposal, kept: Collection[Entry]) -> None:
    """The divergence said that the new line stands where the old one did."""
    answered = Check.objects.filter(pk=proposal.answers_id or 0, entry__in=kept, is_open=True)
    for check in answered:
        note = f"It stays, beside the line that proposal {proposal.number} added."
        act.emit(check.number, events.CheckClosed(closure=Closure.DISMISSED, note=note))
