"""`corrigenda scan`"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from memory.checkout import Repository
from memory.drift.claims import Claim
from memory.drift.origins import Origins, own_rules
from memory.drift.scanning import scan
from memory.errors import Invalid
from memory.syncing.remotes import address_of
from memory.text.plurals import counted
from review.client import credentials
from review.client.scanning.outcome import Listed, ScanResult
from review.client.scanning.printing import FORMATS
from review.client.scanning.record import ProjectScan
from review.client.server import Server
from review.client.sources import source_of
from review.client.terminal import warn

HELP = "Find the statements that this repository's commits have made untrue."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since",
        metavar="REV",
        help="compare with this commit, not with where each entry was written or last found true",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="file nothing, and exit with 1 on a finding"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--json",
        action="store_const",
        const="json",
        dest="format",
        help="print the findings as JSON",
    )
    form.add_argument(
        "--format", choices=["text", "github", "sarif"], help="github annotates a pull request"
    )


def run(options: Namespace) -> int:
    with Repository(Path.cwd()) as repository:
        head = repository.resolve("HEAD")
        since = _start(repository, options.since, head)
        origins = Origins(repository, head)
        if link := _link(repository, dry_run=options.dry_run):
            outcome = _scan_record(Server(link), origins, since, dry_run=options.dry_run)
        else:
            outcome = _scan_own_files(origins, since)
        FORMATS[options.format or "text"](outcome)
        _say_what_was_not_seen(repository, outcome, since)
    return int(not outcome.is_filed and any(not row.is_mended for row in outcome.rows))


def _link(repository: Repository, *, dry_run: bool) -> credentials.ProjectLink | None:
    try:
        return credentials.find(repository)
    except credentials.NotLinked as refusal:
        if not dry_run:
            raise
        # A pull request from a fork is given no secrets.
        warn(f"{refusal.message} Reading this checkout's own context files instead.")
        return None


def _start(repository: Repository, revision: str | None, head: str) -> str | None:
    """What the other branch has done since this one left it is not this one's doing."""
    if revision is None:
        return None
    commit = repository.resolve(revision)
    if base := repository.merge_base(commit, head):
        return base
    hint = " Run `git fetch --unshallow`." if repository.is_shallow else ""
    raise Invalid(f"This clone has no history that joins {revision} and HEAD.{hint}")


def _scan_record(
    server: Server, origins: Origins, since: str | None, *, dry_run: bool
) -> ScanResult:
    source, branch = source_of(origins.repository, server), origins.repository.branch()
    # What is not merged has made nothing untrue yet.
    if not dry_run and source.branch and branch not in (None, source.branch):
        warn(f"The record follows the branch {source.branch}, so this is a dry run.")
        dry_run = True
    return ProjectScan(server, origins, source.name).scan(since, dry_run=dry_run)


def _scan_own_files(origins: Origins, since: str | None) -> ScanResult:
    claims = []
    for rule in own_rules(origins.repository):
        written = (since,) if since else origins.written(rule.file, rule.statement)
        claim = Claim(rule.statement, written or (origins.head,), rule.context)
        claims.append(replace(claim, file=rule.file, line=rule.line, raw=rule.raw))
    report = scan(origins.repository, claims, origins.head)
    address = address_of(origins.repository)
    rows = [Listed.of(finding, address) for finding in report.findings]
    return ScanResult(len(claims), report, rows)


def _say_what_was_not_seen(repository: Repository, outcome: ScanResult, since: str | None) -> None:
    if repository.is_shallow and not since:
        warn(
            "This is a shallow clone, so older changes were not seen. Run `git fetch --unshallow`."
        )
    if unread := outcome.report.unread:
        warn(f"This clone lacks {counted(unread, 'file')}, which the scan did without.")
    if changed := len(repository.uncommitted()):
        warn(f"A scan reads commits, not the uncommitted changes to {counted(changed, 'file')}.")
