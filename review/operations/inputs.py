"""What assistants send. These check shapes only: the rules, and their limits, are the record's."""

import datetime
import re
import uuid
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, WithJsonSchema

from memory.models.numbered import MAX_NUMBER

MOST_ITEMS = 500

EndsKind = Literal["date", "trigger", "work"]
EntryKind = Literal["decision", "rule", "fact", "reference"]
Outcome = Literal["matches", "differs", "gone"]
ProposalKind = Literal["add", "replace", "retract", "end"]
Retirement = Literal["superseded", "retracted", "expired"]
Status = Literal["pending", "accepted", "refused", "withdrawn", "outdated"]


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _day(value: Any) -> datetime.date:
    if not isinstance(value, str) or not re.fullmatch(r"\d{4}-\d\d-\d\d", value, re.ASCII):
        raise ValueError("Input should be a date, such as 2026-04-28")
    return datetime.date.fromisoformat(value)


def _day_or_time(value: Any) -> datetime.date:
    try:
        if len(value) <= len("2026-04-28"):
            return _day(value)
        # The plus sign of an offset arrives as a space unless the client escapes it.
        moment = datetime.datetime.fromisoformat(re.sub(r" (?=\d\d:?\d\d$)", "+", value.upper()))
        if moment.tzinfo:
            return moment.astimezone(datetime.UTC)
    except (ValueError, OverflowError):
        pass
    raise ValueError("Input should be a date, or a time with an offset: 2026-04-28T14:02:00Z")


Id = Annotated[int, Field(ge=1, le=MAX_NUMBER), BeforeValidator(_not_boolean)]
Day = Annotated[datetime.date, BeforeValidator(_day)]
DayOrTime = Annotated[
    datetime.date,
    PlainValidator(_day_or_time),
    WithJsonSchema({"type": "string", "anyOf": [{"format": "date-time"}, {"format": "date"}]}),
]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    # The other fields that a field's value calls for, where `a|b` is either.
    NEEDS: ClassVar[dict[tuple[str, str], list[str]]] = {}


class Paged(Input):
    limit: int = Field(100, ge=1, le=MOST_ITEMS)
    """How many items at most."""
    cursor: str | None = None
    """`next` from the reply before, with the other fields unchanged."""


class RecallQuery(Paged):
    q: str = ""
    """A question or some words. With no `q` and no `source`, the newest entries."""
    source: list[str] = []
    """Paths, URLs or tickets: finds the entries that cite, name or cover them."""
    limit: int = Field(10, ge=1, le=MOST_ITEMS)
    """How many matches at most, besides pins and the other sides of conflicts."""
    budget: int | None = Field(None, ge=1, le=MAX_NUMBER)
    """How many characters of statements and their contexts at most. None is ever cut."""
    pins: bool = True
    """Put the pinned entries first, 50 to a page."""
    strict: bool = False
    """Also withhold entries that are contradicted, conflicted or whose source is gone."""
    since: int | None = Field(None, ge=0, le=MAX_NUMBER)
    """`head.seq` of an earlier reply: lists what you were served that has since stopped."""
    conflict: int | None = Field(None, ge=1, le=MAX_NUMBER)
    """In place of `q` and `source`: the `id` of a `conflicted` mark, to page through its sides."""


class EntriesQuery(Paged):
    state: Literal["current", "superseded", "retracted", "expired", "all"] = "current"
    """`current` leaves out what recall would withhold."""
    as_of: DayOrTime | None = None
    """A time, or a date meaning its end. Each entry still carries its present state."""


class HistoryQuery(Paged):
    q: str = ""
    """Words of the retired statement, of its successor or of the reason."""
    person: str = ""
    """The name of whoever decided, proposed or wrote it."""
    start: Day | None = Field(None, alias="from")
    """The first day, in the project's time zone."""
    end: Day | None = Field(None, alias="to")
    """The last day."""
    how: Retirement | None = None
    """Only entries that ended in this way."""


class ProposalsQuery(Paged):
    status: Status | None = None
    """Only proposals with this status."""
    mine: bool = False
    """Only this assistant's own proposals."""


class NewSource(Input):
    locator: str
    """A path, URL, ticket or query."""
    excerpt: str | None = None
    """What it says, word for word."""


class NewEnding(Input):
    kind: EndsKind
    value: str
    """A date as YYYY-MM-DD, a trigger ("the delay changes") or a piece of work ("OPS-142")."""


class NewProposal(Input):
    NEEDS = {
        ("kind", "add"): ["statement", "ends", "sources|derived_from|episodes"],
        ("kind", "replace"): ["replaces", "contradicted", "statement", "reason"],
        ("kind", "retract"): ["replaces", "reason"],
        ("kind", "end"): ["replaces", "reason"],
    }

    kind: ProposalKind
    """`add` needs `statement`, `ends` and one of `sources`, `derived_from`, `episodes`.
    `replace` needs `replaces`, `contradicted`, `statement` and `reason`, and inherits the rest.
    `retract` and `end` need `replaces` (one id) and `reason`."""
    statement: str | None = None
    """One self-contained statement, in plain text."""
    replaces: list[Id] = []
    """The entries to replace, retract or end. Replacing several merges them."""
    contradicted: str | None = None
    """What in the old statement is no longer true."""
    reason: str | None = None
    """Why, for the person who decides and for history."""
    sources: list[NewSource] | None = None
    """Where it can be checked."""
    derived_from: list[Id] | None = None
    """Entries that it follows from. It is suspended when one of them retires."""
    episodes: list[Id] | None = None
    """Episodes that it rests on."""
    ends: NewEnding | None = None
    """What will end it."""
    subject: str | None = None
    """The one question that it settles. Two current entries with one subject are in conflict."""
    context: str | None = None
    """Where it applies, such as a folder."""
    entry_kind: EntryKind | None = None
    """An addition is a `fact` unless this says otherwise."""
    tags: list[str] | None = None
    """Words to find it by."""
    file: str | None = None
    """A context file of a connected repository, to which `sync --write` adds the new entry."""
    heading: str | None = None
    """The heading in `file` that it goes under."""
    check: Id | None = None
    """The divergence that it answers, which becomes its evidence."""
    revises: Id | None = None
    """An earlier proposal. If that is yours and pending, it is withdrawn."""


class NewCheck(Input):
    NEEDS = {("outcome", "differs"): ["says"]}

    outcome: Outcome
    """How the source compares with the entry."""
    source: str | None = None
    """What you opened. By default, the entry's first source."""
    says: str | None = None
    """What the source says now. Required with `differs`."""


class NewComment(Input):
    text: str
    """What you have to say, in Markdown."""


class NewDeclaration(Input):
    kind: Literal["trigger", "work"]
    """A date is never declared: it ends an entry by itself."""
    value: str
    """The trigger that fired or the work that is done, as in the entries' `ends`."""
    reason: str
    """How you know."""


class NewConflict(Input):
    entries: list[Id]
    """Two or more current entries that cannot all be right."""
    reason: str
    """What they disagree on."""


class NewEpisode(Input):
    title: str
    """What this is, in a line."""
    text: str
    """A transcript, file or log. It is kept word for word."""


class NewImport(Input):
    name: str | None = None
    """How the source is known again, such as its path in a repository. By default, the file's."""
    format: str | None = None
    """Detected unless given."""
    date_order: str | None = None
    """How to read dates like 03/04/2024, where the file leaves it open: `dmy` or `mdy`."""
    encoding: str | None = None
    """Such as `cp1250`. Detected unless given."""
    status: list[str] = []
    """What a status means, as `Parked=refused`, or `=current` for none. The source remembers it."""
    sheet: str | None = None
    """The sheet of a workbook to read. The source remembers it."""
    column: list[str] = []
    """Which column holds what, as `statement=Title`. The source remembers it."""
    include: list[str] = []
    """Patterns of files to read too. The source remembers them."""
    exclude: list[str] = []
    """Patterns of files to leave out. The source remembers them."""
    afresh: bool = False
    """Forget what was chosen for this source before."""
    force: bool = False
    """Go ahead even if it matches under half of the source's previous import."""
    dry_run: bool = False
    """Report what would happen, and change nothing."""


class NewRelease(Input):
    entries: list[Id] | None = Field(None, max_length=10_000)
    """The entries that you are about to rely on. Required unless there is a `text`."""
    text: str | None = None
    """A draft of up to 100,000 characters, to check for retired claims. It is not stored."""


class NewChoice(Input):
    entry: Id
    """The entry that you acted on."""
    reason: str
    """Why that one."""


# MCP has no paths, so its tools take these ids as fields.


class OneEntry(Input):
    id: Id
    """The entry's id."""


class OneProposal(Input):
    id: Id
    """The proposal's id."""


class CheckOfEntry(NewCheck):
    entry: Id
    """The id of the entry that you checked."""


class ChoiceOnReceipt(NewChoice):
    receipt: uuid.UUID
    """The receipt of the recall that served it."""


def without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """An optional field's schema, for where leaving it out is the way to say null."""
    options = schema.get("anyOf", [])
    if {"type": "null"} not in options:
        return schema
    rest = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    return dict(options[0]) | rest
