"""A branch's history, as the landings that changed what its files say."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from memory.checkout import GitCommit, Repository
from memory.checkout.git import TreeItem
from memory.errors import Invalid
from memory.formats import readers
from memory.formats.choices import NONE, Choices
from memory.formats.records import DROPPED, File
from memory.syncing import remotes
from memory.syncing.deliveries import Authored, Landing, token_of
from memory.syncing.snapshots import Tree

_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--root", "--format=%H", "--no-color")

Changes = dict[str, TreeItem | None]


class BranchHistory:
    """From `start`, or from the very beginning. `within` narrows it to some files or folders."""

    def __init__(
        self,
        repository: Repository,
        start: str | None,
        head: str,
        within: Sequence[str] = (),
        choices: Choices = NONE,
    ) -> None:
        self.repository, self.head = repository, head
        self.address = remotes.address_of(repository)
        self.tree = Tree(repository, repository.tree(start, within) if start else {}, choices)
        self._range = f"{start}..{head}" if start else head
        self._within = [f":(literal){path}" for path in within]
        self._said: dict[str, frozenset[str]] = {}

    def landings(self) -> Iterator[tuple[str, Landing]]:
        """Each with its commit on the branch. A merge stands for the commits that it brought."""
        for id, changes, paths in self._moves():
            commit = self.repository.commit(id)
            authored = self._authored(commit, commit)
            if len(commit.parents) > 1:
                commits = self._merged(commit, paths) or [authored]
            else:
                commits = [replace(authored, paths=sorted(paths & changes.keys()))]
            yield id, Landing(commit.committed_at, self.tree.snapshot, commits)

    def net(self) -> Landing | None:
        """All of it as one landing. None if no commit touched a file that is followed."""
        commits, last = [], None
        for id, _, paths in self._moves():
            last = self.repository.commit(id)
            merged = self._merged(last, paths) if len(last.parents) > 1 else []
            commits += merged or [self._told(last, last, paths)]
        return Landing(last.committed_at, self.tree.snapshot, commits) if last else None

    def as_it_stands(self) -> Landing:
        head = self.repository.commit(self.head)
        return Landing(head.committed_at, self.tree.snapshot, [self._authored(head, head)])

    def _moves(self) -> Iterator[tuple[str, Changes, set[str]]]:
        """The commits that changed the snapshot, with the files followed before or after."""
        asked = ("--first-parent", "-m", "--reverse", "--end-of-options", self._range)
        for id, changes in _changes(
            self.repository.text("log", *_RAW, *asked, "--", *self._within)
        ):
            before = self.tree.snapshot.files
            if self.tree.move(changes):
                followed = {*before, *self.tree.snapshot.files}
                yield id, changes, followed | set(map(self.tree.real, followed))

    def _merged(self, merge: GitCommit, paths: Collection[str]) -> list[Authored]:
        brought = self.repository.log(
            f"{merge.parents[0]}..{merge.id}", paths=paths, options=["--no-merges", "--reverse"]
        )
        return [self._told(commit, merge, paths) for commit in brought]

    def _told(self, commit: GitCommit, landed: GitCommit, paths: Collection[str]) -> Authored:
        """With what it brought into these files, and took out of them."""
        new = self.repository.tree(commit.id, paths)
        old = self.repository.tree(commit.parents[0], paths) if commit.parents else {}
        touched = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
        before, after = (
            {token for path in touched if path in side for token in self._tokens(path, side[path])}
            for side in (old, new)
        )
        return replace(
            self._authored(commit, landed),
            paths=touched,
            said=sorted(after - before),
            unsaid=sorted(before - after),
        )

    def _tokens(self, path: str, item: TreeItem) -> frozenset[str]:
        if item.blob not in self._said:
            self._said[item.blob] = frozenset()
            with contextlib.suppress(Invalid):
                records = readers.read([File(path, self.tree.blob(item.blob) or b"")]).records
                said = (record.statement for record in records if record.status not in DROPPED)
                self._said[item.blob] = frozenset(map(token_of, said))
        return self._said[item.blob]

    def _authored(self, commit: GitCommit, landed: GitCommit) -> Authored:
        url = remotes.url_of(self.address, commit.id, landed.message)
        return Authored(commit.id, commit.author, commit.at, commit.message, url)


def _changes(log: str) -> Iterator[tuple[str, Changes]]:
    """Reads `git log --raw -z`: a commit's id, then the facts and the path of each change."""
    fields = (field for field in log.split("\0") if field)
    id, changes = "", Changes()
    for field in fields:
        if field.lstrip("\n").startswith(":"):
            _, mode, _, blob, status = field.split()
            changes[next(fields)] = None if status == "D" else TreeItem(mode, blob)
        else:
            if changes:
                yield id, changes
            id, changes = field.strip(), Changes()
    if changes:
        yield id, changes
