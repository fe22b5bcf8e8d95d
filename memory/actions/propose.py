"""Filing a proposal of any kind."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from memory.errors import Invalid
from memory.gate import inheritance
from memory.gate.placing import placed
from memory.gate.precedents import Precedents
from memory.gate.repetition import Filing
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Check, Entry, Proposal, ProposalKind
from memory.models.content import Content, Draft, clean_tags, limited
from memory.models.numbered import number_of
from memory.permissions import Caller, Deciders, Right
from memory.steps.acting import acting, current_entries
from memory.steps.filing import Filer
from memory.steps.handing_over import take_up_thread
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
    unlike: Sequence[int] | None = None,
    seen_tags: Sequence[str] | None = None,
) -> Filed:
    """`add` and `replace` take a draft; all but `add` take entries and a reason.

    `unlike` is as for `add_entry`, and `seen_tags` as for `curate`.
    """
    _require_shape(kind, draft, replaces)
    filing = Filing(
        ProposalKind(kind),
        contradicted=clean(contradicted, "contradicted", required=kind == ProposalKind.REPLACE),
        reason=clean(reason, "reason", required=kind != ProposalKind.ADD),
        check=check,
        revises=revises,
        draft=draft,
    )
    with acting(caller, Right.WRITE) as act:
        draft = draft and placed(act.project, draft)
        olds = current_entries(act, replaces)
        answered = _answered(act, check, olds)
        content = None
        if draft and olds:
            content = inheritance.replacement(act.project, draft, olds, answered)
            if seen_tags is not None:
                seen, now = clean_tags(seen_tags), inheritance.tags_of(olds)
                tags = clean_tags(inheritance.merged(content.tags, seen, now))
                content = replace(content, tags=tags)
            if inheritance.changes_nothing(content, olds):
                raise Invalid(
                    f"This changes nothing: entry {olds[0].number} already says exactly that.",
                    field="statement",
                    code="unchanged",
                )
        elif draft:
            content = Content.drafted(draft)
        if draft and content and unlike is not None:
            fingerprint = act.fingerprint(content.statement)
            precedents = Precedents(act.project, [fingerprint])
            precedents.ask_author(fingerprint, content, unlike, olds)
        return file(act, replace(filing, content=content, replaces=[old.number for old in olds]))


def file(act: Act, filing: Filing, note: str = "") -> Filed:
    """A revision by someone who could have decided the original takes that out of the queue."""
    number, is_new = Filer(act).propose(filing)
    proposal = Proposal.objects.find(act.project, number)
    if is_new and (filing.revises or filing.check):
        take_up_thread(act, proposal)
    if filing.revises and filing.revises != number:
        original = Proposal.objects.select_related("author").find(act.project, filing.revises)
        if original.is_pending and not Deciders(act.project).objection(act.caller, original):
            told = f"Edited as proposal {number}. {note}".strip()
            act.emit(original.number, events.ProposalOutdated(note=told))
    return Filed(proposal, is_new)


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
