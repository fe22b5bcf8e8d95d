"""Taking a repository's commits into the record. A delivery takes effect whole, or not at all."""

import binascii
import functools
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from memory.actions.import_source import NAME_LENGTH, require_adopter
from memory.actions.importing.commit_filer import WEB_ADDRESS, plausible
from memory.actions.importing.filer import SourceFiler
from memory.actions.importing.incoming import Incoming, prepare
from memory.actions.importing.landing import FORMAT, Reconciling, SyncedChange
from memory.actions.importing.report import Report
from memory.actions.importing.upgrading import as_first_cut
from memory.errors import Invalid, TooLarge, WrongState
from memory.formats import files
from memory.formats.context.folder import remembering
from memory.gate import grants
from memory.ledger.append import Act
from memory.limits import LIMITS, MEGABYTE
from memory.models.content import Content
from memory.models.imports import ImportedSource, Past
from memory.permissions import Caller, Right
from memory.steps import imported
from memory.steps.acting import acting
from memory.syncing.deliveries import TRAIL, Delivery, Landing
from memory.syncing.snapshots import readings_of
from memory.text.cleaning import clean_line

MOST_LANDINGS = 2_000
# Each commit is read whole, so those before a delivery's last have limits together.
MOST_BYTES_BEFORE = 50 * MEGABYTE
MOST_RECORDS_BEFORE = 200_000

_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class _RolledBack(Exception):
    """Ends a dry run. A rehearsal would not do: each commit builds on what the last one did."""


@dataclass
class Synced:
    is_granted: bool = False
    changes: list[SyncedChange] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def sync_source(caller: Caller, delivery: Delivery, *, adopt: bool = False) -> Synced:
    """With `adopt`, a lead vouches for the past of a source that has no entries yet."""
    caller.require(Right.WRITE)
    delivery, synced = _checked(delivery), Synced()
    with remembering({}):
        readable = _read(caller, delivery, synced.notices)
    with suppress(_RolledBack), acting(caller, Right.WRITE) as act:
        if adopt:
            require_adopter(act.caller)
        _sync(act, delivery, readable, synced, adopt=adopt)
        if delivery.dry_run:
            act.require_sound()
            raise _RolledBack
    return synced


def _checked(delivery: Delivery) -> Delivery:
    commits = [commit.id for landing in delivery.landings for commit in landing.commits]
    if not (delivery.trail and all(map(_ID.fullmatch, [*delivery.trail, *commits]))):
        raise Invalid("A commit is named by its whole id.", field="file")
    if len(delivery.landings) > MOST_LANDINGS:
        raise Invalid(f"At most {MOST_LANDINGS:,} commits can be taken at once.", field="file")
    bytes_before = 0
    for landing in delivery.landings:
        if bytes_before > MOST_BYTES_BEFORE:
            raise _too_much(f"{MOST_BYTES_BEFORE // MEGABYTE} MB")
        if not landing.commits or not delivery.blobs.keys() >= {*landing.snapshot.files.values()}:
            raise Invalid("A landing needs a commit, and the contents of its files.", field="file")
        ids = landing.snapshot.files
        # Any number of paths can name one blob, and base64 takes four bytes for three.
        size = sum(len(delivery.blobs[id]) for id in ids.values()) * 3 // 4
        bytes_before += size
        if size > LIMITS.import_bytes:
            raise files.too_large(f"Commit {landing.commits[-1].id[:8]}")
        for path in ids:
            files.require_short(path)
    return replace(
        delivery,
        name=clean_line(delivery.name, "name", required=True, limit=NAME_LENGTH),
        branch=clean_line(delivery.branch, "branch", required=True, limit=NAME_LENGTH),
        address=delivery.address if WEB_ADDRESS.fullmatch(delivery.address) else "",
        trail=delivery.trail[:TRAIL],
    )


def _too_much(limit: str) -> TooLarge:
    return TooLarge(
        f"The files of these commits come to over {limit} in all, which is too much at once. "
        "A sync sends them in parts, unless it is a dry run.",
        field="file",
    )


def _read(
    caller: Caller, delivery: Delivery, notices: list[str]
) -> list[tuple[Landing, list[Incoming]]]:
    """A file that was broken once must not stop every sync for ever. One that still is, does."""
    source = ImportedSource.named(caller.project, delivery.name)
    choices = source.settled()
    readable, records_before = [], 0
    # Most records are the same from one commit to the next.
    cleaned = functools.cache(Content.cleaned)
    for landing in delivery.landings:
        if records_before > MOST_RECORDS_BEFORE:
            raise _too_much(f"{MOST_RECORDS_BEFORE:,} records")
        try:
            records = [
                record
                for reading in readings_of(landing.snapshot, delivery.blob, choices)
                for record in (as_first_cut(source, reading) if source.pk else reading.records)
            ]
            records_before += len(records)
            items = prepare(records, "", caller.project.today(), lambda *progress: None, cleaned)
        except binascii.Error:
            raise Invalid("A file's content is not in base64.", field="file") from None
        except Invalid as fault:
            commit = landing.commits[-1].id[:8]
            if delivery.is_last and landing is delivery.landings[-1]:
                raise Invalid(f"Commit {commit}: {fault.message}", code=fault.code) from None
            notices.append(
                f"Commit {commit} cannot be read, so its changes count as the next one's. "
                + fault.message
            )
        else:
            readable.append((landing, items))
    return readable


def _sync(
    act: Act,
    delivery: Delivery,
    readable: list[tuple[Landing, list[Incoming]]],
    synced: Synced,
    *,
    adopt: bool,
) -> None:
    source, _ = ImportedSource.objects.get_or_create(project=act.project, name=delivery.name)
    before = grants.followed(act.caller, source, adopt=adopt)
    if delivery.after != before.commit:
        raise WrongState("Another sync of this source came first.", code="synced_meanwhile")
    if source.branch not in ("", delivery.branch) and not delivery.force:
        raise WrongState(f"This source follows the branch {source.branch}.", code="other_branch")
    granted_by = grants.grantor(act.caller, source, adopt=adopt)
    synced.is_granted = before.is_granted
    source.choices = asdict(before.choices)
    if before.replays:
        _start_afresh(act, source)
    is_doubtful = (delivery.is_rewritten or not before.commit) and not delivery.force
    for landing, items in readable:
        # Time never runs backwards in the record, whatever the committers' clocks said.
        at = plausible(landing.at, act.now)
        source.landed_at = max(at, source.landed_at or at)
        reconciling = Reconciling(
            act, source, replace(landing, at=source.landed_at), items, granted_by
        )
        synced.changes += reconciling.run(must_be_the_same=is_doubtful)
        source.files = [path for path in sorted(landing.snapshot.context) if path.isprintable()]
        is_doubtful = False
    _move_on(act, source, delivery, is_granted=before.is_granted)


def _start_afresh(act: Act, source: ImportedSource) -> None:
    """Nothing of it has entered the record, so its past can take the place of its proposals."""
    lines = imported.load(source.lines.all())
    filer = SourceFiler(act, Report(source.name, FORMAT), lambda *progress: None)
    for line in lines:
        filer.take_back(line)
    imported.save(source, [])
    source.past, source.landed_at = Past.REPLAYING, None


def _move_on(act: Act, source: ImportedSource, delivery: Delivery, *, is_granted: bool) -> None:
    source.branch, source.trail = delivery.branch, delivery.trail
    source.address = delivery.address or source.address
    source.committed_at = plausible(delivery.committed_at, act.now)
    source.synced_at, source.is_unfinished = act.now, not delivery.is_last
    if is_granted:
        source.reviewed = "" if delivery.is_partial else delivery.trail[0]
        if act.caller.assistant and act.caller.actor.number not in source.assistants:
            source.assistants.append(act.caller.actor.number)
        if delivery.is_last:
            source.past = Past.SETTLED
    source.save()
