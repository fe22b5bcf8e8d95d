"""`corrigenda sync`: from git to the record."""

import json
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import Any

from memory.checkout import Repository
from memory.errors import Refusal
from memory.syncing.following import OlderCopy, position
from memory.syncing.sending import Sender
from memory.text.plurals import counted
from review.client.server import Server, ServerAway
from review.client.sources import source_of
from review.client.terminal import progress, say, warn

LISTED = 20


@dataclass
class SyncSummary:
    source: str = ""
    branch: str = ""
    commit: str = ""
    # How many commits changed a file that is followed.
    commits: int = 0
    reviewed_in_git: bool = False
    dry_run: bool = False
    changes: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def notice(self, sentence: str) -> None:
        if sentence not in self.notices:
            self.notices.append(sentence)
            warn(sentence)


def run(repository: Repository, server: Server, options: Namespace) -> int:
    report = SyncSummary(dry_run=options.dry_run)
    try:
        while not _send(repository, server, report, force=options.force):
            report.notice("Another sync is under way. This one goes on from where that has got to.")
    except OlderCopy as older:
        report.notice(older.message)
        if not options.json:
            return 0
    except ServerAway as away:
        kept = f" {counted(report.commits, 'commit')} arrived." if report.commits else ""
        raise ServerAway(f"{away.message}{kept} The next sync goes on from there.") from None
    finally:
        progress("")
    if options.json:
        print(json.dumps(asdict(report)))
    else:
        _describe(report, server.link.address)
    return 0


def _send(repository: Repository, server: Server, report: SyncSummary, *, force: bool) -> bool:
    """False if another sync came between."""
    source = source_of(repository, server)
    report.source, report.reviewed_in_git = source.name, source.is_granted
    at = position(repository, source, force=force)
    report.branch, report.commit = at.branch, at.head
    if at.is_rewritten:
        report.notice(
            f"The history of {at.branch} was rewritten: it no longer has {source.commit[:8]}, "
            "which was synced. What differs now is sent as one change."
        )
    sender = Sender(repository, source, at, force=force, dry_run=report.dry_run)
    # The next delivery is read from git while the server takes this one in.
    with ThreadPoolExecutor(1) as reader:
        deliveries = sender.deliveries()
        coming = reader.submit(next, deliveries, None)
        while delivery := coming.result():
            coming = reader.submit(next, deliveries, None)
            try:
                reply = server.upload("syncs", delivery.as_json())
            except Refusal as refusal:
                if refusal.code == "synced_meanwhile":
                    return False
                if refusal.code == "different_source":
                    raise Refusal(
                        f"{refusal.message} Use `link --name`, or `sync --force`."
                    ) from None
                raise
            report.commits += sum(len(landing.commits) for landing in delivery.landings)
            report.changes += reply["changes"]
            for sentence in reply["notices"]:
                report.notice(sentence)
            progress(f"{counted(report.commits, 'commit')} so far")
    tree = sender.history.tree
    if tree.lacking:
        report.notice(f"This partial clone lacks versions of {', '.join(sorted(tree.lacking))}.")
    if not tree.snapshot.files:
        report.notice("No context file or decision record is committed here.")
    elif dirty := repository.uncommitted(map(tree.real, tree.snapshot.files)):
        report.notice(f"Changes to {', '.join(dirty)} are not committed, so they were not sent.")
    return True


def _describe(report: SyncSummary, address: str) -> None:
    where = f"{report.source} ({report.branch} at {report.commit[:8]})"
    withdrawn = {c["proposal"] for c in report.changes if c["outcome"] == "withdrawn"}
    filed = [c for c in report.changes if c["outcome"] != "withdrawn"]
    waiting = [c for c in filed if c["outcome"] == "pending" and c["proposal"] not in withdrawn]
    for change in [change for change in waiting if change["note"]][:LISTED]:
        say(f"  {change['file']}:{change['line']} waits: {change['note']}")
    if earlier := sorted(withdrawn - {change["proposal"] for change in filed}):
        numbers = ", ".join(map(str, earlier[:LISTED])) + ", …" * (len(earlier) > LISTED)
        say(f"Withdrew waiting proposals that the files no longer ask for: {numbers}.")
    applied = Counter(change["outcome"] for change in filed)["applied"]
    parts = [f"{counted(applied, 'change')} applied as reviewed in git"] if applied else []
    parts += [f"{counted(len(waiting), 'proposal')} waiting"] if waiting else []
    if parts:
        say(f"{where}: {counted(report.commits, 'commit')}, {', '.join(parts)}.")
    else:
        say(f"{where}: nothing to file.")
    if report.dry_run:
        say("This was a dry run. Nothing was written.")
        return
    if applied:
        say(f"See who stopped saying what at {address}history/")
    for batch in list(dict.fromkeys(change["batch"] for change in waiting))[:LISTED]:
        say(f"Review what waits at {address}batches/{batch}/")
