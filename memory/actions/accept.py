"""Accepting proposals. Each acceptance is one transaction: all of it happens, or none."""

import datetime
from collections.abc import Collection, Mapping, Sequence

from memory.errors import Invalid, WrongState
from memory.gate.assessment import Assessment, assess, assess_rules, copies_to_suspend
from memory.gate.repeats import Repeats
from memory.gate.undeclared import undeclared_dependents
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Closure, Commit, Kind, Proposal, ProposalKind, State
from memory.models.content import Content
from memory.models.numbered import SPAN, number_of
from memory.permissions import Caller, Deciders, Right
from memory.steps.acting import acting, current_entries, pending_proposal
from memory.steps.admitting import admit
from memory.steps.cascading import reaffirm, require_another_lead
from memory.steps.conflicts import join_subjects
from memory.steps.nesting import nest
from memory.steps.retiring import settle_retirements
from memory.text.cleaning import clean
from memory.text.sameness import same

_ENDS_AS = {ProposalKind.RETRACT.value: State.RETRACTED, ProposalKind.END.value: State.EXPIRED}


class ChangedSinceSeen(WrongState):
    code = "changed_since_seen"

    def __init__(self, number: int) -> None:
        super().__init__(
            f"The warnings or the dependents of proposal {number} changed while you were reading. "
            "Nothing was decided. Look again."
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
) -> Proposal:
    """`seen` is the digest of the assessment that the reviewer read.

    `confirm` names dependents that still hold, and `suspend` undeclared ones that do not.
    """
    note = clean(note, "note")
    with acting(caller, Right.WRITE) as act:
        proposal = pending_proposal(act, number)
        Deciders(act.project).require(act.caller, proposal)
        assessment = assess(act.project, proposal)
        if assessment.obstacle:
            raise assessment.obstacle
        if seen != assessment.digest:
            raise ChangedSinceSeen(number)
        _require_acknowledgement(assessment, acknowledged, note)
        if confirm or suspend:
            act.caller.require(Right.DECIDE)
        if strangers := set(confirm) - set(assessment.dependents):
            raise Invalid(f"Entry {min(strangers)} is not a dependent.", field="confirm")
        require_another_lead(act, confirm)
        if suspend:
            _declare_dependents(act, assessment, suspend)
        carry_out(act, [assessment], note)
        if confirm:
            reaffirm(act, current_entries(act, sorted(confirm)), note)
        return Proposal.objects.find(act.project, number)


def accept_together(caller: Caller, seen: Mapping[int, str], note: str = "") -> int:
    """Accept routine proposals, given as {number: digest seen}. Returns how many were accepted.

    One that an earlier one of them outdates, or makes more than routine, is left for its own page.
    """
    note = clean(note, "note")
    with acting(caller, Right.WRITE) as act:
        deciders = Deciders(act.project)
        statements = Proposal.objects.numbered(act.project, seen).values_list(
            "statement", flat=True
        )
        repeats = Repeats(act.project, statements)
        for number, digest in seen.items():
            proposal = pending_proposal(act, number)
            deciders.require(act.caller, proposal)
            assessment = assess_rules(act.project, proposal, repeats)
            if assessment.digest != digest:
                raise ChangedSinceSeen(number)
            if not assessment.is_routine:
                raise WrongState(f"Proposal {number} needs a decision of its own, on its page.")
        accepted = 0
        for number in sorted(seen):
            proposal = Proposal.objects.find(act.project, number)
            if (
                proposal.is_pending
                and (now := assess_rules(act.project, proposal, repeats)).is_routine
            ):
                carry_out(act, [now], note)
                accepted += 1
                if now.replaces:
                    repeats = Repeats(act.project)
        return accepted


def _require_acknowledgement(assessment: Assessment, acknowledged: bool, note: str) -> None:
    if assessment.needs_acknowledgement and not acknowledged:
        what = "brings back a retired statement" if assessment.revives else "drops some details"
        raise Invalid(f"This {what}. Tick the box to accept it all the same.", field="acknowledge")
    if assessment.revives and not note:
        raise Invalid("Say in the note why the retired statement holds again.", field="note")


def _declare_dependents(act: Act, assessment: Assessment, numbers: Collection[int]) -> None:
    premise_of = {e.number: e.premise for e in undeclared_dependents(act.project, assessment)}
    premise_of |= copies_to_suspend(act.project, assessment)
    if strangers := set(numbers) - (premise_of.keys() - assessment.kept):
        raise Invalid(f"Entry {min(strangers)} no longer repeats a removed value.", field="suspend")
    for entry in current_entries(act, sorted(numbers)):
        premises = [*entry.premises, premise_of[entry.number]]
        act.emit(entry.number, events.EntryLinked(premises=premises))


def carry_out(
    act: Act, assessments: Sequence[Assessment], note: str = "", *, granted_by: int | None = None
) -> None:
    """Accept proposals that retire no entry in common. What follows is settled once, for all."""
    commits = Commit.objects.in_bulk({each.proposal.commit_id for each in assessments} - {None})
    rules = []
    for assessment in assessments:
        moment = _moment(act, assessment, commits.get(assessment.proposal.commit_id))
        new = _take_effect(act, assessment, note, moment, granted_by)
        rules += [new] if new and assessment.proposal.entry_kind == Kind.RULE else []
    retired = [old.number for each in assessments for old in each.replaces]
    settle_retirements(act, retired)
    if kept := {number for each in assessments for number in each.kept}.difference(retired):
        _confirm_kept(act, kept, is_granted=bool(granted_by))
    nest(act, rules)
    for assessment in assessments:
        proposal, olds = assessment.proposal, assessment.replaces
        # A restatement under the same subject must not reopen a conflict that a lead ruled on.
        if not (assessment.restates and same(olds[0].subject, proposal.subject)):
            join_subjects(act, [proposal.subject])
        if proposal.revises:
            _outdate_amended(act, proposal.revises, proposal)


def _confirm_kept(act: Act, kept: Collection[int], *, is_granted: bool) -> None:
    try:
        reaffirm(act, current_entries(act, sorted(kept)), "its file keeps it under the new words")
    except WrongState as refusal:
        # A commit cannot be refused. Its rules stay suspended for as long as their parent does.
        if not (is_granted and refusal.code == "premise_suspended"):
            raise


def _moment(act: Act, assessment: Assessment, commit: Commit | None) -> datetime.datetime:
    """What was reviewed in git counts from when it landed, unless the record has moved since."""
    if commit is None or not commit.granted_by_id:
        return act.now
    is_latest = all(old.since <= commit.landed_at for old in assessment.replaces)
    return commit.landed_at if is_latest else act.now


def _take_effect(
    act: Act, assessment: Assessment, note: str, moment: datetime.datetime, granted_by: int | None
) -> int | None:
    proposal, olds = assessment.proposal, assessment.replaces
    replaced = [old.number for old in olds]
    new = None
    if proposal.has_statement:
        new = admit(
            act,
            Content.of(proposal),
            replaces=replaced,
            revives=assessment.revives,
            proposal=proposal,
            granted_by=granted_by,
            effective=moment,
        )
    accepted = events.ProposalAccepted(
        filed=proposal.filed_hash,
        entry=new,
        acknowledged=assessment.needs_acknowledgement and not granted_by,
        self_accepted=proposal.author_id == act.caller.actor.pk and not granted_by,
        granted_by=granted_by,
        note=note,
    )
    act.emit(proposal.number, accepted)
    if proposal.answers_id and "divergence" in assessment.lifts:
        act.emit(proposal.answers_id % SPAN, events.CheckClosed(closure=Closure.RETIRED))
    ruling = events.EntryRetired(
        state=_ENDS_AS.get(proposal.kind, State.SUPERSEDED),
        reason=proposal.reason or note,
        replaced_by=[new] if new else [],
        restated=assessment.restates,
        proposal=proposal.number,
        proposed_by=number_of(proposal.author_id),
        self_accepted=accepted.self_accepted,
        commit=number_of(proposal.commit_id),
        granted_by=granted_by,
    )
    for number in replaced:
        act.emit(number, ruling, effective=moment)
    return new


def _outdate_amended(act: Act, number: int, revision: Proposal) -> None:
    """An amended addition retires nothing, so nothing else would take it out of the queue."""
    amended = Proposal.objects.find(act.project, number)
    if amended.is_pending and amended.kind == ProposalKind.ADD and revision.has_statement:
        note = f"Its revision, proposal {revision.number}, was accepted."
        act.emit(number, events.ProposalOutdated(note=note))
