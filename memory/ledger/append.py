"""Appending to a chain."""

import datetime
import functools
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import Enum
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, Model

from memory import clock
from memory.chain.checker import ROOT_EVENTS
from memory.chain.envelope import (
    SALT_BYTES,
    VERSION,
    Envelope,
    Link,
    commit,
    digest,
    spell,
    timestamp,
)
from memory.ledger import events, indexing, keys, tables
from memory.ledger.locking import take_head
from memory.ledger.projection import Payload, SignedEvent
from memory.ledger.vetting import Row, Vetting, signed_rows
from memory.models import Actor, Event, Head, Key, Project, Text
from memory.models.numbered import SPAN, Numbered, row_id
from memory.models.reliance import noting
from memory.permissions import Caller
from memory.sealing import unseal
from memory.text.sameness import fingerprint

# A larger batch rewrites fewer postings, and takes more memory.
FLUSH_EVERY = 5_000


class When(Enum):
    NOW = "now"


class Act:
    """One transaction on one project, under its lock.

    `emit` is the only way to change the record: it signs an event, and the serving tables follow.
    Writes are held back and sent in bulk just before the next query, so reads always see them.
    Before any is sent, each row that the act has read, changed or named must match the ledger.
    """

    is_rehearsal = False

    def __init__(self, caller: Caller, head: Head) -> None:
        self.caller = caller
        self.head = head
        self.now = clock.now()
        self.vetting = Vetting(caller.project)
        self._is_first = head.seq == 0
        self._numbers: dict[type[Model], int] = {}
        self._signers: dict[int | None, keys.Signer] = {}
        self._held: list[SignedEvent] = []

    @property
    def project(self) -> Project:
        return self.caller.project

    def next_number(self, model: type[Numbered]) -> int:
        if model not in self._numbers:
            rows = model.objects.of(self.project)
            self._numbers[model] = (rows.aggregate(last=Max("pk"))["last"] or 0) % SPAN
            # If the last row was deleted, its number must not be given out again.
            self.vetting.first_new.add((model, row_id(self.project.pk, self._numbers[model] + 1)))
        self._numbers[model] += 1
        return self._numbers[model]

    def fingerprint(self, statement: str) -> str:
        return fingerprint(self._fingerprint_key, statement)

    def emit(
        self,
        number: int,
        payload: Payload,
        *,
        effective: datetime.datetime | When | None = When.NOW,
    ) -> None:
        """Append an event about row `number`."""
        type, (data, text) = payload.TYPE, payload.parts()
        by_root = type in ROOT_EVENTS
        signer = self._signer(None if by_root else self.caller.actor.number)
        salt, body = (os.urandom(SALT_BYTES).hex(), spell(text)) if text else (None, None)
        moment = self.now if isinstance(effective, When) else effective
        envelope = Envelope(
            v=VERSION,
            ledger=str(self.project.ledger),
            seq=self.head.seq + 1,
            prev=self.head.hash,
            recorded=timestamp(self.now),
            effective=timestamp(moment) if moment else None,
            type=type,
            actor=Actor.SYSTEM_NUMBER if by_root else self.caller.actor.number,
            door=self.caller.door,
            key=signer.public,
            subject=f"{type.partition('.')[0]}:{number}",
            data=data,
            commitment=commit(salt, body) if salt and body else None,
        )
        signed = envelope.spelled()
        link = Link(signed, signer.sign(signed), salt, body)
        self.head.seq, self.head.hash = envelope.seq, digest(signed)
        self.vetting.note_event(number, payload)
        self._held.append(SignedEvent(self.project.pk, envelope, link, payload))
        if len(self._held) >= FLUSH_EVERY:
            self.flush()

    def require_sound(self) -> None:
        """Check now what has been read, so that a refusal does not blame something else."""
        self.flush()
        self.vetting.require_sound()

    def signed(self, model: type[Row], numbers: Iterable[int]) -> dict[int, Row]:
        return signed_rows(self.project, model, numbers)

    def heeding_the_ledger(self) -> AbstractContextManager[None]:
        """For steps that take their rows from `signed`, so that an altered one cannot stop them."""
        return noting(None)

    def sign_with(self, actor: int | None, signer: keys.Signer) -> None:
        """Use a key made during this act. `None` stands for the root."""
        self._signers[actor] = signer

    def renew_key(self, actor: int, *, by: int | None = None) -> keys.Signer:
        """Give a new key to an actor who has none. `by` is the actor who asked for that."""
        signer, number = keys.Signer.generate(), self.next_number(Key)
        self.emit(number, events.KeyAdded(actor=actor, public=signer.public, by=by))
        signer.store(self.project, number)
        self.sign_with(actor, signer)
        return signer

    @contextmanager
    def as_system(self) -> Iterator[None]:
        caller, self.caller = self.caller, Caller.system(self.project, self.caller.door)
        try:
            yield
        finally:
            self.caller = caller

    def flush(self) -> None:
        held, self._held = self._held, []
        if not held:
            return
        changes = [change for event in held for change in event.changes()]
        self.vetting.trust((c.model, c.pk) for c in changes if c.creates or self._is_first)
        self.vetting.require_sound()
        tables.insert(Event, (event.columns() for event in held))
        tables.insert(Text, (event.text_columns() for event in held if event.link.text))
        plain = tables.merged(change for change in changes if not change.tracked)
        tracked = [change for change in changes if change.tracked]
        tables.write(plain)
        with noting(None):
            for change in tracked:
                tables.save_with_history(change, self.caller.person)
            indexing.follow(self.project.pk, plain + tracked)

    def flush_before(self, execute: Callable[..., Any], *query: Any) -> Any:
        self.flush()
        return execute(*query)

    def _signer(self, actor: int | None) -> keys.Signer:
        if actor not in self._signers:
            self._signers[actor] = (
                keys.actor_signer(self.project, actor) or self.renew_key(actor)
                if actor
                else keys.root_signer(self.project)
            )
        return self._signers[actor]

    @functools.cached_property
    def _fingerprint_key(self) -> bytes:
        return unseal(self.head.sealed_fingerprint_key)


class Rehearsal(Act):
    """Gives out numbers and keeps no event, so it needs no lock. It cannot read its own work."""

    is_rehearsal = True

    def emit(self, number: int, payload: Payload, **when: Any) -> None:
        pass


@contextmanager
def locked(caller: Caller, *, waits: bool = True) -> Iterator[Act]:
    """Hold the project's lock and commit all that is emitted, or nothing. Checks no rights."""
    with transaction.atomic():
        head = take_head(caller, waits=waits)
        start = head.seq
        act = Act(caller, head)
        with connection.execute_wrapper(act.flush_before), noting(act.vetting.noted):
            yield act
        act.flush()
        if head.seq != start:
            head.save(update_fields=["seq", "hash"])
