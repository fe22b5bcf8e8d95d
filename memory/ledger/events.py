"""The registry of events. A type states its members, its sentence and its meaning for the tables.

Stored events never change. So a member is never renamed or dropped, and a new one has a default.
"""

import datetime
import uuid
from collections.abc import Sequence
from typing import Annotated, Self

from memory import models
from memory.chain.envelope import digest
from memory.ledger.projection import (
    TEXT,
    Columns,
    Erasing,
    Payload,
    RowChange,
    SignedEvent,
    moment_of,
)
from memory.models import EndsKind, Outcome, Role
from memory.text.sameness import SOURCE_CHANGES, key_of, same

Text = Annotated[str, TEXT]
Tags = Annotated[Sequence[str], TEXT]
Actor = Annotated[int | None, "actor"]
Batch = Annotated[int | None, "batch"]
Commit = Annotated[int | None, "commit"]
Entry = Annotated[int | None, "entry"]
Entries = Annotated[Sequence[int], "entry"]
Proposal = Annotated[int | None, "proposal"]
Rows = list[RowChange]

TYPES = Payload.TYPES


class _Settings(Payload):
    ERASING = Erasing.NEVER
    policy: str
    require_totp: bool = False
    slug: Text = ""
    name: Text = ""
    time_zone: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        settings = {name: value for name, value in vars(self).items() if name != "root"}
        return event.track(models.Project, ledger=uuid.UUID(event.envelope.ledger), **settings)


class ProjectCreated(_Settings, type="project.created"):
    WORDING = "The project began, under {policy} review, and named its root key"
    root: str

    def changes(self, event: SignedEvent) -> Rows:
        key = event.create(models.Key, public=self.root, added_at=event.at)
        return super().changes(event) + event.track(models.Project, is_archived=False) + key


class ProjectChanged(_Settings, type="project.changed"):
    WORDING = "{who} changed the settings. Review is {policy}"
    CLAUSES = {"require_totp": ", and leads sign in with two steps"}


class ProjectArchived(Payload, type="project.archived"):
    WORDING = "{who} archived the project"

    def changes(self, event: SignedEvent) -> Rows:
        return event.track(models.Project, is_archived=True)


class ProjectUnarchived(Payload, type="project.unarchived"):
    WORDING = "{who} took the project out of the archive"

    def changes(self, event: SignedEvent) -> Rows:
        return event.track(models.Project, is_archived=False)


class LedgerRepaired(Payload, type="ledger.repaired"):
    WORDING = "{who} restored from the ledger what had been altered: {rows}"
    rows: Annotated[Sequence[str], "subject"]


class ComparisonExplained(Payload, type="ledger.explained"):
    WORDING = "{who} explained why the ledger does not hold a checkpoint of its event {seq}"
    seq: int
    hash: str
    note: Text = ""


class ActorAdded(Payload, type="actor.added"):
    ERASING = Erasing.NEVER
    type: str
    person: int | None = None
    name: Text = ""

    def wording(self) -> str:
        roles = {"person": "as a person", "assistant": "as an assistant"}
        return "{it} entered the ledger, " + roles.get(self.type, "to act for the project itself")

    def changes(self, event: SignedEvent) -> Rows:
        return event.create(models.Actor, type=self.type, person_id=self.person, name=self.name)


class _OfKey(Payload):
    actor: Actor
    public: str
    by: Actor = None


class KeyAdded(_OfKey, type="key.added"):
    WORDING = "{actor} was given {it}"
    CLAUSES = {"by": ", at the request of {by}"}

    def changes(self, event: SignedEvent) -> Rows:
        actor = event.id(self.actor)
        return event.create(models.Key, public=self.public, actor_id=actor, added_at=event.at)


class KeyRevoked(_OfKey, type="key.revoked"):
    WORDING = "{by} revoked {it}, which was held for {actor}"

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Key, revoked_at=event.at)


class MemberSet(Payload, type="member.set"):
    person: int
    role: str
    active: bool = False

    def wording(self) -> str:
        if not self.active:
            return "{who} removed {it} from the project"
        return "{who} made {it} " + ("an auditor" if self.role == Role.AUDITOR else "a {role}")

    def changes(self, event: SignedEvent) -> Rows:
        place = {"project_id": event.project_id, "person_id": self.person}
        return event.track(models.Membership, **place, role=self.role, is_active=self.active)


class AssistantSet(Payload, type="assistant.set"):
    owner: Actor
    may_end_granted_by: Actor = None
    git_granted_by: Actor = None
    active: bool = False

    def wording(self) -> str:
        if not self.active:
            return "{who} revoked the assistant {it}"
        if self.git_granted_by:
            granted = "{git_granted_by} marked {it}, the assistant of {owner}, as reviewed in git"
            ends = ", and {may_end_granted_by} let it declare work done"
            return granted + (ends if self.may_end_granted_by else "")
        if self.may_end_granted_by:
            return "{may_end_granted_by} let {it}, the assistant of {owner}, declare work done"
        return "{who} set up {it} as an assistant of {owner}, with all its changes reviewed"

    def changes(self, event: SignedEvent) -> Rows:
        return event.track(
            models.Assistant,
            project_id=event.project_id,
            owner_id=event.id(self.owner),
            may_end_granted_by_id=event.id(self.may_end_granted_by),
            git_granted_by_id=event.id(self.git_granted_by),
            is_active=self.active,
        )


class TokenIssued(Payload, type="token.issued"):
    WORDING = "{who} issued {it} to {assistant}"
    CLAUSES = {"client": ", by consenting to the client {client}"}
    assistant: Actor
    digest: str
    expires: str | None = None
    client: str = ""

    def changes(self, event: SignedEvent) -> Rows:
        [row] = event.create(
            models.Token,
            assistant_id=event.id(self.assistant),
            digest=self.digest,
            client=self.client,
            created_at=event.at,
            expires_at=moment_of(self.expires),
        )
        del row.columns["hint"], row.columns["last_used_at"]  # They are no part of the ledger.
        return [row]


class TokenRevoked(Payload, type="token.revoked"):
    WORDING = "{who} revoked {it} of {assistant}"
    assistant: Actor

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Token, revoked_at=event.at)


class BatchImported(Payload, type="batch.imported"):
    ERASING = Erasing.NEVER
    CLAUSES = {"adopted": ", adopting its source as it stands"}
    format: str
    adopted: bool = False
    name: Text = ""

    def wording(self) -> str:
        is_scan = self.format == models.Batch.SCAN
        return "{who} made {it}" + (", of what a scan found about one commit" if is_scan else "")

    def changes(self, event: SignedEvent) -> Rows:
        made = {"author_id": event.actor_id, "imported_at": event.at}
        return event.create(models.Batch, **vars(self), **made)


class CommitRecorded(Payload, type="commit.recorded"):
    WORDING = "{who} recorded {it}, which git calls {id}"
    CLAUSES = {"granted_by": ", under the grant of {granted_by}"}
    id: str
    at: str
    granted_by: Actor = None
    author: Text = ""
    message: Text = ""
    url: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        return event.create(
            models.Commit,
            sha=self.id,
            author=self.author,
            at=moment_of(self.at),
            message=self.message,
            url=self.url,
            landed_at=event.at,
            granted_by_id=event.id(self.granted_by),
        )


class EpisodeRecorded(Payload, type="episode.recorded"):
    ERASING = Erasing.ROW
    WORDING = "{who} recorded {it}"
    title: Text = ""
    text: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        made = {"author_id": event.actor_id, "recorded_at": event.at, "erased": event.erased}
        return event.create(models.Episode, **vars(self), **made)


class _Stated(Payload):
    """What entries share with the proposals to make one."""

    ERASING = Erasing.ROW
    fingerprint: str = ""
    entry_kind: str = ""
    ends_kind: str = ""
    premises: Entries = ()
    episodes: Annotated[Sequence[int], "episode"] = ()
    own_decision: bool = False
    pinned: bool = False
    replaces: Entries = ()
    batch: Batch = None
    commit: Commit = None
    statement: Text = ""
    subject: Text = ""
    context: Text = ""
    tags: Tags = ()
    sources: Annotated[Sequence[dict[str, str]], TEXT] = ()
    ends_value: Text = ""
    claimed_author: Text = ""
    place: Annotated[dict[str, str] | None, TEXT] = None

    def stated(self, event: SignedEvent, author: int | None = None) -> Columns:
        columns = {name: getattr(self, name) for name in _Stated.__annotations__}
        for name in ("premises", "episodes", "replaces", "tags", "sources"):
            columns[name] = list(columns[name])
        batch, commit = columns.pop("batch"), columns.pop("commit")
        return columns | {
            "batch_id": event.id(batch),
            "commit_id": event.id(commit),
            "place": self.place or {},
            "author_id": event.id(author) or event.actor_id,
            "door": event.envelope.door,
            "erased": event.erased,
        }


class EntryAdmitted(_Stated, type="entry.admitted"):
    CLAUSES = {
        "edited": ", having edited its words",
        "replaces": ", in place of {replaces}",
        "revives": ", reviving {revives}",
        "granted_by": ", as reviewed in git on the grant of {granted_by}",
    }
    proposal: Proposal = None
    author: Actor = None
    self_accepted: bool = False
    revives: Entry = None
    granted_by: Actor = None
    adopted: bool = False
    edited: bool = False

    def wording(self) -> str:
        if self.proposal:
            return "{who} admitted {it} from {proposal}"
        return "{who} adopted {it} from {batch}" if self.adopted else "{who} added {it}"

    def changes(self, event: SignedEvent) -> Rows:
        ends, dated = self.ends_value, self.ends_kind == EndsKind.DATE
        return event.create(
            models.Entry,
            **self.stated(event, self.author),
            self_accepted=self.self_accepted,
            adopted=self.adopted,
            edited=self.edited,
            since=event.at,
            admitted_seq=event.envelope.seq,
            proposal_id=event.id(self.proposal),
            accepted_by_id=event.actor_id if self.proposal else None,
            grantor_id=event.id(self.granted_by),
            revives=self.revives,
            subject_key=key_of(self.subject),
            ends_on=datetime.date.fromisoformat(ends) if dated and ends else None,
            # Only a condition that can be declared is ever looked up.
            ends_key="" if dated or same(ends, SOURCE_CHANGES) else key_of(ends),
        )


class EntryRetired(Payload, type="entry.retired"):
    CLAUSES = {
        "replaced_by": " with {replaced_by}",
        "proposal": ", on {proposal}",
        "commit": ", following {commit}",
        "adopted": ", as its imported source says",
    }
    state: str
    replaced_by: Entries = ()
    restated: bool = False
    proposal: Proposal = None
    proposed_by: Actor = None
    self_accepted: bool = False
    granted_by: Actor = None
    commit: Commit = None
    adopted: bool = False
    reason: Text = ""

    def wording(self) -> str:
        return "{who} ended {it}" if self.state == models.State.EXPIRED else "{who} {state} {it}"

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(
            models.Entry,
            state=self.state,
            retired_at=event.at,
            retired_reason=self.reason,
            retired_door=event.envelope.door,
            retired_proposal_id=event.id(self.proposal),
            retired_commit_id=event.id(self.commit),
            retired_self_accepted=self.self_accepted,
            retired_on_adoption=self.adopted,
            proposed_by_id=event.id(self.proposed_by),
            decided_by_id=event.actor_id,
            granted_by_id=event.id(self.granted_by),
            replaced_by=list(self.replaced_by),
            restated=self.restated,
            stopped_seq=event.envelope.seq,
            suspended_by=None,
            suspended_at=None,
        )


class EntrySuspended(Payload, type="entry.suspended"):
    WORDING = "{who} suspended {it}, because {cause} was retired"
    cause: Entry

    def changes(self, event: SignedEvent) -> Rows:
        when = {"suspended_at": event.at, "stopped_seq": event.envelope.seq}
        return event.update(models.Entry, suspended_by=self.cause, **when)


class SuspensionLifted(Payload, type="entry.released"):
    WORDING = "{who} lifted the suspension of {it}"

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Entry, suspended_by=None, suspended_at=None, stopped_seq=None)


class EntryLinked(Payload, type="entry.linked"):
    premises: Entries = ()
    replaces: Entries = ()

    def wording(self) -> str:
        link = "replaces {replaces}" if self.replaces else "rests on {premises}"
        return "{who} recorded that {it} " + link

    def changes(self, event: SignedEvent) -> Rows:
        links = {name: list(numbers) for name, numbers in vars(self).items() if numbers}
        return event.update(models.Entry, **links)


class EntryConfirmed(Payload, type="entry.confirmed"):
    WORDING = "{who} confirmed {it}"
    CLAUSES = {"premises": ", which now rests on {premises}"}
    premises: Entries = ()
    own_decision: bool = False
    note: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        premises = list(self.premises)
        return event.update(models.Entry, premises=premises, own_decision=self.own_decision)


class EntryLapsing(Payload, type="entry.lapsing"):
    WORDING = "{who} chose to let {it} lapse on its date"

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Entry, let_lapse_by_id=event.actor_id)


class EntryMoved(Payload, type="entry.moved"):
    WORDING = "{who} took the words of a retired entry out of the context of {it}"
    quoted: Entries = ()
    context: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Entry, context=self.context)


class EntryCurated(Payload, type="entry.curated"):
    WORDING = "{who} set the tags and the pin of {it}"
    CLAUSES = {"pinned": ": it is pinned"}
    pinned: bool = False
    tags: Tags = ()

    def changes(self, event: SignedEvent) -> Rows:
        return event.track(models.Entry, tags=list(self.tags), pinned=self.pinned)


class CheckRecorded(Payload, type="check.recorded"):
    ERASING = Erasing.ROW
    entry: Entry
    outcome: str
    batch: Batch = None
    source: Text = ""
    says: Text = ""
    name: Text = ""
    now: Text = ""
    said: Text = ""
    commit: Annotated[dict[str, str] | None, TEXT] = None

    def wording(self) -> str:
        found = "is gone" if self.outcome == Outcome.GONE else "{outcome}"
        return "{who} found that the source of {entry} " + found + " ({it})"

    def changes(self, event: SignedEvent) -> Rows:
        return event.create(
            models.Check,
            entry_id=event.id(self.entry),
            outcome=self.outcome,
            source=self.source,
            says=self.says,
            name=self.name,
            now=self.now,
            said=self.said,
            commit=self.commit or {},
            is_open=self.outcome != Outcome.MATCHES,
            author_id=event.actor_id,
            door=event.envelope.door,
            batch_id=event.id(self.batch),
            recorded_at=event.at,
            erased=event.erased,
        )


class CheckMoved(Payload, type="check.moved"):
    WORDING = "{who} carried {it} over to {entry}, which restates its entry"
    entry: Entry

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Check, entry_id=event.id(self.entry))


class _Closed(Payload):
    note: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        model = models.Check if isinstance(self, CheckClosed) else models.Conflict
        closed = {"is_open": False, "closed_at": event.at, "closed_by_id": event.actor_id}
        return event.update(model, **vars(self), **closed)


class CheckClosed(_Closed, type="check.closed"):
    closure: str

    def wording(self) -> str:
        verbs = {"dismissed": "{who} dismissed {it}", "withdrawn": "{who} withdrew {it}"}
        return verbs.get(self.closure, "{who} closed {it}, as its entry was retired")


class ProposalFiled(_Stated, type="proposal.filed"):
    kind: str
    check: int | None = None
    revises: Proposal = None
    undecided: bool = False
    contradicted: Text = ""
    reason: Text = ""

    def wording(self) -> str:
        return "{who} filed {it}, to {kind} " + ("{replaces}" if self.replaces else "an entry")

    def changes(self, event: SignedEvent) -> Rows:
        return event.create(
            models.Proposal,
            **self.stated(event),
            contradicted=self.contradicted,
            reason=self.reason,
            undecided=self.undecided,
            kind=self.kind,
            answers_id=event.id(self.check),
            revises=self.revises,
            filed_at=event.at,
            filed_hash=digest(event.link.envelope),
        )


class ProposalMoved(Payload, type="proposal.moved"):
    """It stays pending although an entry that it names has changed. Its statement never does."""

    WORDING = "{who} carried {it} over"
    CLAUSES = {"replaces": ", for {replaces}", "premises": ", to rest on {premises}"}
    replaces: Entries = ()
    premises: Entries = ()
    # Which of the members below it takes anew.
    details: Sequence[str] = ()
    entry_kind: Text = ""
    ends_kind: Text = ""
    ends_value: Text = ""
    subject: Text = ""
    context: Text = ""
    tags: Tags = ()
    sources: Annotated[Sequence[dict[str, str]], TEXT] = ()

    @classmethod
    def to(cls, replaces: Sequence[int], before: Columns, after: Columns) -> Self:
        texts = (name for name, holds in cls.HOLDS.items() if holds == TEXT)
        details = {name: after[name] for name in texts if after[name] != before[name]}
        return cls(replaces=replaces, premises=after["premises"], details=list(details), **details)

    def changes(self, event: SignedEvent) -> Rows:
        names = ["replaces", "premises", *(() if event.erased else self.details)]
        values = ((name, getattr(self, name)) for name in names)
        columns = {name: v if isinstance(v, str) else list(v) for name, v in values}
        return event.update(models.Proposal, **columns)


class _Decided(Payload):
    note: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(
            models.Proposal,
            status=self.TYPE.removeprefix("proposal."),
            decided_at=event.at,
            decided_by_id=event.actor_id,
            note=self.note,
            **self.outcome(event),
        )

    def outcome(self, event: SignedEvent) -> Columns:
        return {}


class ProposalAccepted(_Decided, type="proposal.accepted"):
    WORDING = "{who} accepted {it}"
    CLAUSES = {
        "edited": " with an edit",
        "self_accepted": " (self-accepted)",
        "acknowledged": ", acknowledging its warning",
        "granted_by": ", as reviewed in git on the grant of {granted_by}",
    }
    filed: str
    entry: Entry = None
    acknowledged: bool = False
    self_accepted: bool = False
    granted_by: Actor = None
    edited: bool = False

    def outcome(self, event: SignedEvent) -> Columns:
        return {
            "edited": self.edited,
            "entry_id": event.id(self.entry),
            "self_accepted": self.self_accepted,
            "granted_by_id": event.id(self.granted_by),
        }


class ProposalRefused(_Decided, type="proposal.refused"):
    WORDING = "{who} refused {it}"


class ProposalWithdrawn(_Decided, type="proposal.withdrawn"):
    WORDING = "{who} withdrew {it}"


class ProposalOutdated(_Decided, type="proposal.outdated"):
    WORDING = "{who} outdated {it}"
    CLAUSES = {"cause": " by retiring {cause}"}
    cause: Entry = None

    def outcome(self, event: SignedEvent) -> Columns:
        return {"outdated_by": self.cause}


class ConflictOpened(Payload, type="conflict.opened"):
    WORDING = "{who} opened {it}, between {entries}"
    CLAUSES = {"by_subject": ", which share a subject"}
    entries: Annotated[list[int], "entry"]
    by_subject: bool = False
    reason: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        made = {"author_id": event.actor_id, "opened_at": event.at}
        return event.create(models.Conflict, **vars(self), **made)


class ConflictChanged(Payload, type="conflict.changed"):
    WORDING = "{who} changed the sides of {it} to {entries}"
    entries: Entries

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Conflict, entries=list(self.entries))


class ConflictClosed(_Closed, type="conflict.closed"):
    WORDING = "{who} closed {it}"
    CLAUSES = {"all_stand": ", ruling that all sides stand"}
    all_stand: bool = False


class MotionOpened(Payload, type="motion.opened"):
    kind: str
    about: int = 0
    choice: str = ""
    kept: Entries = ()
    note: Text = ""

    def wording(self) -> str:
        aims = {
            "policy": "asking another lead to agree to {choice} review",
            "role": "asking another lead to agree to a new {choice}",
            "ruling": "asking another lead to agree to keep {kept} in conflict {about}",
            "erasure": "for another lead to see the erasure of {choice} {about}",
        }
        return "{who} opened {it}, " + aims[self.kind]

    def changes(self, event: SignedEvent) -> Rows:
        made = {"kept": list(self.kept), "author_id": event.actor_id, "opened_at": event.at}
        return event.create(models.Motion, **vars(self) | made)


class MotionClosed(Payload, type="motion.closed"):
    fate: str

    def wording(self) -> str:
        verbs = {"withdrawn": "{who} withdrew {it}", "lapsed": "An act of {who} overtook {it}"}
        return verbs.get(self.fate, "{who} {fate} {it}")

    def changes(self, event: SignedEvent) -> Rows:
        closed = {"closed_at": event.at, "closed_by_id": event.actor_id}
        return event.update(models.Motion, is_open=False, fate=self.fate, **closed)


class CommentPosted(Payload, type="comment.posted"):
    ERASING = Erasing.ROW
    CLAUSES = {"asks": ", asking {asks} for changes"}
    proposal: Proposal = None
    check: Annotated[int | None, "check"] = None
    asks: Actor = None
    text: Text = ""

    def wording(self) -> str:
        return "{who} wrote {it} on " + ("{proposal}" if self.proposal else "{check}")

    def changes(self, event: SignedEvent) -> Rows:
        return event.create(
            models.Comment,
            proposal_id=event.id(self.proposal),
            divergence_id=event.id(self.check),
            text=self.text,
            author_id=event.actor_id,
            posted_at=event.at,
            erased=event.erased,
            asks_id=event.id(self.asks),
            is_open=self.asks is not None,
        )


class CommentClosed(Payload, type="comment.closed"):
    answer: str

    def wording(self) -> str:
        if self.answer == models.Answer.WITHDRAWN:
            return "{who} took back the question in {it}"
        return "{who} answered the question in {it} with a {answer}"

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Comment, is_open=False, answer=self.answer)


class AssignmentMade(Payload, type="assignment.made"):
    WORDING = "{who} assigned {item} to {assignee}"
    item: Annotated[str, "subject"]
    assignee: Actor

    def changes(self, event: SignedEvent) -> Rows:
        noun, number = self.item.split(":")
        return event.create(
            models.Assignment,
            noun=noun,
            about=int(number),
            assignee_id=event.id(self.assignee),
            author_id=event.actor_id,
            assigned_at=event.at,
        )


class AssignmentEnded(Payload, type="assignment.ended"):
    WORDING = "{who} ended the assignment of {item}"
    item: Annotated[str, "subject"]

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Assignment, is_open=False)


class OwnerNamed(Payload, type="owner.named"):
    WORDING = "{who} named {actor} as {it}, for a path or a tag"
    actor: Actor
    path: Text = ""
    tag: Text = ""

    def changes(self, event: SignedEvent) -> Rows:
        actor = event.id(self.actor)
        return event.create(models.Owner, actor_id=actor, path=self.path, tag=self.tag)


class OwnerRemoved(Payload, type="owner.removed"):
    WORDING = "{who} removed {actor} as {it}"
    actor: Actor

    def changes(self, event: SignedEvent) -> Rows:
        return event.update(models.Owner, is_active=False)


class Erased(Payload):
    events: Annotated[Sequence[int], "event"]
    note: Text = ""

    def wording(self) -> str:
        return "{who} erased {it}: the " + ("texts" if self.events[1:] else "text") + " of {events}"


class EntryErased(Erased, type="entry.erased"): ...


class ProposalErased(Erased, type="proposal.erased"): ...


class CheckErased(Erased, type="check.erased"): ...


class EpisodeErased(Erased, type="episode.erased"): ...


class CommentErased(Erased, type="comment.erased"): ...


# By the noun of the row.
ERASED = {erased.TYPE.partition(".")[0]: erased for erased in Erased.__subclasses__()}


def types_erasing(how: Erasing) -> list[str]:
    return [name for name, payload in TYPES.items() if payload.ERASING is how]
