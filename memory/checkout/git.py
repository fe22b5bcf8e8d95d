"""Reading a repository through git. Nothing that the repository configures is ever run."""

import contextlib
import datetime
import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from memory.errors import Invalid, NotFound, Refusal

SYMLINK, SUBMODULE = "120000", "160000"

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "log.showSignature=false",
    "log.follow=false",
    "i18n.logOutputEncoding=UTF-8",
)
_ENVIRONMENT = {
    # A partial clone would fetch each missing file from its remote, by a program that it names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color")
_COMMIT = "--format=%H%x00%P%x00%aN%x00%aE%x00%at%x00%ct%x00%B"
# Few enough ids to fit a pipe's buffer, so that asking never waits for reading.
_ASKED_AT_ONCE = 50


class GitFailed(Refusal):
    code = "git"


@dataclass(frozen=True, slots=True)
class GitCommit:
    """`at` is when it was written, and `committed_at` when it took its place in the history."""

    id: str
    parents: tuple[str, ...]
    author: str
    email: str
    at: datetime.datetime
    committed_at: datetime.datetime
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class TreeItem(NamedTuple):
    """A file in a tree. A symlink's blob holds its target, and a submodule has no blob."""

    mode: str
    blob: str


@dataclass(frozen=True, slots=True)
class FileChange:
    """One file between two commits. A side on which it does not exist is empty."""

    old_path: str
    new_path: str
    old_blob: str
    new_blob: str


class Repository:
    """Close it, or use it in a `with`: it keeps one git process for reading files."""

    def __init__(self, folder: Path) -> None:
        """Opens the repository that `folder` is in. A bare one will do."""
        self.root = folder
        self._reader: subprocess.Popen[bytes] | None = None
        try:
            if self.text("rev-parse", "--is-inside-work-tree") == "true":
                self.root = Path(self.text("rev-parse", "--show-toplevel"))
        except GitFailed as failure:
            if "not a git repository" in failure.message:
                raise Invalid(f"{folder} is not in a git checkout.") from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if reader := self._reader:
            self._reader = None
            reader.kill()
            with contextlib.suppress(BrokenPipeError):
                reader.communicate()

    def run(self, *arguments: str, fine: Sequence[int] = (0,)) -> bytes:
        """What git prints. `fine` are the exit codes that are no failure."""
        with self._start(arguments, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            output, complaint = process.communicate()
        if process.returncode not in fine:
            raise GitFailed(f"git says: {complaint.decode(errors='replace').strip()}")
        return output

    def text(self, *arguments: str, fine: Sequence[int] = (0,)) -> str:
        return self.run(*arguments, fine=fine).decode(errors="replace").rstrip("\n")

    def find(self, revision: str) -> str | None:
        """The id of the commit that `revision` names, if this clone has it."""
        asked = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return self.text("rev-parse", *asked, fine=(0, 1, 128)) or None

    def resolve(self, revision: str) -> str:
        if found := self.find(revision):
            return found
        if revision == "HEAD":
            raise NotFound("This repository has no commit yet.")
        hint = " It is a shallow clone: run `git fetch --unshallow`." if self.is_shallow else ""
        raise NotFound(f"This repository has no commit {revision!r}.{hint}")

    @cached_property
    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def branch(self) -> str | None:
        """None on a detached head."""
        return self.text("symbolic-ref", "--quiet", "--short", "HEAD", fine=(0, 1)) or None

    def merge_base(self, one: str, other: str) -> str | None:
        return self.text("merge-base", "--end-of-options", one, other, fine=(0, 1)) or None

    def log(
        self, *revisions: str, paths: Iterable[str] = (), options: Sequence[str] = ()
    ) -> list[GitCommit]:
        """The commits that `git log` lists, newest first unless `options` say otherwise."""
        asked = (*_PLAIN_DIFF, *options, "--end-of-options", *revisions, "--", *_literal(paths))
        fields = iter(self.text("log", "-z", "--no-patch", _COMMIT, *asked).split("\0"))
        return [
            GitCommit(
                id, tuple(parents.split()), name, email, _time(at), _time(put), message.strip()
            )
            for id, parents, name, email, at, put, message in zip(*[fields] * 7, strict=False)
        ]

    def commit(self, revision: str) -> GitCommit:
        return self.log(revision, options=["--max-count=1"])[0]

    def blame(self, revision: str, path: str) -> list[str]:
        """For each line of a file, the commit with which it reached this branch."""
        options = ("--incremental", "--first-parent", "-w", "--no-textconv", "--ignore-revs-file=")
        commits: dict[int, str] = {}
        rows = iter(self.text("blame", *options, revision, "--", path).split("\n"))
        for header in filter(None, rows):
            commit, _, first, count = header.split()
            commits |= dict.fromkeys(range(int(first), int(first) + int(count)), commit)
            next(row for row in rows if row.startswith("filename "))
        return [commits[line] for line in sorted(commits)]

    def tree(self, revision: str, paths: Iterable[str] = ()) -> dict[str, TreeItem]:
        """Every file of a commit, or those at `paths`, by its path from the root."""
        options = ("-r", "-z", "--full-tree", "--end-of-options")
        listed = self.text("ls-tree", *options, revision, *_literal(paths))
        rows = (row.partition("\t") for row in listed.split("\0") if row)
        return {path: TreeItem(facts[:6], facts.rpartition(" ")[2]) for facts, _, path in rows}

    def changes(self, old: str, new: str, *, renames: bool = False) -> list[FileChange]:
        if not renames:
            return self._diff(old, new, "--no-renames")
        try:
            return self._diff(old, new, "-M", "-l3000")
        except GitFailed:
            # Git compares contents to find renames, and stops at a file that the clone lacks.
            changes = self.changes(old, new)
            wanted = {blob for change in changes for blob in (change.old_blob, change.new_blob)}
            lacking = wanted - {blob for blob, _ in self.blobs(filter(None, wanted))} - {""}
            apart = [change for change in changes if {change.old_blob, change.new_blob} & lacking]
            left_out = [f":(exclude,literal){c.old_path or c.new_path}" for c in apart]
            return self._diff(old, new, "-M", "-l3000", paths=left_out) + apart

    def blobs(self, ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each id with its content. Those that the clone lacks are left out."""
        waiting = (id for id in ids if id not in self._promised)
        while asked := list(islice(waiting, _ASKED_AT_ONCE)):
            yield from self._read(asked)

    def blob(self, id: str) -> bytes | None:
        return dict(self.blobs([id])).get(id)

    def grep(self, revision: str, text: str) -> list[str]:
        """The text files of a commit that hold `text`."""
        options = ("-l", "-z", "-I", "-F", "--no-textconv", "--no-color", "--no-recurse-submodules")
        found = self.text("grep", *options, "-e", text, revision, "--", fine=(0, 1))
        return [name.removeprefix(f"{revision}:") for name in found.split("\0") if name]

    def uncommitted(self, paths: Iterable[str] = ()) -> list[str]:
        """The tracked files that differ from the last commit."""
        # Git would pass each touched file through the filter that its attributes name.
        filters = self.text(
            "config", "-z", "--name-only", "--get-regexp", r"^filter\.", fine=(0, 1)
        )
        off = [part for name in filters.split("\0") if name for part in ("-c", f"{name}=")]
        options = ("--porcelain", "-z", "-uno", "--no-renames", "--ignore-submodules=all")
        listed = self.text(*off, "status", *options, "--", *_literal(paths))
        return [row[3:] for row in listed.split("\0") if row]

    @cached_property
    def _promised(self) -> frozenset[str]:
        """What a partial clone left on its remote. Asking for one of these would end the reader."""
        partial = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        if not self.text("config", "--get-regexp", partial, fine=(0, 1)):
            return frozenset()
        listed = self.text("rev-list", "--objects", "--all", "--quiet", "--missing=print")
        return frozenset(row[1:] for row in listed.split("\n"))

    def _read(self, ids: list[str]) -> list[tuple[str, bytes]]:
        self._reader = self._reader or self._start(
            ("cat-file", "--batch"), stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        questions, answers = self._reader.stdin, self._reader.stdout
        assert questions is not None
        assert answers is not None
        questions.write("".join(f"{id}\n" for id in ids).encode())
        questions.flush()
        found = []
        for id in ids:
            match answers.readline().split():
                case [_, kind, size]:
                    content = answers.read(int(size) + 1)[:-1]
                    found += [(id, content)] if kind == b"blob" else []
                case []:
                    self.close()
                    raise GitFailed(f"git could not read the object {id}. Try `git fsck`.")
        return found

    def _diff(
        self, old: str, new: str, *options: str, paths: Sequence[str] = ()
    ) -> list[FileChange]:
        asked = (*_PLAIN_DIFF, *options, "--end-of-options", old, new, "--", *paths)
        fields = iter(self.text("diff-tree", "-r", "-z", "--raw", *asked).split("\0"))
        changes = []
        for facts in filter(None, fields):
            _, _, before, after, status = facts.split()
            path = next(fields)
            match status[0]:
                case "A":
                    changes.append(FileChange("", path, "", after))
                case "D":
                    changes.append(FileChange(path, "", before, ""))
                case "R":
                    changes.append(FileChange(path, next(fields), before, after))
                case _:
                    changes.append(FileChange(path, path, before, after))
        return changes

    def _start(
        self, arguments: Sequence[str], *, stdin: int, stderr: int
    ) -> subprocess.Popen[bytes]:
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        try:
            return subprocess.Popen(
                ["git", "-C", str(self.root), "--no-pager", *settings, *arguments],
                env=os.environ | _ENVIRONMENT,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except FileNotFoundError:
            raise GitFailed("This needs git, which is not installed or not on the PATH.") from None


def _literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def _time(seconds: str) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(int(seconds or 0), datetime.UTC)
