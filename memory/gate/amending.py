"""A proposal as the lead who decides it would have it."""

import copy

from memory.errors import Invalid
from memory.gate import inheritance
from memory.gate.assessment import Assessment
from memory.models import Head, Proposal, ProposalKind
from memory.models.content import Content, Edit
from memory.sealing import unseal
from memory.text.cleaning import clean
from memory.text.sameness import fingerprint, same


def edited(asked: Assessment, edit: Edit) -> Proposal | None:
    """A copy that is never saved, since a proposal's own words stay. None if nothing differs."""
    proposal, changed = asked.proposal, copy.copy(asked.proposal)
    if edit.keeps_old:
        if not asked.is_unrelated:
            raise Invalid(f"Proposal {proposal.number} is no new line in a removed one's place.")
        [old] = asked.replaces
        changed.kind, changed.replaces, changed.pinned = ProposalKind.ADD, [], False
        # With the subject that it inherited, the two would be in conflict.
        changed.subject = "" if same(old.subject, proposal.subject) else proposal.subject
    if edit.statement is not None and proposal.has_statement:
        changed.statement = clean(edit.statement, "statement", required=True)
        changed.edited = changed.statement != proposal.statement
    if changed.edited:
        if changed.replaces and inheritance.changes_nothing(Content.of(changed), asked.replaces):
            raise Invalid(
                f"Entry {changed.replaces[0]} already says exactly that. Refuse the proposal.",
                field="statement",
                code="unchanged",
            )
        key = unseal(Head.objects.get(project=proposal.project_id).sealed_fingerprint_key)
        changed.fingerprint = fingerprint(key, changed.statement)
    return changed if changed.edited or edit.keeps_old else None
