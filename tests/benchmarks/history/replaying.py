"""Each repository is synced twice through the real command: all at once, and commit by commit."""

import gc
import itertools
import json
import os
import subprocess
import sys
import time
from collections import Counter
from typing import NamedTuple

from django.conf import settings

from memory.actions.assistants import add_assistant
from memory.actions.import_source import import_source
from memory.actions.people import create_person
from memory.actions.projects import create_project
from memory.checkout import Repository
from memory.formats import files
from memory.formats.matching import wording
from memory.ledger.verify import verify
from memory.models import Door, Entry
from memory.permissions import OPERATOR, Caller
from memory.reads.entries import in_force, with_contexts_at
from memory.reads.history.archived import HistoryFilters, retirements
from memory.syncing.history import BranchHistory
from tests.support.acts import PASSWORD, approve, fresh, pending
from tests.support.repositories import Checkout
from tests.support.server import CORRIGENDA, serving

DAYS_COMPARED = 5
COLUMNS = (
    "Repository | Commits | Synced | Changes | Waited | Differences at the end | On past days "
    "| History lines | With their commit | Seconds | Of a core"
)
_numbers = itertools.count(1)


class Stop(NamedTuple):
    commit: str
    at: object
    decisions: list[str]


def measure(clones, scratch, most, first_only):
    print(f"| {COLUMNS} |\n|{' --- |' * (COLUMNS.count('|') + 1)}")
    lena, faults = create_person("lena", password=PASSWORD), 0
    with serving(settings) as url:
        gc.freeze()  # as a worker of `serve` does
        for clone in clones:
            checkout = _borrowed(clone, scratch / clone.name)
            stops = _stops(checkout, most)
            compared = [*stops[:: max(1, len(stops) // DAYS_COMPARED)][1:DAYS_COMPARED], stops[-1]]
            adopted = [_adopted(lena, checkout, stop, scratch) for stop in compared]
            ways = {"at once": stops[-1:], **({} if first_only else {"one by one": stops})}
            for way, visited in ways.items():
                lead = _project(lena)
                figures, seconds = _synced(lead, url, checkout, visited)
                moments = [_last_moment(stop, stops) for stop in compared[:-1]]
                past = [_said_at(lead.project, moment) for moment in moments]
                now = _said(
                    Entry.objects.of(lead.project).filter(state="current", suspended_by=None)
                )
                *before, last = map(_differences, [*past, now], adopted)
                lines, true = _history(lead, checkout)
                faults += last + lines - true + bool(verify(lead.project).problem)
                cells = (clone.name, len(stops), way, *figures, last, before, lines, true, seconds)
                print(f"| {' | '.join(map(str, cells))} |", flush=True)
    return not faults


def _borrowed(clone, folder):
    """A repository of our own, whose branch can be moved, with the clone's objects."""
    inner = (path.parent for path in clone.glob("*/HEAD"))
    origin = clone if (clone / "HEAD").exists() or (clone / ".git").exists() else next(inner)
    with Repository(origin) as repository:
        objects = repository.root / repository.text("rev-parse", "--git-path", "objects")
        head = repository.resolve("HEAD")
    checkout = Checkout(folder)
    (folder / ".git/objects/info/alternates").write_text(str(objects.resolve()))
    checkout.git("update-ref", "refs/heads/main", head)
    return checkout


def _stops(checkout, most):
    with Repository(checkout.folder) as repository:
        landings = itertools.islice(BranchHistory(repository, None, "HEAD").landings(), most)
        return [Stop(id, landing.at, list(landing.snapshot.decisions)) for id, landing in landings]


def _last_moment(stop, stops):
    return max(earlier.at for earlier in stops[: stops.index(stop) + 1])


def _project(lena):
    project = create_project(OPERATOR, f"p{next(_numbers)}", [lena])
    return Caller.find(lena, project.slug, Door.PAGE)


def _adopted(lena, checkout, stop, scratch):
    """What an ordinary import of that commit's documents makes current."""
    lead, folder = _project(lena), Checkout(scratch / f"files{next(_numbers)}")
    with Repository(checkout.folder) as repository:
        for path, item in repository.tree(stop.commit).items():
            is_text = path.endswith((".md", ".mdc", ".mdx", ".rst", ".txt")) or "." not in path[1:]
            if is_text and (data := repository.blob(item.blob)) is not None:
                folder.write({path: data})
                if item.mode == "120000":
                    (folder.folder / path).unlink()
                    (folder.folder / path).symlink_to(data.decode())
    listed = files.from_path(folder.folder)
    import_source(lead, listed, name="rules", format="context", adopt=True)
    if records := [file for file in listed if file.path in stop.decisions]:
        import_source(lead, records, name="decisions", format="adr", adopt=True)
    return _said(Entry.objects.of(lead.project).filter(state="current", suspended_by=None))


def _synced(lead, url, checkout, stops):
    token = add_assistant(lead, "git", lead.person, reviewed_in_git=True).secret
    link = {"CORRIGENDA_PROJECT": f"{url}/p/{lead.project.slug}/", "CORRIGENDA_TOKEN": token}
    outcomes, seconds, used = Counter(), 0.0, _processor_time()
    for stop in stops:
        checkout.git("update-ref", "refs/heads/main", stop.commit)
        start = time.monotonic()
        ran = subprocess.run(
            [CORRIGENDA, "sync", "--json"],
            cwd=checkout.folder,
            env=os.environ | link,
            capture_output=True,
            text=True,
        )
        seconds += time.monotonic() - start
        changes = [] if ran.returncode else json.loads(ran.stdout)["changes"]
        outcomes.update(change["outcome"] for change in changes)
        print(ran.stderr * bool(ran.returncode), end="", file=sys.stderr)
    used = _processor_time() - used
    for proposal in pending(lead.project):
        if fresh(proposal).is_pending and not proposal.undecided:
            approve(lead, proposal, acknowledged=True, note="As in git.")
    changes = outcomes["applied"] + outcomes["pending"]
    waited = f"{outcomes['pending']} ({outcomes['pending'] / changes:.1%})"
    return (changes, waited), f"{seconds:.0f} | {used:.0f}"


def _processor_time():
    """Of the server, the client and git. PostgreSQL's is not among it."""
    return sum(os.times()[:4])


def _said(entries):
    return {(wording(entry.statement), entry.context) for entry in entries}


def _said_at(project, moment):
    entries = list(in_force(project, moment))
    with_contexts_at(project, moment, entries)
    return _said(entries)


def _differences(ours, adopted):
    for said in sorted(ours ^ adopted)[:5]:
        print("+" if said in ours else "-", said[0][:90], "in", said[1][-90:], file=sys.stderr)
    return len(ours ^ adopted)


def _history(lead, checkout):
    """How many lines History has, and how many give the author, date and message that git does."""
    lines = retirements(lead.project, HistoryFilters()).select_related("retired_commit")
    claimed = Counter(line.retired_commit for line in lines)
    with Repository(checkout.folder) as repository:
        real = {commit: repository.commit(commit.sha) for commit in claimed if commit}
    true = (
        claimed[ours]
        for ours, git in real.items()
        if (ours.author, ours.at, ours.subject) == (git.author, git.at, git.subject.strip())
    )
    return claimed.total(), sum(true)
