"""Filing a proposal of any kind."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from memory.errors import Forbidden, Invalid, Throttled
from memory.gate import inheritance
from memory.gate.assessment import twins
from memory.gate.grounds import require_grounds
from memory.gate.precedents import Precedents, already_current, displaced
from memory.ledger.append import Act
from memory.ledger.replay import require_intact
from memory.limits import LIMITS
from memory.models import Check, Entry, Proposal, ProposalKind, Status
from memory.models.content import Content, Draft, limited
from memory.models.numbered import number_of
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.filing import Filing, file_proposal, mark_withdrawn
from memory.text.cleaning import clean


class Filed(NamedTuple):
    proposal: Proposal
    # False when the same proposal was already pending.
    is_new: bool


def propose(
    caller: Caller,
    kind: str,
    draft: Draft | None = None,
    *,
    replaces: Sequence[int] = (),
    contradicted: str = "",
    reason: str = "",
    check: int | None = None,
    revises: int | None = None,
) -> Filed:
    """`add` and `replace` take a draft; all but `add` take entries and a reason."""
    _require_shape(kind, draft, replaces)
    filing = Filing(
        ProposalKind(kind),
        contradicted=clean(contradicted, "contradicted", required=kind == ProposalKind.REPLACE),
        reason=clean(reason, "reason", required=kind != ProposalKind.ADD),
        check=check,
        revises=revises,
    )
    with acting(caller, Right.WRITE) as act:
        olds = current_entries(act, replaces)
        answered = _answered(act, check, olds)
        if draft is None:
            return submit(act, replace(filing, replaces=[olds[0].number]))
        if kind == ProposalKind.ADD:
            return file_addition(act, draft, filing)
        content = inheritance.replacement(act.project, draft, olds, answered)
        if inheritance.changes_nothing(content, olds):
            raise Invalid(
                f"This changes nothing: entry {olds[0].number} already says exactly that.",
                field="statement",
                code="unchanged",
            )
        return submit(act, replace(filing, content=content, replaces=[old.number for old in olds]))


def file_addition(act: Act, draft: Draft, filing: Filing | None = None) -> Filed:
    """An `add`; or, where it revives an entry that has a successor, a replacement of that."""
    content = Content.drafted(draft)
    filing = replace(filing or Filing(ProposalKind.ADD), content=content)
    fingerprint = act.fingerprint(content.statement)
    precedents = Precedents(act.project, [fingerprint])
    if duplicate := precedents.duplicate(fingerprint, content.context):
        raise already_current(duplicate)
    revived = precedents.revived(fingerprint, content.context)
    if revived and (successors := displaced(act.project, revived, fingerprint, content.context)):
        require_grounds(act.project, content)
        require_intact(act.project, successors)
        # An empty field of an addition is no wish to clear the successor's.
        sparse = replace(
            draft,
            sources=content.sources,
            subject=content.subject or None,
            context=content.context or None,
            tags=content.tags or None,
        )
        filing = replace(
            filing,
            kind=ProposalKind.REPLACE,
            replaces=[successor.number for successor in successors],
            content=inheritance.replacement(act.project, sparse, successors),
            contradicted=f"the change that retired entry {revived.number}",
            reason=filing.reason or f"it goes back to what entry {revived.number} said",
        )
    return submit(act, filing)


def submit(act: Act, filing: Filing) -> Filed:
    """Run the gate and file the proposal, unless the same one is pending."""
    fingerprint = ""
    if content := filing.content:
        if content.own_decision and act.caller.assistant:
            raise Forbidden("Only a person may mark an entry as their own decision. Cite a source.")
        fingerprint = act.fingerprint(content.statement)
        precedents = Precedents(act.project, [fingerprint])
        if duplicate := precedents.duplicate(fingerprint, content.context, filing.replaces):
            raise already_current(duplicate)
        require_grounds(act.project, content, filing.replaces)
    revised = _revised(act, filing.revises)
    outgoing = (
        revised
        if revised and revised.is_pending and act.caller.answers_for(revised.author)
        else None
    )
    for twin in twins(
        act.project, filing.kind, filing.replaces, content, fingerprint, Status.PENDING
    ):
        # An amendment may differ from what it amends in details that would otherwise not count.
        amends = twin == revised and content and not content.matches(Content.of(twin))
        if twin != outgoing and not amends:
            return Filed(twin, is_new=False)
    if not outgoing:
        _require_room(act, 1)
    number = file_proposal(act, filing)
    if outgoing:
        mark_withdrawn(act, outgoing.number, f"Revised as proposal {number}.")
    return Filed(Proposal.objects.find(act.project, number), is_new=True)


def file_retirements(
    act: Act, kind: ProposalKind, numbers: Sequence[int], reason: str
) -> list[Proposal]:
    """A `retract` or `end` proposal for each of any number of entries, unless one is pending."""
    waiting = Proposal.objects.filter(
        project=act.project, kind=kind, status=Status.PENDING, replaces__overlap=numbers
    )
    filed = dict(waiting.values_list("replaces__0", "number"))
    new = [number for number in numbers if number not in filed]
    _require_room(act, len(new))
    for number in new:
        filed[number] = file_proposal(act, Filing(kind, replaces=[number], reason=reason))
    proposals = Proposal.objects.by_number(act.project, filed.values())
    return [proposals[filed[number]] for number in numbers]


def _require_shape(kind: str, draft: Draft | None, replaces: Sequence[int]) -> None:
    if kind not in ProposalKind.values:
        raise Invalid(f"The kind must be one of {', '.join(ProposalKind.values)}.", field="kind")
    states = kind in (ProposalKind.ADD, ProposalKind.REPLACE)
    if states and draft is None:
        raise Invalid("The statement is required.", field="statement", code="required")
    if not states and draft is not None:
        raise Invalid(f"To {kind} takes no statement. Use `replace`.", field="statement")
    if kind == ProposalKind.ADD and replaces:
        raise Invalid("An addition replaces nothing. Use `replace`.", field="replaces")
    if kind == ProposalKind.REPLACE and not limited(replaces, "replaces"):
        raise Invalid("Name the entries that this replaces.", field="replaces", code="required")
    if not states and len(replaces) != 1:
        raise Invalid(f"Name exactly one entry to {kind}.", field="replaces")


def _answered(act: Act, number: int | None, olds: Sequence[Entry]) -> Check | None:
    if number is None:
        return None
    check = Check.objects.numbered(act.project, [number]).first()
    if check is None or number_of(check.entry_id) not in [old.number for old in olds]:
        raise Invalid(f"There is no check {number} of an entry that this replaces.", field="check")
    return check


def _revised(act: Act, number: int | None) -> Proposal | None:
    if number is None:
        return None
    revised = Proposal.objects.numbered(act.project, [number]).select_related("author").first()
    if revised is None:
        raise Invalid(f"There is no proposal {number} to revise.", field="revises")
    return revised


def _require_room(act: Act, more: int) -> None:
    if act.caller.assistant and more:
        waiting = Proposal.objects.filter(
            author=act.caller.actor, status=Status.PENDING, batch=None
        )
        if waiting.count() + more > LIMITS.pending_proposals:
            raise Throttled(
                f"An assistant is limited to {LIMITS.pending_proposals:,} pending proposals. "
                "Withdraw some, or wait for a person to decide.",
                retry_after=3600,
                code="too_many_pending",
            )
