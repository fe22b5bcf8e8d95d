"""What an entry says and rests on: as its author gave it, and as it will be stored."""

import datetime
import functools
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, TypeVar

from memory.errors import Invalid
from memory.limits import LIMITS
from memory.models import EndsKind, Kind
from memory.models.entries import Stated
from memory.text.cleaning import clean, clean_line

TAG_LENGTH = 100
T = TypeVar("T")
_KINDS = Kind.values


class Source(NamedTuple):
    locator: str
    excerpt: str = ""


class Place(NamedTuple):
    """Where in a repository an entry is to be written. `memory.gate.placing` finds the source."""

    file: str
    heading: str = ""
    source: str = ""


class Ending(NamedTuple):
    kind: str
    value: str

    @property
    def date(self) -> datetime.date | None:
        return datetime.date.fromisoformat(self.value) if self.kind == EndsKind.DATE else None


class Edit(NamedTuple):
    """What a lead changes in a proposal on accepting it."""

    # Other words than the proposed ones. None leaves them as they are.
    statement: str | None = None
    # Add an unrelated line, and keep the entry whose place it took in its file.
    keeps_old: bool = False


NO_EDIT = Edit()


@dataclass(frozen=True, slots=True)
class Draft:
    """What an author wrote. `None` is "not given": a replacement then inherits it."""

    statement: str
    ends: Ending | None = None
    sources: Sequence[Source] | None = None
    premises: Sequence[int] | None = None
    episodes: Sequence[int] | None = None
    own_decision: bool = False
    kind: str | None = None
    subject: str | None = None
    context: str | None = None
    tags: Sequence[str] | None = None
    place: Place | None = None


@dataclass(frozen=True, slots=True)
class Content:
    """A draft made whole. `cleaned` applies the rules that need no database."""

    statement: str
    ends: Ending
    sources: tuple[Source, ...] = ()
    premises: tuple[int, ...] = ()
    episodes: tuple[int, ...] = ()
    own_decision: bool = False
    kind: str = Kind.FACT
    subject: str = ""
    context: str = ""
    tags: tuple[str, ...] = ()
    pinned: bool = False
    claimed_author: str = ""
    place: Place | None = None

    @classmethod
    def of(cls, row: Stated) -> "Content":
        return cls(
            statement=row.statement,
            ends=Ending(row.ends_kind, row.ends_value),
            sources=tuple(Source(**source) for source in row.sources),
            premises=tuple(row.premises),
            episodes=tuple(row.episodes),
            own_decision=row.own_decision,
            kind=row.entry_kind,
            subject=row.subject,
            context=row.context,
            tags=tuple(row.tags),
            pinned=row.pinned,
            claimed_author=row.claimed_author,
            place=Place(**row.place) if row.place else None,
        )

    @classmethod
    def drafted(cls, draft: Draft, inherited: "Content | None" = None) -> "Content":
        given = {field.name: getattr(draft, field.name) for field in fields(draft)}
        given["kind"] = draft.kind or None
        base = replace(inherited or cls("", Ending("", "")), claimed_author="")
        return replace(base, **{k: v for k, v in given.items() if v is not None}).cleaned()

    def cleaned(self) -> "Content":
        if self.kind not in _KINDS:
            raise Invalid(f"The kind must be one of {', '.join(_KINDS)}.", field="entry_kind")
        return replace(
            self,
            statement=clean(self.statement, "statement", required=True),
            ends=clean_ending(self.ends),
            sources=distinct(_clean_source(*source) for source in limited(self.sources, "sources")),
            premises=distinct(limited(self.premises, "derived_from")),
            episodes=distinct(limited(self.episodes, "episodes")),
            subject=clean_line(self.subject, "subject"),
            context=clean_line(self.context, "context"),
            tags=clean_tags(self.tags),
            claimed_author=clean_line(self.claimed_author, "author"),
        )

    @property
    def has_evidence(self) -> bool:
        return bool(self.sources or self.premises or self.episodes or self.own_decision)

    def matches(self, other: "Content") -> bool:
        """Equal, whatever the order of their lists."""
        return self._sorted() == other._sorted()

    def _sorted(self) -> "Content":
        return replace(
            self,
            sources=tuple(sorted(self.sources)),
            premises=tuple(sorted(self.premises)),
            episodes=tuple(sorted(self.episodes)),
            tags=tuple(sorted(self.tags)),
        )

    def members(self) -> dict[str, Any]:
        """As the events that state it name them."""
        return {
            "statement": self.statement,
            "entry_kind": self.kind,
            "ends_kind": self.ends.kind,
            "ends_value": self.ends.value,
            "sources": [source._asdict() for source in self.sources],
            "premises": self.premises,
            "episodes": self.episodes,
            "own_decision": self.own_decision,
            "subject": self.subject,
            "context": self.context,
            "tags": self.tags,
            "pinned": self.pinned,
            "claimed_author": self.claimed_author,
            "place": self.place._asdict() if self.place else None,
        }


# The records of an import mostly share their source and their ending, and so one copy of each.
@functools.lru_cache(maxsize=64)
def _clean_source(locator: str, excerpt: str) -> Source:
    return Source(clean_line(locator, "sources", required=True), clean(excerpt, "excerpt"))


@functools.lru_cache(maxsize=64)
def clean_ending(ends: Ending) -> Ending:
    if ends.kind not in EndsKind.values:
        raise Invalid(
            "Say what ends the entry: a date, a trigger or a piece of work.",
            field="ends",
            code="required",
        )
    ends = Ending(ends.kind, clean_line(ends.value, "ends", required=True))
    try:
        return Ending(ends.kind, ends.date.isoformat()) if ends.date else ends
    except ValueError:
        raise Invalid(
            f"“{ends.value}” is not a date. Write it as YYYY-MM-DD.", field="ends"
        ) from None


def clean_tags(tags: Sequence[str]) -> tuple[str, ...]:
    cleaned = (clean_line(tag, "tags", limit=TAG_LENGTH) for tag in limited(tags, "tags"))
    return distinct(tag for tag in cleaned if tag)


Items = TypeVar("Items", bound=Sized)


def limited(items: Items, field: str) -> Items:
    if len(items) > LIMITS.links:
        raise Invalid(
            f"{field} has {len(items):,} items; the limit is {LIMITS.links:,}.",
            field=field,
            code="too_many",
        )
    return items


def distinct(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))
