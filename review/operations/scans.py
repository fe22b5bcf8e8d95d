"""What `corrigenda scan` asks for and sends. Only the API has these."""

import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from memory.actions import record_scan as recording
from memory.drift.claims import Found
from memory.models.content import Source
from memory.permissions import Caller
from memory.reads import claims
from review.operations import cursors, inputs, presenting, replies
from review.operations.inputs import MOST_ITEMS, Id, Input
from review.operations.replies import Reply

CommitId = Annotated[str, Field(pattern="^[0-9a-f]{40}([0-9a-f]{24})?$")]
_FAR_OFF = datetime.datetime(9000, 1, 1, tzinfo=datetime.UTC)
Place = Annotated[int, Field(ge=0, le=1_000_000)]


class EarlierFinding(Reply):
    check: int
    name: str
    now: str | None
    says: str
    commit: str
    open: bool
    """False if a lead has dismissed it."""


class Claim(Reply):
    id: int
    statement: str
    context: str
    entry_kind: inputs.EntryKind
    sources: list[replies.Source]
    since: datetime.datetime
    file: str
    """The file that states it, if one does."""
    source: str
    """The repository that syncs it, if one does."""
    true_at: str | None
    """The commit at which a scan last found it true."""
    findings: list[EarlierFinding]
    inherited: list[str]
    """Commits that made the entries which it replaced untrue."""


class CitingProposal(Reply):
    id: int
    sources: list[replies.Source]


class Claims(Reply):
    items: list[Claim]
    proposals: list[CitingProposal]
    """On the first page: the pending proposals that cite a source."""
    next: str | None


class Cause(Input):
    id: CommitId
    author: str
    at: AwareDatetime = Field(ge=datetime.datetime.fromtimestamp(0, datetime.UTC), lt=_FAR_OFF)
    message: str
    url: str | None = Field(None, pattern=r"^https?://\S+$")


class NewCitation(Input):
    place: Place
    """Which of the entry's sources it stands in for, counted from 0."""
    locator: str = Field(min_length=1)
    excerpt: str


class NewFinding(Input):
    name: str
    """The part of the statement that is no longer true."""
    now: str | None = None
    """What belongs there instead, if that is clear."""
    places: list[Place] = Field([], max_length=MOST_ITEMS)
    """Where `name` starts, each time that it is to be replaced."""
    outcome: Literal["gone", "differs"]
    source: str
    says: str
    said: str = ""
    """The line as it was."""
    commit: Cause
    cites: NewCitation | None = None


class ExaminedProposal(Input):
    id: Id
    is_true: bool = False
    """Something in it could be checked, and all of that held."""
    unfound: list[Place] = Field([], max_length=MOST_ITEMS)
    """The places of the sources that the repository never held."""


class ExaminedEntry(ExaminedProposal):
    findings: list[NewFinding] = Field([], max_length=MOST_ITEMS)
    reverted: list[Id] = Field([], max_length=MOST_ITEMS)
    """The checks of earlier findings whose change has been undone."""


class NewScan(Input):
    commit: CommitId
    """The commit that was scanned."""
    entries: list[ExaminedEntry] = Field([], max_length=MOST_ITEMS)
    proposals: list[ExaminedProposal] = Field([], max_length=claims.MOST_PROPOSALS)


class FiledFinding(Reply):
    entry: int
    name: str
    check: int
    proposal: int | None
    is_new: bool


class Scan(Reply):
    findings: list[FiledFinding]
    """Those that are open. One that a lead has dismissed is left out."""
    withdrawn: list[int]


def list_claims(caller: Caller, query: inputs.Paged) -> Claims:
    page, proposals = claims.claims(caller, cursors.portion("claims", query.cursor, query.limit))
    return Claims(
        items=list(map(_claim, page)),
        proposals=[presenting.reply(CitingProposal, row) for row in proposals],
        next=cursors.following("claims", page),
    )


def record_scan(caller: Caller, new: NewScan) -> Scan:
    entries = [
        recording.Examined(e.id, e.unfound, e.is_true, list(map(_finding, e.findings)), e.reverted)
        for e in new.entries
    ]
    proposals = [recording.Examined(p.id, p.unfound, p.is_true) for p in new.proposals]
    scan = recording.record_scan(caller, new.commit, entries, proposals)
    filed = [FiledFinding(**each._asdict()) for each in scan.filed]
    return Scan(findings=filed, withdrawn=scan.withdrawn)


def _claim(claimed: claims.Claimed) -> Claim:
    findings = [
        presenting.reply(
            EarlierFinding,
            c,
            check=c.number,
            now=c.now or None,
            commit=c.commit["id"],
            open=c.is_open,
        )
        for c in claimed.findings
    ]
    given = claimed._asdict() | {"findings": findings}
    return presenting.reply(Claim, given.pop("entry"), **given)


def _finding(new: NewFinding) -> recording.Reported:
    commit = new.commit.model_dump(mode="json", exclude_none=True)
    found = Found(new.name, new.now or "", new.said, commit)
    cites = (new.cites.place, Source(new.cites.locator, new.cites.excerpt)) if new.cites else None
    return recording.Reported(new.outcome, new.source, new.says, found, new.places, cites)
