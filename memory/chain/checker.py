"""Checks a chain one event at a time: links, signatures, key validity and commitments."""

from collections.abc import Callable

from memory.chain.checkpoints import Checkpoint
from memory.chain.envelope import NO_HASH, VERSION, Envelope, Link, digest, is_committed, is_signed
from memory.errors import Tampered

# The root key signs these, and nothing else. They bring in the actors that sign the rest.
ROOT_EVENTS = frozenset({"project.created", "actor.added", "key.added", "key.revoked"})
# Their texts are names and settings, without which the rest could not be read.
NEVER_ERASED = frozenset({"project.created", "project.changed", "actor.added", "batch.imported"})
SYSTEM_ACTOR = 1


class Broken(Tampered):
    def __init__(self, seq: int, why: str) -> None:
        super().__init__(f"Event {seq} {why}.")
        self.seq = seq


class Departed(Broken):
    """The chain is sound in itself, but is not the one that the checkpoint was made of."""


def open_link(
    link: Link, seq: int, is_good: Callable[[str, str, str], bool] = is_signed
) -> Envelope:
    """The envelope, if its own key signed it and its text is the one committed to."""
    try:
        envelope = Envelope.parse(link.envelope)
    except ValueError:
        raise Broken(seq, "is not a well-formed envelope") from None
    if envelope.v != VERSION:
        raise Broken(seq, f"has version {envelope.v}, which this release cannot read")
    if not is_good(envelope.key, link.envelope, link.signature):
        raise Broken(seq, "does not match its signature")
    if envelope.seq != seq:
        raise Broken(seq, f"is missing or out of place: event {envelope.seq} stands there")
    if link.text is None:
        if link.salt is not None:
            raise Broken(seq, "has a salt without a text")
    elif not is_committed(envelope.commitment, link.salt, link.text):
        raise Broken(seq, "has a text that is not the one it committed to")
    return envelope


class Chain:
    def __init__(self, checkpoint: Checkpoint | None = None) -> None:
        self.seq = 0
        self.hash = NO_HASH
        self.ledger = ""
        self.root = ""
        # Events that an erasure names, and that came with their text all the same.
        self.lingering: list[int] = []
        self._checkpoint = checkpoint
        self._signers: dict[str, int] = {}
        self._textless: set[int] = set()

    def add(self, link: Link) -> Envelope:
        seq = self.seq + 1
        envelope = open_link(link, seq)
        if envelope.spelled() != link.envelope:
            raise Broken(seq, "is not in canonical form")
        if seq == 1:
            self.ledger, self.root = envelope.ledger, envelope.data.get("root", "")
        if (seq == 1) != (envelope.type == "project.created"):
            raise Broken(seq, "is out of place: a ledger begins with its project, once")
        if envelope.ledger != self.ledger:
            raise Broken(seq, "belongs to another ledger")
        if envelope.prev != self.hash:
            raise Broken(seq, f"does not follow event {self.seq}: one of the two was replaced")
        if not self._may_sign(envelope):
            raise Broken(seq, "is signed with a key that was not valid for it")
        try:
            self._follow(envelope, link)
        except (KeyError, TypeError):
            raise Broken(seq, "lacks the data that its type needs") from None
        self.seq, self.hash = seq, digest(link.envelope)
        if self._checkpoint:
            self._compare(self._checkpoint)
        return envelope

    def finish(self) -> None:
        if self.seq == 0:
            raise Broken(1, "is missing: the ledger is empty")
        if self._checkpoint and self._checkpoint.seq > self.seq:
            raise Departed(
                self.seq + 1,
                f"is missing: the checkpoint reaches event {self._checkpoint.seq}. "
                "The ledger was cut short, or is an older copy",
            )
        if self._textless:
            raise Broken(min(self._textless), "has lost its text, and no erasure accounts for that")

    def _compare(self, checkpoint: Checkpoint) -> None:
        if self.seq == 1:
            checkpoint.require_ledger(self.ledger, self.root)
        if self.seq == checkpoint.seq and self.hash != checkpoint.hash:
            raise Departed(
                self.seq,
                "is not the one in the checkpoint. The ledger was rewritten at or before it, "
                "or went on from an older copy",
            )

    def _may_sign(self, envelope: Envelope) -> bool:
        if envelope.type in ROOT_EVENTS:
            return envelope.key == self.root and envelope.actor == SYSTEM_ACTOR
        return self._signers.get(envelope.key) == envelope.actor

    def _follow(self, envelope: Envelope, link: Link) -> None:
        if envelope.commitment and link.text is None:
            if envelope.type in NEVER_ERASED:
                raise Broken(envelope.seq, "has lost its text, which is never erased")
            self._textless.add(envelope.seq)
        if envelope.type == "key.added":
            self._signers[envelope.data["public"]] = envelope.data["actor"]
        elif envelope.type == "key.revoked":
            del self._signers[envelope.data["public"]]
        elif envelope.type.endswith(".erased"):
            self.lingering += (n for n in envelope.data["events"] if n not in self._textless)
            self._textless.difference_update(envelope.data["events"])
