"""What an auditor takes away: a checkpoint, or the whole ledger."""

from collections.abc import Iterator

from memory import clock
from memory.chain import files
from memory.chain.checkpoints import Checkpoint
from memory.chain.envelope import timestamp
from memory.ledger import keys, stored
from memory.ledger.snapshot import snapshot
from memory.models import Head, Project, ReceiptKind
from memory.permissions import Caller, Right
from memory.reads.reading import Position, reading


def checkpoint(caller: Caller) -> Checkpoint:
    root = _begin(caller, "checkpoint")
    return sign(caller.project, Head.objects.get(project=caller.project), root)


def ledger_export(caller: Caller) -> Iterator[str]:
    """The file, in pieces. Any refusal comes at once, and no transaction outlasts a piece."""
    root = _begin(caller, "ledger")
    may_delete = caller.actor.is_system or (caller.person and caller.person.is_admin)
    if caller.project.is_archived and may_delete:
        return _parting(caller.project, root)
    return pieces(caller.project, root)


def _parting(project: Project, root: keys.Signer) -> Iterator[str]:
    """Deleting waits for this. A download that is broken off never reaches the last line."""
    seq = Head.objects.get(project=project).seq
    yield from pieces(project, root)
    Head.objects.filter(project=project, taken__lt=seq).update(taken=seq)


def _begin(caller: Caller, format: str) -> keys.Signer:
    caller.require(Right.EXPORT)
    with reading(caller) as read:
        admin = caller.person.username if caller.person and caller.actor.is_system else None
        read.note(ReceiptKind.EXPORT, {"format": format, "admin": admin})
        return keys.root_signer(caller.project)


def pieces(project: Project, root: keys.Signer) -> Iterator[str]:
    # It runs up to the head of its last moment, not its first: a text erased meanwhile is then
    # followed by the event that accounts for it.
    yield files.HEADER
    after = 0
    while True:
        with snapshot():
            events = stored.page(project, after)
            head = Head.objects.get(project=project)
        yield "".join(files.line_of(event.link) for event in events)
        if not events or (after := events[-1].seq) == head.seq:
            break
    yield sign(project, head, root).line()


def sign(project: Project, head: Head | Position, root: keys.Signer) -> Checkpoint:
    at = timestamp(clock.now())
    unsigned = Checkpoint(project.slug, str(project.ledger), root.public, head.seq, head.hash, at)
    return unsigned._replace(signature=root.sign(unsigned.signed))
