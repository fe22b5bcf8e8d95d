"""Which source a checkout is, and whether it stands where that source can follow."""

import datetime
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memory.checkout import Repository
from memory.errors import Refusal, WrongState
from memory.formats.choices import NONE, Choices
from memory.syncing import remotes


@dataclass(frozen=True)
class Followed:
    """A source, as the server describes it to one caller."""

    name: str
    branch: str = ""
    address: str = ""
    # The last commit that was synced, then those before it. Empty if it was only ever imported.
    trail: list[str] = field(default_factory=list)
    committed_at: datetime.datetime | None = None
    # The last commit that was synced under a grant.
    reviewed: str = ""
    # This caller's syncs take effect at once, and the first of them replays the whole past.
    is_granted: bool = False
    replays: bool = False
    choices: Choices = NONE

    @property
    def commit(self) -> str:
        return self.trail[0] if self.trail else ""


class Whereabouts(NamedTuple):
    head: str
    branch: str
    # The last commit that the source and this checkout share.
    shared: str | None
    is_rewritten: bool = False


class OlderCopy(Refusal):
    """The record has seen a later commit. That is no fault: two jobs may finish out of order."""

    code = "older_copy"


def name_for(repository: Repository, sources: Sequence[Followed]) -> str:
    """The source that has this clone's commits or address, or was imported from its files."""
    address = remotes.address_of(repository)
    connected = [source for source in sources if source.trail]
    for fits in (
        lambda source: _shared(repository, source.trail),
        lambda source: address and source.address == address,
        lambda source: repository.is_shallow and len(connected) == 1 and not source.address,
    ):
        if found := list(filter(fits, connected)):
            return _only(found)
    own = address.rpartition("/")[2] or repository.root.name
    imported = [source for source in sources if not source.trail]
    named = [source for source in imported if source.name in (own, repository.root.name)]
    inside = [source for source in imported if _holds(repository, source.name)]
    return _only(named or inside) if named or inside else own


def position(repository: Repository, source: Followed, *, force: bool = False) -> Whereabouts:
    head = repository.resolve("HEAD")
    branch = _branch(repository, head, "" if force else source.branch)
    last = repository.find(source.commit) if source.commit else None
    if last and _leads_to(repository, last, head):
        return Whereabouts(head, branch, last)
    if source.commit and not force:
        _refuse_older(repository, source, head, branch, last)
    if repository.is_shallow:
        raise WrongState(
            "This is a shallow clone, which lacks commits that the sync needs. Run "
            "`git fetch --unshallow`. In CI, set `fetch-depth: 0` or `GIT_DEPTH: 0`.",
            code="shallow",
        )
    common = _shared(repository, source.trail)
    shared = common and repository.merge_base(common, head)
    return Whereabouts(head, branch, shared, is_rewritten=bool(source.commit))


def _refuse_older(
    repository: Repository, source: Followed, head: str, branch: str, last: str | None
) -> None:
    remote = repository.find(f"refs/remotes/origin/{branch}")
    if last:
        # A checkout that once stood at that commit and has left it was rewritten, not left behind.
        visited = repository.text("rev-list", "--walk-reflogs", "HEAD", fine=(0, 128)).split()
        is_older = _leads_to(repository, head, last) or bool(
            remote and _leads_to(repository, last, remote) and last not in visited
        )
    else:
        # A clone that lacks the commit is behind, unless it was made after a force-push.
        is_older = (
            head in source.trail
            or bool(source.committed_at and _time(repository, head) < source.committed_at)
            or bool(remote and not _leads_to(repository, head, remote))
        )
    if is_older:
        raise OlderCopy(
            f"This checkout is older than {source.commit[:8]}, which was synced already, so "
            "nothing was sent. Run `git pull`. If the branch was really set back, use --force."
        )


def _branch(repository: Repository, head: str, followed: str) -> str:
    # GitLab checks out a commit, and names its branch in the environment.
    branch = repository.branch() or os.environ.get("CI_COMMIT_BRANCH")
    if not branch:
        holders = _branches_with(repository, head)
        likely = [followed] if followed else holders if len(holders) == 1 else ["main", "master"]
        branch = next((name for name in likely if name in holders), None)
    if not branch:
        raise WrongState(
            f"This commit is not on {followed or 'one branch'}. Check out the branch to follow.",
            code="other_branch",
        )
    if followed and branch != followed:
        raise WrongState(
            f"This source follows the branch {followed}, and this checkout is on {branch}. "
            f"Nothing was sent. To follow {branch} from now on, use --force.",
            code="other_branch",
        )
    return branch


def _branches_with(repository: Repository, commit: str) -> list[str]:
    places = ("refs/heads/", "refs/remotes/origin/")
    refs = repository.text("for-each-ref", "--format=%(refname)", "--contains", commit, *places)
    names = {ref.removeprefix(places[0]).removeprefix(places[1]) for ref in refs.split()}
    return sorted(names - {"HEAD"})


def _shared(repository: Repository, trail: Sequence[str]) -> str | None:
    """The latest of these commits that this clone has."""
    asked = ("--no-walk=unsorted", "--ignore-missing", "--end-of-options", *trail)
    return next(iter(repository.text("rev-list", *asked).split()), None) if trail else None


def _leads_to(repository: Repository, earlier: str, later: str) -> bool:
    return repository.merge_base(earlier, later) == earlier


def _time(repository: Repository, commit: str) -> datetime.datetime:
    return repository.commit(commit).committed_at


def _holds(repository: Repository, path: str) -> bool:
    return bool(repository.text("rev-parse", "--verify", "-q", f"HEAD:{path}", fine=(0, 1, 128)))


def _only(sources: Sequence[Followed]) -> str:
    if len(sources) > 1:
        names = ", ".join(source.name for source in sources)
        raise WrongState(
            f"This repository fits several sources: {names}. Choose one with "
            "`corrigenda link PROJECT_URL --name SOURCE`, or with CORRIGENDA_SOURCE."
        )
    return sources[0].name
