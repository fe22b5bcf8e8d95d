from collections.abc import Collection

from memory.actions.propose import Filed, file
from memory.gate.grounds import require_grounds
from memory.gate.placing import placed
from memory.gate.precedents import Precedents, already_current
from memory.gate.repetition import Filing
from memory.models import Entry, Kind, ProposalKind
from memory.models.content import Content, Draft
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.admitting import admit
from memory.steps.conflicts import join_subjects
from memory.steps.nesting import nest


def add_entry(
    caller: Caller, draft: Draft, *, unlike: Collection[int] | None = None
) -> Entry | Filed:
    """The new entry; or its proposal, where the policy or the no-revival rule asks for review.

    `unlike` names the retired entries that its author says it does not repeat. It is None where
    there is nobody to ask.
    """
    with acting(caller, Right.WRITE) as act:
        content = Content.drafted(placed(act.project, draft))
        fingerprint = act.fingerprint(content.statement)
        precedents = Precedents(act.project, [fingerprint])
        if duplicate := precedents.duplicate(fingerprint, content.statement, content.context):
            raise already_current(duplicate)
        precedents.ask_author(fingerprint, content, unlike)
        if not act.caller.acts_directly or precedents.brought_back(fingerprint, content):
            return file(act, Filing(ProposalKind.ADD, content, draft=draft))
        require_grounds(act.project, content)
        number = admit(act, content)
        join_subjects(act, [content.subject])
        if content.kind == Kind.RULE:
            nest(act, [number])
        return Entry.objects.find(act.project, number)
