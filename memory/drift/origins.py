"""The commits at which statements were written, which is when they are taken to have been true."""

import contextlib
import datetime
import os
from functools import cache, cached_property, partial
from pathlib import Path

from memory.checkout import GitFailed, Repository
from memory.errors import Invalid
from memory.formats import context, readers, selection
from memory.formats.records import File, Record
from memory.limits import LIMITS

# How far back a statement is looked for once its file has stopped saying it.
MOST_VERSIONS = 100


class Origins:
    def __init__(self, repository: Repository, head: str) -> None:
        self.repository, self.head = repository, head
        self._versions = cache(self._list_versions)
        self._records = cache(self._read)
        self._blame = cache(repository.blame)

    def path_of(self, locator: str) -> str | None:
        """The file that an import named so. It may have been given a folder's name, or none."""
        if locator in self._paths:
            return locator
        above = (path for path in self._paths if locator.endswith(f"/{path}"))
        below = [path for path in self._paths if path.endswith(f"/{locator}")]
        return max(above, key=len, default=below[0] if len(below) == 1 else None)

    def record_now(self, path: str, statement: str) -> Record | None:
        """None if the file no longer says it."""
        return self._records(self.head, path).get(statement)

    def written(self, path: str, statement: str) -> tuple[str, ...]:
        """The last and the first commit to write a line of it, if the file has ever said it."""
        for commit in self._versions(path):
            if record := self._records(commit, path).get(statement):
                with contextlib.suppress(GitFailed):  # A partial clone may lack a version.
                    lines = self._blame(commit, path)[record.line - 1 :]
                    own = set(lines[: record.raw.count("\n") + 1])
                    commits = sorted(own, key=lambda id: self._places.get(id, 0))
                    return tuple(dict.fromkeys([*commits[:1], *commits[-1:]]))
                return (commit,)
        return ()

    def at(self, moment: datetime.datetime) -> tuple[str, ...]:
        """Where the branch stood at a time. Commits of that very second count on both sides."""
        second = int(moment.timestamp())
        then = next((id for id, at in self._history if at <= second), None)
        before = next((id for id, at in self._history if at < second), self._history[-1][0])
        return tuple(dict.fromkeys([then or before, before]))

    def before(self, commit: str) -> tuple[str, ...]:
        """Its parent, if the commit has led to the one that is scanned."""
        return self._parents.get(commit, ())[:1]

    def has(self, commit: str) -> bool:
        return commit in self._parents

    @cached_property
    def _history(self) -> list[tuple[str, int]]:
        listed = self.repository.text("rev-list", "--first-parent", "--timestamp", self.head)
        return [(id, int(at)) for at, id in map(str.split, listed.split("\n"))]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {id: place for place, (id, _) in enumerate(self._history)}

    @cached_property
    def _parents(self) -> dict[str, tuple[str, ...]]:
        rows = map(str.split, self.repository.text("rev-list", "--parents", self.head).split("\n"))
        return {id: tuple(parents) for id, *parents in rows}

    @cached_property
    def _paths(self) -> set[str]:
        return set(self.repository.tree(self.head))

    def _list_versions(self, path: str) -> list[str]:
        options = ["--first-parent", f"--max-count={MOST_VERSIONS}"]
        commits = self.repository.log(self.head, paths=[path], options=options)
        return [self.head, *(commit.id for commit in commits[1:])]

    def _read(self, commit: str, path: str) -> dict[str, Record]:
        item = self.repository.tree(commit, [path]).get(path)
        data = self.repository.blob(item.blob) if item else None
        try:
            records = context.read([File(path, data or b"")]).records
        except Invalid:
            return {}
        # An entry may have been imported when the file was cut into other rules.
        cuts = [each for record in records for each in (record, *record.formerly)]
        return {record.statement: record for record in reversed(cuts)}


def own_rules(repository: Repository) -> list[Record]:
    """What the checkout's context files say as they stand, committed or not."""
    listed = repository.text("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    root = repository.root.resolve()
    paths = {
        p for p in listed.split("\0") if selection.is_document(p) or context.is_context_file(p)
    }
    files = []
    for path in sorted(paths):
        real = Path(os.path.realpath(root / path))
        target = real.relative_to(root).as_posix() if real.is_relative_to(root) else ""
        # A link may lead out of the checkout, or to a file that git ignores.
        if target in paths and real.is_file():
            opened = cache(partial(_opened, real))
            files.append(File(path, opened, target="" if target == path else target))
    if not any(context.is_context_file(file.path) for file in files):
        raise Invalid("There is no context file here, such as AGENTS.md or .cursor/rules/*.mdc.")
    return readers.read(files, format="context").records


def _opened(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(LIMITS.import_bytes)
