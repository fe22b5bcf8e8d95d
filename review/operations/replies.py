"""What assistants get back."""

import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from review.operations.inputs import EndsKind, EntryKind, Outcome, ProposalKind, Retirement, Status

State = Literal["current", "superseded", "retracted", "expired"]


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, from_attributes=True)


class Head(Reply):
    """The end of the project's ledger at the moment of a read."""

    seq: int
    hash: str


class Actor(Reply):
    name: str
    type: Literal["person", "assistant", "system"]

    @model_validator(mode="before")
    @classmethod
    def _as_signed(cls, actor: Any) -> Any:
        return getattr(actor, "signed", actor)


class Source(Reply):
    locator: str
    excerpt: str | None


class Ending(Reply):
    kind: EndsKind
    value: str


class Mark(Reply):
    kind: Literal["contradicted", "source_gone", "change_pending", "conflicted", "suspended"]
    detail: str
    id: int
    """The check, proposal or conflict behind it. For `suspended`, the entry that was retired."""
    of_kind: int
    """How many marks of this kind the entry has. Only the latest five are listed, or what fits."""
    sides: int | None
    """For `conflicted`: how many entries the conflict has. Recall lists them, given `conflict`."""


class Commit(Reply):
    """As git claims it."""

    id: str
    author: str
    at: datetime.datetime
    message: str
    url: str | None
    """The pull request, or else the commit, where the repository is on the web."""


class Retired(Reply):
    at: datetime.datetime | None
    """Null where an imported source gave no date."""
    reason: str
    proposed_by: Actor | None
    decided_by: Actor | None
    commit: Commit | None
    """The commit that took it out of its file."""
    granted_by: Actor | None
    """The lead on whose grant it ended without a review here."""


class Entry(Reply):
    id: int
    state: State
    """Always the present state. Do not rely on a current entry that is marked `suspended`."""
    statement: str | None
    """Null once erased."""
    kind: EntryKind
    subject: str | None
    context: str | None
    """Where it applies."""
    tags: list[str]
    pinned: bool
    author: Actor
    accepted_by: Actor | None
    commit: Commit | None
    """The commit that wrote it."""
    granted_by: Actor | None
    """The lead on whose grant it entered as reviewed in git."""
    since: datetime.datetime
    ends: Ending
    sources: list[Source]
    derived_from: list[int]
    episodes: list[int]
    replaces: list[int]
    replaced_by: list[int]
    revives: int | None
    """The retired entry whose words this one brings back."""
    marks: list[Mark]
    retired: Retired | None
    """Null while current."""
    citation: str
    """A sentence or two to quote."""


class Entries(Reply):
    items: list[Entry]
    next: str | None


class Substitution(Reply):
    """A retired entry matched. Its text is not served."""

    retired: int
    how: Retirement
    served: list[int]
    """The current entries that answer in its place, if any do."""
    reason: str


class Withheld(Reply):
    id: int
    why: str
    """A retired state, the kind of a mark, `integrity` or `unknown`."""


class Change(Reply):
    id: int
    how: Literal["superseded", "retracted", "expired", "suspended"]
    replaced_by: list[int]


class Comment(Reply):
    """What someone wrote in a thread. It is not a statement of the record."""

    id: int
    proposal: int | None
    """The proposal that it was written on, which may be an earlier version."""
    check: int | None
    """Or else the divergence."""
    author: Actor
    at: datetime.datetime
    text: str | None
    """Null once erased."""
    asks: Actor | None
    """Whom it asks for changes, if it is a question."""
    open: bool
    """Whether it is a question that has not been answered."""


class PostedComment(Comment):
    is_new: bool
    """False when the thread already ended with it."""
    answered: bool
    """Whether it answered a question, which sends the item back to its reviewer."""


class Thread(Reply):
    comments: list[Comment]


class Recall(Reply):
    head: Head
    receipt: str
    entries: list[Entry]
    """Current, unsuspended entries only: pins first, then by relevance."""
    substitutions: list[Substitution]
    withheld: list[Withheld]
    changes: list[Change]
    """With `since`: entries that you were served, and that have since stopped."""
    restored: bool = False
    """`since` is beyond the head, so the record was restored. Discard what you read before."""
    omitted: int
    """How many matches were left out."""
    next: str | None
    """Pass it as `cursor` to get them."""
    needs_budget: int | None
    """Set when a match was passed over for being too large: the budget that would hold it."""
    approximate: list[str]
    """Words of `q` that the record never uses. Entries with similar words were matched instead."""
    questions: list[Comment]
    """What reviewers ask about your own proposals and divergences. Comment, or revise."""


class Caution(Reply):
    kind: str
    """Such as `revival`, `repeat`, `loss`, `similar`, `refused_before`, `blocked` or `ignored`."""
    detail: str


class Proposal(Reply):
    id: int
    kind: ProposalKind
    status: Status
    statement: str | None
    """What was proposed. This is not the record: only a current entry is."""
    replaces: list[int]
    reason: str
    author: Actor
    filed_at: datetime.datetime
    entry: int | None
    """The entry that it created."""
    entry_state: State | None
    """That entry's present state."""
    edited: bool
    """The lead changed the words on accepting it, so that entry does not say `statement`."""
    decided_by: Actor | None
    note: str
    """What the person who decided it wrote. For a refusal, the reason."""
    warnings: list[Caution]
    """While it is pending. A list of proposals leaves out `similar`."""
    url: str
    """The page on which a person decides it."""
    comments: list[Comment]
    """Its thread, oldest first, with those of its earlier versions and of its divergence."""


class FiledProposal(Proposal):
    is_new: bool
    """False when the same proposal was already pending."""


class Proposals(Reply):
    items: list[Proposal]
    next: str | None


class Check(Reply):
    id: int
    entry: int
    outcome: Outcome
    source: str
    says: str | None
    open: bool
    """Whether it is a divergence that marks the entry."""
    dismissed: str | None
    """If a lead has dismissed this same report before, their reason."""
    is_new: bool
    """False when the same divergence had been reported before."""


class Declaration(Reply):
    expired: list[int]
    proposals: list[int]


class Conflict(Reply):
    id: int
    entries: list[int]
    reason: str


class Episode(Reply):
    id: int
    title: str
    author: Actor
    recorded_at: datetime.datetime


class WholeEpisode(Episode):
    text: str | None
    """Raw evidence, which may be out of date. Null once erased."""


class EpisodePart(WholeEpisode):
    length: int
    """Of the whole text, in characters."""
    next: int | None
    """Pass it as `start` to read on."""


class ImportedRecord(Reply):
    ref: str
    """A path in the zip, a table's id or row number, or a context file's line number."""
    outcome: str
    """`pending`, `unchanged`, `out_of_date` or `skipped`, for the most part."""
    entry: int | None
    proposal: int | None
    replaced_by: list[str]
    note: str


class ImportReport(Reply):
    records: list[ImportedRecord]
    encodings: dict[str, str]
    """The encoding that each file was read in, where it is not UTF-8."""
    notice: str
    """What a person should know about the import as a whole. Mostly empty."""
    unknown_statuses: dict[str, int]
    """How many records wait because of each status word. The empty word is a missing status."""
    choices: list[str]
    """All that the source remembers, as `status=parked=refused`."""
    resembles: str | None
    """The known source that this new one is mostly a copy of."""
    withdrawn: list[int]
    """Proposals of an earlier import that were still waiting, and that this copy takes back."""


class Repeat(Reply):
    """A sentence of a draft that repeats a retired claim."""

    sentence: str
    retired: int
    now: list[int]
    """The entries that are served in the retired one's place."""
    sure: bool
    """If not, it only may repeat the claim: read both, and judge."""


class Release(Reply):
    ok: bool
    """False if there is a problem or a sure repeat."""
    head: Head
    receipt: str
    problems: list[Withheld]
    repeats: list[Repeat]


class Choice(Reply):
    receipt: str
    entry: int
    reason: str


class Problem(Reply):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    """Stable, for programs."""
    detail: str
    errors: dict[str, list[str]]
    """Messages by field."""
    entry: int | None = None
    """With `already_current`: the entry that says this."""
