"""Checks a chain one event at a time: links, signatures, key validity and commitments."""

from memory.errors import Tampered
from memory.ledger.envelope import (
    NO_HASH,
    VERSION,
    Envelope,
    Link,
    digest,
    is_committed,
    is_signed,
)

# The root key signs these, and nothing else. They bring in the actors that sign the rest.
ROOT_EVENTS = frozenset({"project.created", "actor.added", "key.added", "key.revoked"})


class Broken(Tampered):
    def __init__(self, seq: int, why: str) -> None:
        super().__init__(f"Event {seq} {why}.")
        self.seq = seq


def open_link(link: Link, seq: int) -> Envelope:
    """The envelope, if its own key signed it and its text is the one committed to."""
    try:
        envelope = Envelope.parse(link.envelope)
    except ValueError:
        raise Broken(seq, "is not a well-formed envelope") from None
    if envelope.v != VERSION:
        raise Broken(seq, f"has version {envelope.v}, which this release cannot read")
    if not is_signed(envelope.key, link.envelope, link.signature):
        raise Broken(seq, "does not match its signature")
    if envelope.seq != seq:
        raise Broken(seq, f"is missing or out of place: event {envelope.seq} stands there")
    if link.text is not None and not is_committed(envelope.commitment, link.salt, link.text):
        raise Broken(seq, "has a text that is not the one it committed to")
    return envelope


class Chain:
    def __init__(self) -> None:
        self.seq = 0
        self.hash = NO_HASH
        self.ledger = ""
        self.root = ""
        self._signers: dict[str, int] = {}
        self._textless: set[int] = set()

    def add(self, link: Link) -> Envelope:
        seq = self.seq + 1
        envelope = open_link(link, seq)
        if seq == 1:
            self.ledger, self.root = envelope.ledger, envelope.data.get("root", "")
        if (seq == 1) != (envelope.type == "project.created"):
            raise Broken(seq, "is out of place: a ledger begins with its project, once")
        if envelope.ledger != self.ledger:
            raise Broken(seq, "belongs to another ledger")
        if envelope.prev != self.hash:
            raise Broken(seq, "does not follow the event before it")
        if not self._may_sign(envelope):
            raise Broken(seq, "is signed with a key that was not valid for it")
        try:
            self._follow(envelope, link)
        except (KeyError, TypeError):
            raise Broken(seq, "lacks the data that its type needs") from None
        self.seq, self.hash = seq, digest(link.envelope)
        return envelope

    def finish(self) -> None:
        if self.seq == 0:
            raise Broken(1, "is missing: the ledger is empty")
        if self._textless:
            raise Broken(min(self._textless), "has lost its text, and no erasure accounts for that")

    def _may_sign(self, envelope: Envelope) -> bool:
        if envelope.type in ROOT_EVENTS:
            return envelope.key == self.root
        return self._signers.get(envelope.key) == envelope.actor

    def _follow(self, envelope: Envelope, link: Link) -> None:
        if envelope.commitment and link.text is None:
            self._textless.add(envelope.seq)
        if envelope.type == "key.added":
            self._signers[envelope.data["public"]] = envelope.data["actor"]
        elif envelope.type == "key.revoked":
            del self._signers[envelope.data["public"]]
        elif envelope.type.endswith(".erased"):
            self._textless.difference_update(envelope.data["events"])
