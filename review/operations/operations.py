"""What an assistant can do, through either door: an input goes in, and a reply comes out."""

import datetime
import uuid
from collections.abc import Callable

from memory.actions.declare_ending import declare_ending
from memory.actions.import_source import default_name, import_source
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.record_choice import record_choice
from memory.actions.record_episode import record_episode
from memory.actions.report_conflict import report_conflict
from memory.actions.withdraw import withdraw
from memory.formats import files
from memory.formats.choices import Choices
from memory.models import Entry
from memory.models.content import Draft, Ending, Place, Source
from memory.permissions import Caller
from memory.reads import entries, proposals
from memory.reads.history import archived
from memory.reads.paging import Page
from memory.reads.recall import Cursor, Question, plain_size, recall
from review.operations import cursors, inputs, presenting, replies

# The fields of a proposal that describe its new entry.
_OF_THE_ENTRY = (
    "sources",
    "derived_from",
    "episodes",
    "ends",
    "subject",
    "context",
    "entry_kind",
    "tags",
    "file",
    "heading",
)


def recall_entries(
    caller: Caller, query: inputs.RecallQuery, size: Callable[[Entry], int] = plain_size
) -> replies.Recall:
    question = Question(
        **query.model_dump(include={"q", "limit", "budget", "pins", "strict", "since", "conflict"}),
        sources=[source for source in query.source if source.strip()],
        cursor=Cursor(*cursors.decode("recall", query.cursor, 2)) if query.cursor else None,
    )
    return presenting.recall(caller.project, recall(caller, question, size))


def list_entries(caller: Caller, query: inputs.EntriesQuery) -> replies.Entries:
    as_of = query.as_of
    if as_of is not None and not isinstance(as_of, datetime.datetime):
        as_of = caller.project.end_of(as_of)
    portion = cursors.portion("entries", query.cursor, query.limit)
    page = entries.list_entries(caller, portion, state=query.state, as_of=as_of)
    return _entries(caller, "entries", page)


def _entries(caller: Caller, listing: str, page: Page[Entry]) -> replies.Entries:
    items = [presenting.entry(caller.project, row) for row in page]
    return replies.Entries(items=items, next=cursors.following(listing, page))


def get_entry(caller: Caller, number: int) -> replies.Entry:
    return presenting.entry(caller.project, entries.get_entry(caller, number))


def history(caller: Caller, query: inputs.HistoryQuery) -> replies.Entries:
    filters = archived.HistoryFilters(
        q=query.q, person=query.person, start=query.start, end=query.end, how=query.how or ""
    )
    portion = cursors.portion("history", query.cursor, query.limit)
    page = archived.history(caller, filters, portion)
    return _entries(caller, "history", page)


def get_head(caller: Caller) -> replies.Head:
    return presenting.reply(replies.Head, entries.get_head(caller))


def check_source(caller: Caller, entry: int, new: inputs.NewCheck) -> replies.Check:
    check, is_new = record_check(
        caller, entry, new.outcome, source=new.source or "", says=new.says or ""
    )
    return presenting.check(check, is_new=is_new)


def file_proposal(caller: Caller, new: inputs.NewProposal) -> replies.FiledProposal:
    draft = _draft(new)
    proposal, is_new = propose(
        caller,
        new.kind,
        draft,
        replaces=new.replaces,
        contradicted=new.contradicted or "",
        reason=new.reason or "",
        check=new.check,
        revises=new.revises,
    )
    filed = presenting.proposal(caller.project, proposals.standing_of(caller, proposal))
    reply = replies.FiledProposal(**dict(filed), is_new=is_new)
    if not draft and (unused := [name for name in _OF_THE_ENTRY if getattr(new, name)]):
        detail = (
            f"Not kept, as there is no new entry: {', '.join(unused)}. Use `reason` or `check`."
        )
        reply.warnings.append(replies.Caution(kind="ignored", detail=detail))
    return reply


def _draft(new: inputs.NewProposal) -> Draft | None:
    if not new.statement:
        return None
    sources = [Source(source.locator, source.excerpt or "") for source in new.sources or ()]
    return Draft(
        statement=new.statement,
        ends=Ending(new.ends.kind, new.ends.value) if new.ends else None,
        sources=None if new.sources is None else sources,
        premises=new.derived_from,
        episodes=new.episodes,
        kind=new.entry_kind,
        subject=new.subject,
        context=new.context,
        tags=new.tags,
        place=Place(new.file or "", new.heading or "") if new.file or new.heading else None,
    )


def list_proposals(caller: Caller, query: inputs.ProposalsQuery) -> replies.Proposals:
    portion = cursors.portion("proposals", query.cursor, query.limit)
    page = proposals.list_proposals(caller, portion, status=query.status, mine=query.mine)
    return replies.Proposals(
        items=[presenting.proposal(caller.project, each) for each in page],
        next=cursors.following("proposals", page),
    )


def get_proposal(caller: Caller, number: int) -> replies.Proposal:
    return presenting.proposal(caller.project, proposals.get_proposal(caller, number))


def withdraw_proposal(caller: Caller, number: int) -> replies.Proposal:
    return presenting.proposal(
        caller.project, proposals.standing_of(caller, withdraw(caller, number))
    )


def declare(caller: Caller, new: inputs.NewDeclaration) -> replies.Declaration:
    declared = declare_ending(caller, Ending(new.kind, new.value), new.reason)
    return replies.Declaration(expired=declared.expired, proposals=declared.proposals)


def open_conflict(caller: Caller, new: inputs.NewConflict) -> replies.Conflict:
    return presenting.reply(replies.Conflict, report_conflict(caller, new.entries, new.reason))


def keep_episode(caller: Caller, new: inputs.NewEpisode) -> replies.Episode:
    return presenting.reply(replies.Episode, record_episode(caller, new.title, new.text))


def get_episode(caller: Caller, number: int) -> replies.WholeEpisode:
    row = entries.get_episode(caller, number)
    return presenting.reply(replies.WholeEpisode, row, text=None if row.erased else row.text)


def import_file(
    caller: Caller, file_name: str, data: bytes, new: inputs.NewImport
) -> replies.ImportReport:
    report = import_source(
        caller,
        files.from_upload(file_name, data),
        name=new.name or default_name(file_name),
        format=new.format,
        date_order=new.date_order,
        encoding=new.encoding,
        choices=Choices.parse(
            status=new.status,
            sheet=new.sheet,
            column=new.column,
            include=new.include,
            exclude=new.exclude,
        ),
        afresh=new.afresh,
        force=new.force,
        dry_run=new.dry_run,
    )
    return replies.ImportReport(**report.as_json())


def confirm_release(caller: Caller, new: inputs.NewRelease) -> replies.Release:
    found = entries.confirm_release(caller, new.entries, new.text)
    repeats = [
        presenting.reply(replies.Repeat, repeat, now=[e.number for e in now], sure=repeat.is_sure)
        for repeat, _, now in found.findings
    ]
    return presenting.reply(replies.Release, found, ok=found.is_ok, repeats=repeats)


def log_choice(caller: Caller, receipt: uuid.UUID, new: inputs.NewChoice) -> replies.Choice:
    choice = record_choice(caller, receipt, new.entry, new.reason)
    return replies.Choice(receipt=str(receipt), entry=new.entry, reason=choice.reason)
