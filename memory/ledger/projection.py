"""What an event is made of, and the changes to the serving tables that it stands for.

Acts write these changes; reads and `verify` replay them and compare. An event changes its
subject's row and no other. The types of event are in `events`.
"""

import datetime
import functools
import json
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple, dataclass_transform, get_type_hints

from django.db.models import Model

from memory.chain.checker import Broken
from memory.chain.envelope import Envelope, Link, digest
from memory.models import Project
from memory.models.numbered import row_id

Columns = dict[str, Any]
# Marks a member as free text, which is kept out of the envelope so that erasure can reach it.
TEXT = "text"


class Erasing(Enum):
    """What it means to erase an event's text."""

    REMARK = auto()
    ROW = auto()
    # Names and settings, without which the rest could not be read.
    NEVER = auto()


class RowChange(NamedTuple):
    model: type[Model]
    pk: int
    columns: Columns
    creates: bool = False
    # Saved through the ORM, so that django-simple-history sees it.
    tracked: bool = False


@dataclass_transform(kw_only_default=True)
class Payload:
    """A subclass that names a type is registered as that type of event."""

    TYPES: ClassVar[dict[str, type["Payload"]]] = {}
    TYPE: ClassVar[str]
    ERASING: ClassVar[Erasing] = Erasing.REMARK
    # For each annotated member: TEXT, or the noun of the rows that it numbers.
    HOLDS: ClassVar[dict[str, str]]
    # Each `{field}` is `who` acted, `it` (the subject), or a member that is not text.
    WORDING: ClassVar[str]
    # What the sentence goes on to say for each of these members that is set.
    CLAUSES: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls, type: str = "") -> None:
        dataclass(cls, kw_only=True)
        hints = get_type_hints(cls, include_extras=True).items()
        cls.HOLDS = {name: h.__metadata__[0] for name, h in hints if hasattr(h, "__metadata__")}
        if type:
            cls.TYPE, cls.TYPES[type] = type, cls

    def parts(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its data and its text. Null, false and empty members are left out of both."""
        data: dict[str, Any] = {}
        text: dict[str, Any] = {}
        for name, value in vars(self).items():
            if value:
                (text if self.HOLDS.get(name) == TEXT else data)[name] = value
        return data, text

    def changes(self, event: "SignedEvent") -> list[RowChange]:
        return []

    def wording(self) -> str:
        return self.WORDING

    def sentence(self) -> str:
        clauses = (clause for name, clause in self.CLAUSES.items() if getattr(self, name))
        return "".join([self.wording(), *clauses, "."])


class SignedEvent:
    """An event with its text, in the terms of one project's tables."""

    def __init__(self, project_id: int, envelope: Envelope, link: Link, payload: Payload) -> None:
        self.project_id = project_id
        self.envelope = envelope
        self.link = link
        self.payload = payload
        self.erased = envelope.commitment is not None and link.text is None
        self.actor_id = row_id(project_id, envelope.actor)
        self.at = moment_of(envelope.effective)

    @classmethod
    def stored(cls, project_id: int, envelope: Envelope, link: Link) -> "SignedEvent":
        try:
            payload = Payload.TYPES[envelope.type](**envelope.data, **json.loads(link.text or "{}"))
            return cls(project_id, envelope, link, payload)
        except (KeyError, TypeError, ValueError):
            raise Broken(envelope.seq, "is not of a kind that this release knows") from None

    def changes(self) -> list[RowChange]:
        return self.payload.changes(self)

    def id(self, number: int | None) -> int | None:
        return row_id(self.project_id, number) if number else None

    def create(self, model: type[Model], **columns: Any) -> list[RowChange]:
        number = self.envelope.number
        pk = row_id(self.project_id, number)
        identity = {"id": pk, "project_id": self.project_id, "number": number}
        return [RowChange(model, pk, {**defaults(model), **identity, **columns}, creates=True)]

    def update(self, model: type[Model], **columns: Any) -> list[RowChange]:
        return [RowChange(model, row_id(self.project_id, self.envelope.number), columns)]

    def track(self, model: type[Model], **columns: Any) -> list[RowChange]:
        pk = self.project_id if model is Project else row_id(self.project_id, self.envelope.number)
        return [RowChange(model, pk, columns, tracked=True)]

    def columns(self) -> Columns:
        """The event's own row."""
        return {
            "id": row_id(self.project_id, self.envelope.seq),
            "project_id": self.project_id,
            "number": self.envelope.seq,
            "envelope": self.link.envelope,
            "signature": self.link.signature,
            "hash": digest(self.link.envelope),
            "type": self.envelope.type,
            "subject": self.envelope.subject,
            "actor_id": self.actor_id,
            "door": self.envelope.door,
            "recorded_at": moment_of(self.envelope.recorded),
        }

    def text_columns(self) -> Columns:
        """The row of its text."""
        event_id = row_id(self.project_id, self.envelope.seq)
        return {"event_id": event_id, "salt": self.link.salt, "body": self.link.text}


def moment_of(timestamp: str | None) -> datetime.datetime | None:
    return datetime.datetime.fromisoformat(timestamp) if timestamp else None


@functools.cache
def defaults(model: type[Model]) -> Columns:
    return {field.attname: field.get_default() for field in model._meta.fields}
