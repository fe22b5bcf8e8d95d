from dataclasses import dataclass

from memory.gate.erasure import Erasure, survey, words_of
from memory.ledger import events
from memory.ledger.replay import require_intact
from memory.ledger.snapshot import snapshot
from memory.models import graph
from memory.permissions import Caller, Right

# What is lost with a copy, by the type of its event.
LOSSES = {
    events.EntryAdmitted.TYPE: "All its text goes.",
    events.ProposalFiled.TYPE: "All its text goes. If it is pending, it is closed.",
    events.CheckRecorded.TYPE: "All its text goes. If it is open, it is closed.",
    events.EpisodeRecorded.TYPE: "The whole episode goes.",
    events.CommentPosted.TYPE: "The whole comment goes.",
    events.OwnerNamed.TYPE: "Its owner no longer gets those items first.",
    events.EntryCurated.TYPE: "Only that set of tags goes.",
}


@dataclass(frozen=True)
class ErasurePreview(Erasure):
    says: str
    # How many other entries rest on those that would be retracted.
    dependents: int


def preview(caller: Caller, noun: str, number: int, phrase: str = "") -> ErasurePreview:
    """`phrase` is something more to look for: the name or number that is the real secret."""
    caller.require(Right.DECIDE)
    with snapshot():
        found = survey(caller.project, noun, number, phrase)
        require_intact(caller.project, [found.target])
        texts = found.own + found.copies
        current = {text.number for text in texts if text.seq in found.retracting}
        return ErasurePreview(
            **vars(found),
            says=words_of(found.target),
            dependents=len(graph.dependents(caller.project, current).keys() - current),
        )
