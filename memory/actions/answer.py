"""Answering a divergence with a proposal, which takes its reason and evidence from the check."""

from collections.abc import Collection

from memory.actions.propose import Filed, file
from memory.errors import Invalid, WrongState
from memory.formats.words import shorten
from memory.gate import inheritance
from memory.gate.repetition import Filing
from memory.ledger.append import Act
from memory.models import Check, Entry, Outcome, ProposalKind
from memory.models.content import Draft
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.text.cleaning import clean
from memory.text.diff import contradicted


def correct_divergence(
    caller: Caller, entry: int, checks: Collection[int], statement: str, reason: str = ""
) -> Filed:
    """`checks` are the divergences that the caller read."""
    reason = clean(reason, "reason")
    with acting(caller, Right.WRITE) as act:
        old, check = _diverging(act, entry, checks)
        draft = Draft(statement, own_decision=old.own_decision and not check.says)
        content = inheritance.replacement(act.project, draft, [old], check)
        if content.statement == old.statement:
            raise Invalid(
                "These are the entry's own words. Change them, or dismiss the divergence.",
                field="statement",
                code="unchanged",
            )
        filing = Filing(
            ProposalKind.REPLACE,
            content,
            [entry],
            contradicted=contradicted(old.statement, content.statement),
            reason=reason or _reason(check),
            check=check.number,
            draft=draft,
        )
        return file(act, filing)


def retract_divergence(
    caller: Caller, entry: int, checks: Collection[int], reason: str = ""
) -> Filed:
    reason = clean(reason, "reason")
    with acting(caller, Right.WRITE) as act:
        _, check = _diverging(act, entry, checks)
        filing = Filing(
            ProposalKind.RETRACT,
            replaces=[entry],
            reason=reason or _reason(check),
            check=check.number,
        )
        return file(act, filing)


def _diverging(act: Act, entry: int, checks: Collection[int]) -> tuple[Entry, Check]:
    [old] = current_entries(act, [entry])
    still_open = Check.objects.numbered(act.project, checks).filter(entry=old, is_open=True)
    if (check := inheritance.most_telling(still_open)) is None:
        raise WrongState(f"The divergence of entry {entry} is already closed.", code="decided")
    return old, check


def _reason(check: Check) -> str:
    found = "is gone" if check.outcome == Outcome.GONE else "says otherwise"
    return shorten(f"{check.source or 'its source'} {found}")
