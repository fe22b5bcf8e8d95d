"""What each event means for the serving tables.

Acts write these changes; the read path and `verify` replay them and compare. An event changes
its subject's row and no other. Stored events never change, so a function here must go on reading
every shape that a release has written.
"""

import datetime
import functools
import json
import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

from django.db.models import Model

from memory.chain.envelope import Envelope, Link, digest
from memory.models import (
    Actor,
    Assistant,
    Batch,
    Check,
    Conflict,
    Entry,
    Episode,
    Key,
    Membership,
    Project,
    Proposal,
    Token,
)
from memory.models.numbered import row_id
from memory.text.sameness import SOURCE_CHANGES, key_of, same

Columns = dict[str, Any]


class RowChange(NamedTuple):
    model: type[Model]
    pk: int
    columns: Columns
    creates: bool = False
    # Saved through the ORM, so that django-simple-history sees it.
    tracked: bool = False


class Happening:
    """An event with its text, in the terms of one project's tables."""

    def __init__(self, project_id: int, envelope: Envelope, link: Link) -> None:
        self.project_id = project_id
        self.envelope = envelope
        self.link = link
        self.data = envelope.data
        self.text: dict[str, Any] = json.loads(link.text) if link.text else {}
        self.erased = envelope.commitment is not None and link.text is None
        self.actor_id = row_id(project_id, envelope.actor)
        self.at = (
            datetime.datetime.fromisoformat(envelope.effective) if envelope.effective else None
        )

    def changes(self) -> list[RowChange]:
        return _MEANINGS[self.envelope.type](self)

    def claims(self) -> list[RowChange]:
        """All that the event says of the tables, including rows that its act writes itself."""
        return _token(self) if self.envelope.type.startswith("token.") else self.changes()

    def id_of(self, name: str) -> int | None:
        number = self.data.get(name)
        return row_id(self.project_id, number) if number else None

    def flags(self, *names: str) -> Columns:
        return {name: self.data.get(name, False) for name in names}

    def words(self, *names: str) -> Columns:
        return {name: self.text.get(name, "") for name in names}

    def create(self, model: type[Model], **columns: Any) -> list[RowChange]:
        number = self.envelope.number
        pk = row_id(self.project_id, number)
        identity = {"id": pk, "project_id": self.project_id, "number": number}
        return [RowChange(model, pk, defaults(model) | identity | columns, creates=True)]

    def update(self, model: type[Model], **columns: Any) -> list[RowChange]:
        return [RowChange(model, row_id(self.project_id, self.envelope.number), columns)]

    def track(self, model: type[Model], **columns: Any) -> list[RowChange]:
        pk = self.project_id if model is Project else row_id(self.project_id, self.envelope.number)
        return [RowChange(model, pk, columns, tracked=True)]


@functools.cache
def defaults(model: type[Model]) -> Columns:
    return {field.attname: field.get_default() for field in model._meta.fields}


Meaning = Callable[[Happening], list[RowChange]]
_MEANINGS: dict[str, Meaning] = {}


def event_types() -> list[str]:
    return sorted(_MEANINGS)


def means(*types: str) -> Callable[[Meaning], Meaning]:
    def register(meaning: Meaning) -> Meaning:
        _MEANINGS.update(dict.fromkeys(types, meaning))
        return meaning

    return register


@means("project.changed")
def _settings(e: Happening) -> list[RowChange]:
    return e.track(
        Project,
        ledger=uuid.UUID(e.envelope.ledger),
        policy=e.data["policy"],
        **e.flags("require_totp"),
        **e.words("slug", "name", "time_zone"),
    )


@means("project.created")
def _project(e: Happening) -> list[RowChange]:
    return _settings(e) + e.create(Key, public=e.data["root"], added_at=e.at)


@means("actor.added")
def _actor(e: Happening) -> list[RowChange]:
    return e.create(Actor, type=e.data["type"], person_id=e.data.get("person"), **e.words("name"))


@means("key.added")
def _key(e: Happening) -> list[RowChange]:
    return e.create(Key, public=e.data["public"], actor_id=e.id_of("actor"), added_at=e.at)


@means("key.revoked")
def _revoked_key(e: Happening) -> list[RowChange]:
    return e.update(Key, revoked_at=e.at)


@means("member.set")
def _member(e: Happening) -> list[RowChange]:
    return e.track(
        Membership,
        project_id=e.project_id,
        person_id=e.data["person"],
        role=e.data["role"],
        is_active=e.data.get("active", False),
    )


@means("assistant.set")
def _assistant(e: Happening) -> list[RowChange]:
    return e.track(
        Assistant,
        project_id=e.project_id,
        owner_id=e.id_of("owner"),
        may_end_granted_by_id=e.id_of("may_end_granted_by"),
        is_active=e.data.get("active", False),
    )


@means("token.issued", "token.revoked", "ledger.repaired")
@means("entry.erased", "proposal.erased", "check.erased", "episode.erased")
def _nothing(e: Happening) -> list[RowChange]:
    return []


def _token(e: Happening) -> list[RowChange]:
    """A token's hint and last use are no part of the ledger."""
    if e.envelope.type == "token.revoked":
        return e.update(Token, revoked_at=e.at)
    expires = e.data.get("expires")
    [change] = e.create(
        Token,
        assistant_id=e.id_of("assistant"),
        digest=e.data["digest"],
        created_at=e.at,
        expires_at=datetime.datetime.fromisoformat(expires) if expires else None,
    )
    del change.columns["hint"], change.columns["last_used_at"]
    return [change]


@means("batch.imported")
def _batch(e: Happening) -> list[RowChange]:
    return e.create(
        Batch,
        format=e.data["format"],
        author_id=e.actor_id,
        imported_at=e.at,
        **e.flags("adopted"),
        **e.words("name"),
    )


@means("episode.recorded")
def _episode(e: Happening) -> list[RowChange]:
    return e.create(
        Episode, author_id=e.actor_id, recorded_at=e.at, erased=e.erased, **e.words("title", "text")
    )


def _stated(e: Happening) -> Columns:
    return {
        **e.words("statement", "subject", "context", "ends_value", "claimed_author"),
        **e.flags("pinned", "own_decision"),
        **{name: e.text.get(name, []) for name in ("tags", "sources")},
        **{name: e.data.get(name, []) for name in ("premises", "episodes", "replaces")},
        **{name: e.data.get(name, "") for name in ("fingerprint", "entry_kind", "ends_kind")},
        "author_id": e.id_of("author") or e.actor_id,
        "batch_id": e.id_of("batch"),
        "door": e.envelope.door,
        "erased": e.erased,
    }


@means("entry.admitted")
def _entry(e: Happening) -> list[RowChange]:
    stated = _stated(e)
    ends = stated["ends_value"]
    dated = stated["ends_kind"] == "date"
    return e.create(
        Entry,
        **stated,
        **e.flags("self_accepted", "adopted"),
        since=e.at,
        admitted_seq=e.envelope.seq,
        proposal_id=e.id_of("proposal"),
        accepted_by_id=e.actor_id if "proposal" in e.data else None,
        revives=e.data.get("revives"),
        subject_key=key_of(stated["subject"]),
        ends_on=datetime.date.fromisoformat(ends) if dated and ends else None,
        # Only a condition that can be declared is ever looked up.
        ends_key="" if dated or same(ends, SOURCE_CHANGES) else key_of(ends),
    )


@means("entry.retired")
def _retired(e: Happening) -> list[RowChange]:
    return e.update(
        Entry,
        state=e.data["state"],
        retired_at=e.at,
        retired_reason=e.text.get("reason", ""),
        retired_door=e.envelope.door,
        retired_proposal_id=e.id_of("proposal"),
        retired_self_accepted=e.data.get("self_accepted", False),
        retired_on_adoption=e.data.get("adopted", False),
        proposed_by_id=e.id_of("proposed_by"),
        decided_by_id=e.actor_id,
        granted_by_id=e.id_of("granted_by"),
        replaced_by=e.data.get("replaced_by", []),
        restated=e.data.get("restated", False),
        stopped_seq=e.envelope.seq,
        suspended_by=None,
        suspended_at=None,
    )


@means("entry.suspended")
def _suspended(e: Happening) -> list[RowChange]:
    return e.update(
        Entry, suspended_by=e.data["cause"], suspended_at=e.at, stopped_seq=e.envelope.seq
    )


@means("entry.released")
def _released(e: Happening) -> list[RowChange]:
    return e.update(Entry, suspended_by=None, suspended_at=None, stopped_seq=None)


@means("entry.linked")
def _linked(e: Happening) -> list[RowChange]:
    return e.update(Entry, **{n: e.data[n] for n in ("premises", "replaces") if n in e.data})


@means("entry.confirmed")
def _confirmed(e: Happening) -> list[RowChange]:
    return e.update(Entry, premises=e.data.get("premises", []), **e.flags("own_decision"))


@means("entry.curated")
def _curated(e: Happening) -> list[RowChange]:
    return e.track(Entry, tags=e.text.get("tags", []), **e.flags("pinned"))


@means("check.recorded")
def _check(e: Happening) -> list[RowChange]:
    return e.create(
        Check,
        entry_id=e.id_of("entry"),
        outcome=e.data["outcome"],
        is_open=e.data["outcome"] != "matches",
        author_id=e.actor_id,
        door=e.envelope.door,
        batch_id=e.id_of("batch"),
        recorded_at=e.at,
        erased=e.erased,
        **e.words("source", "says"),
    )


def _closed(e: Happening) -> Columns:
    return {"is_open": False, "closed_at": e.at, "closed_by_id": e.actor_id, **e.words("note")}


@means("check.closed")
def _closed_check(e: Happening) -> list[RowChange]:
    return e.update(Check, closure=e.data["closure"], **_closed(e))


@means("proposal.filed")
def _proposal(e: Happening) -> list[RowChange]:
    return e.create(
        Proposal,
        **_stated(e),
        **e.words("contradicted", "reason"),
        **e.flags("undecided"),
        kind=e.data["kind"],
        answers_id=e.id_of("check"),
        revises=e.data.get("revises"),
        filed_at=e.at,
        filed_hash=digest(e.link.envelope),
    )


@means("proposal.accepted", "proposal.refused", "proposal.withdrawn", "proposal.outdated")
def _decided(e: Happening) -> list[RowChange]:
    return e.update(
        Proposal,
        status=e.envelope.type.removeprefix("proposal."),
        decided_at=e.at,
        decided_by_id=e.actor_id,
        entry_id=e.id_of("entry"),
        outdated_by=e.data.get("cause"),
        **e.flags("self_accepted"),
        **e.words("note"),
    )


@means("conflict.opened")
def _conflict(e: Happening) -> list[RowChange]:
    return e.create(
        Conflict,
        entries=e.data["entries"],
        author_id=e.actor_id,
        opened_at=e.at,
        **e.flags("by_subject"),
        **e.words("reason"),
    )


@means("conflict.changed")
def _changed_conflict(e: Happening) -> list[RowChange]:
    return e.update(Conflict, entries=e.data["entries"])


@means("conflict.closed")
def _closed_conflict(e: Happening) -> list[RowChange]:
    return e.update(Conflict, **e.flags("all_stand"), **_closed(e))


def event_columns(e: Happening) -> Columns:
    """The event's own row."""
    return {
        "id": row_id(e.project_id, e.envelope.seq),
        "project_id": e.project_id,
        "number": e.envelope.seq,
        "envelope": e.link.envelope,
        "signature": e.link.signature,
        "hash": digest(e.link.envelope),
        "type": e.envelope.type,
        "subject": e.envelope.subject,
        "actor_id": e.actor_id,
        "door": e.envelope.door,
        "recorded_at": datetime.datetime.fromisoformat(e.envelope.recorded),
    }
