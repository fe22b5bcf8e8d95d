"""A lead's word on the entries that a change affects: they still hold, or are rewritten."""

from collections.abc import Collection, Mapping
from contextlib import nullcontext

from memory.errors import Invalid, Refusal, Tampered, WrongState
from memory.gate import inheritance
from memory.gate.assessment import assess_rules
from memory.gate.repetition import Filing
from memory.ledger.append import Act
from memory.models import Proposal, ProposalKind, graph
from memory.models.content import Draft
from memory.steps.accepting import carry_out
from memory.steps.acting import current_entries
from memory.steps.cascading import reaffirm
from memory.steps.filing import Filer
from memory.steps.handing_over import end_unfit_rechecks
from memory.steps.nesting import nest
from memory.text.diff import contradicted


def settle_dependents(
    act: Act, confirm: Collection[int], rewrites: Mapping[int, str | None], note: str
) -> list[int]:
    """Each after those that it rests on. Returns the rewrites that wait, as proposals."""
    beneath = {number: graph.foundations(act.project, [number]) for number in rewrites}
    unconfirmed, waiting = set(confirm) - set(rewrites), []
    for number in sorted(rewrites, key=lambda number: (len(beneath[number]), number)):
        if not (statement := rewrites[number]):
            raise Invalid(f"No rewrite is suggested for entry {number}.")
        confirm_entries(act, unconfirmed & beneath[number], note)
        unconfirmed -= beneath[number]
        waiting += _rewrite(act, number, statement, note)
    confirm_entries(act, unconfirmed, note)
    return waiting


def confirm_entries(act: Act, numbers: Collection[int], note: str) -> None:
    """A rule whose parent is gone, or has moved away, then derives from the one still above it."""
    if numbers:
        entries = current_entries(act, sorted(numbers))
        reaffirm(act, entries, note)
        nest(act, numbers)
        end_unfit_rechecks(act, entries)


def _rewrite(act: Act, number: int, statement: str, note: str) -> list[int]:
    """The project proposes it and the lead accepts. Under independent review the lead proposes."""
    [old] = current_entries(act, [number])
    is_direct = act.caller.acts_directly
    cause = f"entry {old.suspended_by}" if old.suspended_by else "what it rests on"
    try:
        filing = Filing(
            ProposalKind.REPLACE,
            inheritance.replacement(act.project, Draft(statement), [old]),
            [number],
            contradicted=contradicted(old.statement, statement),
            reason=f"it repeated a value that changed with {cause}",
        )
        with act.as_system() if is_direct else nullcontext():
            filed, is_new = Filer(act).propose(filing)
    except Tampered:
        raise
    except Refusal as refusal:
        raise WrongState(f"Entry {number} cannot take its rewrite. {refusal.message}") from None
    assessment = assess_rules(act.project, Proposal.objects.find(act.project, filed))
    if not (is_direct and is_new and assessment.is_routine):
        return [filed]
    carry_out(act, [assessment], note)
    return []
