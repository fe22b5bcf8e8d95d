"""Checks a project's whole chain, and that the serving tables are what it says."""

from collections.abc import Callable
from itertools import islice

from django.db import DataError

from memory import clock
from memory.chain.checker import Broken, Chain, Departed
from memory.chain.checkpoints import Checkpoint, Foreign
from memory.errors import Tampered
from memory.ledger import stored, tables
from memory.ledger.comparison import Comparison
from memory.ledger.projection import RowChange, SignedEvent, moment_of
from memory.ledger.snapshot import snapshot
from memory.models import (
    Alert,
    DeletedLedger,
    Entry,
    FailedComparison,
    Head,
    PrivateKey,
    Project,
    Verification,
    graph,
)
from memory.sql import fetch

MOST_ALERTS = 1_000
VERIFYING = int.from_bytes(b"veri")

Progress = Callable[[int], object]


def verify(
    project: Project, checkpoint: Checkpoint | None = None, advance: Progress = int
) -> Verification:
    """Verify, and keep the result for the ledger page. `problem` names the first bad place."""
    if checkpoint:
        require_undeleted(checkpoint)
    chain, began, problem = Chain(checkpoint), clock.now(), ""
    altered: list[Alert] = []
    try:
        with snapshot():
            # A lock that blocks nobody, and that cannot outlive a process that is killed.
            fetch("SELECT pg_advisory_xact_lock_shared(%s::int, %s::int)", [VERIFYING, project.pk])
            comparison = compare(project, chain, advance)
            problem = _first_problem(project, chain, comparison)
        entries = (found for found in comparison.differences() if found.model is Entry)
        altered = [
            Alert(project=project, entry=found.number, problem=found.problem, at=began)
            for found in islice(entries, MOST_ALERTS)
        ]
    except Foreign as error:
        # Another project's is the wrong file. One in this project's name is a finding.
        if checkpoint and checkpoint.project == project.slug:
            _keep_failure(project, checkpoint, error.message)
        raise
    except Departed as error:
        assert checkpoint
        _keep_failure(project, checkpoint, problem := error.message)
    except Tampered as error:
        problem = error.message
    if not problem:
        project.alerts.filter(at__lte=began).delete()
    Alert.objects.bulk_create(altered, ignore_conflicts=True)
    result = Verification(project=project, at=began, events=chain.seq, problem=problem)
    Verification.objects.bulk_create(
        [result],
        update_conflicts=True,
        unique_fields=["project"],
        update_fields=["at", "events", "problem"],
    )
    return result


def require_undeleted(checkpoint: Checkpoint) -> None:
    """Its ledger is gone, which is no finding against a project that took over the address."""
    for gone in DeletedLedger.objects.filter(slug=checkpoint.project):
        if str(gone.ledger) == checkpoint.ledger:
            raise Foreign(
                f"The checkpoint is of the project “{gone.slug}” that {gone.by or 'the operator'} "
                f"deleted on {gone.at:%Y-%m-%d}. Only the ledger that they took can still hold it.",
                field="checkpoint",
            )


def _keep_failure(project: Project, checkpoint: Checkpoint, problem: str) -> None:
    found = {"made_at": moment_of(checkpoint.at), "found_at": clock.now(), "problem": problem}
    FailedComparison.objects.get_or_create(
        project=project, seq=checkpoint.seq, hash=checkpoint.hash, defaults=found
    )


def is_running(project: Project) -> bool:
    """Whether someone else is verifying this project now."""
    holders = """
        SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
        WHERE locktype = 'advisory' AND classid = %s AND objid = %s
            AND datname = current_database() AND pid <> pg_backend_pid()
    """
    return bool(fetch(holders, [VERIFYING, project.pk]))


def compare(project: Project, chain: Chain, advance: Progress = int) -> Comparison:
    """Raises `Tampered` unless the chain is sound. Call it in a snapshot."""
    comparison = Comparison(project)
    try:
        for page in stored.pages(project):
            changes = [change for event in page for change in _follow(project, chain, event)]
            comparison.add(tables.merged(changes))
            advance(len(page))
    except DataError:
        raise Broken(chain.seq + 1, "or one soon after it holds an impossible value") from None
    head = Head.objects.filter(project=project).first()
    if head is None:
        raise Tampered("The ledger's head is missing.")
    if head.seq > chain.seq:
        raise Broken(chain.seq + 1, f"is missing: the head stands at {head.seq}")
    chain.finish()
    if (head.seq, head.hash) != (chain.seq, chain.hash):
        raise Broken(chain.seq, "is not the one that the head names")
    return comparison


def _follow(project: Project, chain: Chain, event: stored.Stored) -> list[RowChange]:
    envelope = chain.add(event.link)
    try:
        signed = SignedEvent.stored(project.pk, envelope, event.link)
        columns, claims = signed.columns(), signed.changes()
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Broken(chain.seq, "is not of a kind that this release knows") from None
    if tuple(columns.values()) != event.row:
        pairs = zip(columns.items(), event.row, strict=True)
        column = next(name for (name, value), found in pairs if value != found)
        raise Broken(chain.seq, f"is stored with another {column} than was signed")
    return claims


def _first_problem(project: Project, chain: Chain, comparison: Comparison) -> str:
    for seq in chain.lingering:
        return f"Event {seq} was erased, but its text is back."
    for difference in comparison.differences():
        return difference.problem
    kept = PrivateKey.objects.filter(key__project=project, key__revoked_at__isnull=False)
    for number in kept.values_list("key__number", flat=True)[:1]:
        return f"Key {number} was revoked, but its private half is back."
    if stranger := comparison.stranger(chain.seq):
        return stranger
    for number in graph.unfounded(project):
        return f"Entry {number} is served, although it rests on an entry that was retired."
    return ""
