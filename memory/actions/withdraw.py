from memory.errors import Forbidden
from memory.ledger import events
from memory.models import Proposal
from memory.permissions import Caller, Right
from memory.steps.acting import acting, pending_proposal


def can_withdraw(caller: Caller, proposal: Proposal) -> bool:
    return caller.may(Right.WRITE) and caller.answers_for(proposal.author)


def withdraw(caller: Caller, number: int) -> Proposal:
    with acting(caller, Right.WRITE) as act:
        if not can_withdraw(act.caller, pending_proposal(act, number)):
            raise Forbidden("Only its author, or that assistant's owner, may withdraw a proposal.")
        act.emit(number, events.ProposalWithdrawn())
        return Proposal.objects.find(act.project, number)
