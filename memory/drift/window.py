"""The commits between then and now, and the one among them that took something away."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property

from rapidfuzz import fuzz

from memory.checkout import FileChange, GitCommit
from memory.drift.claims import Evidence
from memory.drift.code import CodeFile
from memory.drift.states import TreeState

# Where a file holds something, as an offset.
Probe = Callable[[CodeFile], int | None]

MOST_MOVES = 20
QUOTED = 300
_ALIKE = 60


class History:
    """What the windows of one scan share."""

    def __init__(self, now: TreeState) -> None:
        self.now, self.contents = now, now.contents
        self.repository = now.contents.repository
        self.touching = cache(self._touching)
        self.changes = cache(self._changes)
        self.file = cache(self._file)
        self.since = cache(lambda commit: Window(self, commit))

    def last_touch(self, path: str, since: str) -> GitCommit | None:
        """The commit that last changed `path`. For a merge, that is one which it brought in."""
        commit, until = None, self.now.commit
        while commits := self.touching(path, since, until):
            commit = commits[-1]
            if len(commit.parents) < 2:
                break
            since, until = commit.parents[:2]
        return commit

    def _touching(self, path: str, since: str, until: str) -> list[GitCommit]:
        options = ["--first-parent", "--reverse"]
        return self.repository.log(f"{since}..{until}", paths=[path], options=options)

    def _changes(self, commit: GitCommit, renames: bool = False) -> list[FileChange]:
        if not commit.parents:
            return []
        return self.repository.changes(commit.parents[0], commit.id, renames=renames)

    def _file(self, commit: str, path: str) -> CodeFile | None:
        item = self.repository.tree(commit, paths=[path]).get(path)
        return self.contents.file(path, item.blob if item else "")


@dataclass(frozen=True)
class Loss:
    """A commit, and a file before and after it. `at` is where the old one held what was lost."""

    commit: GitCommit
    old: CodeFile
    new: CodeFile
    at: int

    @cached_property
    def counterpart(self) -> tuple[int, str | None]:
        """The number of the line that took the old one's place, and its text if it is like it."""
        old, new = ([line.strip() for line in f.text.split("\n")] for f in (self.old, self.new))
        index = self.old.number_at(self.at) - 1
        edits = SequenceMatcher(None, old, new).get_opcodes()
        _, _, _, start, end = next(edit for edit in edits if edit[1] <= index < edit[2])
        added = set(new) - set(old)
        # A line that was changed in place may look less like its old self than one that moved.
        scores = [
            (fuzz.ratio(old[index], line) + (25 if start <= number < end else -25), -number)
            for number, line in enumerate(new)
            if line in added
        ]
        score, number = max(scores, default=(0, 0))
        return (1 - number, new[-number]) if score >= _ALIKE else (min(start + 1, len(new)), None)

    @property
    def goes_on_alike(self) -> bool:
        """Whether the line after the counterpart is the one that came after the old line."""
        old, new = self.old.text.split("\n"), self.new.text.split("\n")
        return old[self.old.number_at(self.at) :][:1] == new[self.counterpart[0] :][:1]

    def evidence(
        self, name: str, *, differs: bool, now: tuple[CodeFile, int] | None = None
    ) -> Evidence:
        said = self.old.line_at(self.at).strip()[:QUOTED]
        if now:
            file, at = now
            says = file.line_at(at).strip()[:QUOTED]
            return Evidence(self.commit, file.path, says, file.number_at(at), said, False)
        if not self.new.text:
            return Evidence(self.commit, self.old.path, "The file was deleted.", said=said)
        number, line = self.counterpart
        says = line[:QUOTED] if line and differs else f"It no longer has {name}."
        return Evidence(self.commit, self.new.path, says, number, said, not (line and differs))


class Window:
    """From one earlier commit to now."""

    def __init__(self, history: History, commit: str) -> None:
        self.history, self.now, self.commit = history, history.now, commit
        self._changes = history.repository.changes(commit, self.now.commit)

    @cached_property
    def changed(self) -> TreeState:
        """The files that have since been changed or deleted, as they were."""
        blobs = {change.old_path: change.old_blob for change in self._changes if change.old_path}
        return TreeState(self.now.contents, self.commit, blobs)

    @cached_property
    def then(self) -> TreeState:
        added = {change.new_path for change in self._changes if not change.old_path}
        kept = {path: blob for path, blob in self.now.blobs.items() if path not in added}
        return TreeState(self.now.contents, self.commit, kept | self.changed.blobs)

    def loss(self, path: str, probe: Probe, among: Callable[[TreeState], list[str]]) -> Loss | None:
        """Follows what a file held, through any moves to files `among` a commit's, to its end."""
        since = self.commit
        for _ in range(MOST_MOVES):
            file = self.now.file(path)
            if file is None or probe(file) is not None:
                return None
            if not (loss := self._loss(path, probe, since, self.now.commit)):
                return None
            if not (moved := self._moved(loss, probe, among)):
                return self._renamed(loss)
            path, since = moved, loss.commit.id
        return None

    def _loss(self, path: str, probe: Probe, since: str, until: str) -> Loss | None:
        def lacks(commit: GitCommit) -> bool:
            file = self.history.file(commit.id, path)
            return file is not None and probe(file) is None

        commits = self.history.touching(path, since, until)
        index = bisect_left(commits, True, key=lacks)
        if index == len(commits):
            return None
        commit = commits[index]
        if len(commit.parents) > 1 and (merged := self._loss(path, probe, *commit.parents[:2])):
            return merged
        old = self.history.file(commits[index - 1].id if index else since, path)
        new = self.history.file(commit.id, path)
        at = probe(old) if old else None
        return Loss(commit, old, new, at) if old and new and at is not None else None

    def _moved(
        self, loss: Loss, probe: Probe, among: Callable[[TreeState], list[str]]
    ) -> str | None:
        changes = {c.new_path: c for c in self.history.changes(loss.commit) if c.new_path}
        after = TreeState(
            self.now.contents, loss.commit.id, {p: c.new_blob for p, c in changes.items()}
        )
        for file in after.files(among(after)):
            if probe(file) is not None:
                before = self.now.contents.file(file.path, changes[file.path].old_blob)
                if before is None or probe(before) is None:
                    return file.path
        return None

    def _renamed(self, loss: Loss) -> Loss:
        for change in [] if loss.new.text else self.history.changes(loss.commit, True):
            if change.old_path == loss.old.path and change.new_path:
                new = self.now.contents.file(change.new_path, change.new_blob)
                return Loss(loss.commit, loss.old, new or loss.new, loss.at)
        return loss
