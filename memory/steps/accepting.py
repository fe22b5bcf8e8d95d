"""Carrying out proposals that may be accepted."""

import datetime
from collections.abc import Collection, Sequence
from dataclasses import replace

from memory.errors import WrongState
from memory.gate.assessment import Assessment
from memory.gate.wordings import left_behind
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Closure, Commit, Kind, ProposalKind, State
from memory.models.content import Content
from memory.models.numbered import SPAN, number_of
from memory.steps.acting import current_entries
from memory.steps.admitting import admit
from memory.steps.cascading import reaffirm
from memory.steps.conflicts import join_subjects
from memory.steps.nesting import nest, unnest
from memory.steps.retiring import settle_retirements
from memory.text.sameness import same

_ENDS_AS = {ProposalKind.RETRACT.value: State.RETRACTED, ProposalKind.END.value: State.EXPIRED}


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
    unnest(act, ((old, each.proposal) for each in assessments for old in each.replaces))
    retired = [old.number for each in assessments for old in each.replaces]
    settle_retirements(act, retired)
    if kept := {number for each in assessments for number in each.kept}.difference(retired):
        _confirm_kept(act, kept, is_granted=bool(granted_by))
    nest(act, rules)
    join_subjects(act, (each.proposal.subject for each in assessments if _joins_subject(each)))
    # An addition retires nothing, so it would stay pending beside its other wordings.
    for other, number in left_behind(act.project, [each.proposal for each in assessments]):
        why = f"Another wording of it, proposal {number}, was accepted."
        act.emit(other.number, events.ProposalOutdated(note=why))


def _joins_subject(assessment: Assessment) -> bool:
    """A restatement under the same subject must not reopen a conflict that a lead ruled on."""
    olds = assessment.replaces
    return not (assessment.restates and same(olds[0].subject, assessment.proposal.subject))


def _confirm_kept(act: Act, kept: Collection[int], *, is_granted: bool) -> None:
    try:
        reaffirm(act, current_entries(act, sorted(kept)), "its file keeps it under the new words")
    except WrongState as refusal:
        # A commit cannot be refused. Its rules stay suspended for as long as their parent does.
        if not (is_granted and refusal.code == "premise_suspended"):
            raise


def _moment(act: Act, assessment: Assessment, commit: Commit | None) -> datetime.datetime:
    """What was reviewed in git counts from when it landed, unless the record has moved since."""
    # Nothing ends before it began, even if the clock has been put back since.
    now = max([act.now, *(old.since for old in assessment.replaces)])
    if commit is None or not commit.granted_by_id or assessment.proposal.edited:
        return now
    is_latest = all(old.since <= commit.landed_at for old in assessment.replaces)
    return commit.landed_at if is_latest else now


def _take_effect(
    act: Act, assessment: Assessment, note: str, moment: datetime.datetime, granted_by: int | None
) -> int | None:
    proposal, olds = assessment.proposal, assessment.replaces
    replaced = [old.number for old in olds]
    new = None
    if proposal.has_statement:
        new = admit(
            act,
            # A pin is a lead's alone, and may have been set or taken off since the filing.
            replace(Content.of(proposal), pinned=any(old.pinned for old in olds)),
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
        edited=proposal.edited,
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
