"""Which of a repository's files are followed, and what they say."""

import contextlib
import posixpath
from collections.abc import Callable
from functools import partial

from memory.checkout import Repository
from memory.checkout.git import SUBMODULE, SYMLINK, TreeItem
from memory.errors import Empty, Invalid
from memory.formats import context, readers, selection
from memory.formats.choices import NONE, Choices
from memory.formats.context.folder import Parts, remembering
from memory.formats.records import File, Reading
from memory.limits import LIMITS
from memory.syncing.deliveries import Snapshot


def readings_of(
    snapshot: Snapshot, blob: Callable[[str], bytes], choices: Choices = NONE
) -> list[Reading]:
    readings = []
    for format, ids in (("context", snapshot.context), ("adr", snapshot.decisions)):
        if files := [File(path, blob(id)) for path, id in sorted(ids.items())]:
            with contextlib.suppress(Empty):
                # A file that is alone would be read whatever it is, as if a user had named it.
                folder = [*files, File(".git/")]
                readings.append(readers.read(folder, format=format, choices=choices))
    return readings


class Tree:
    """The files of a commit, which can be moved on to the next one."""

    def __init__(
        self, repository: Repository, items: dict[str, TreeItem], choices: Choices = NONE
    ) -> None:
        self.repository, self.items, self.choices = repository, items, choices
        self.snapshot = Snapshot()
        # Files that a partial clone lacks. The version before stands in for each, if there is one.
        self.lacking: set[str] = set()
        self._blobs: dict[str, bytes | None] = {}
        self._targets: set[str] = set()
        self._parts: Parts = {}
        self._select()

    def blob(self, id: str) -> bytes | None:
        if id not in self._blobs:
            self._blobs[id] = self.repository.blob(id)
        return self._blobs[id]

    def move(self, changes: dict[str, TreeItem | None]) -> bool:
        """Whether that changed the snapshot. `None` is a file that is gone."""
        before, followed = self.snapshot, self.snapshot.files.keys() | self._targets
        matters = any(
            path in followed or self._may_join(path, item) for path, item in changes.items()
        )
        for path, item in changes.items():
            if item:
                self.items[path] = item
            else:
                self.items.pop(path, None)
        if matters:
            self._select()
        return self.snapshot != before

    def real(self, path: str) -> str:
        """Where a symbolic link leads. Any other path is its own."""
        if (item := self.items.get(path)) is None or item.mode != SYMLINK:
            return path
        written = (self.blob(item.blob) or b"").decode(errors="replace")
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), written))

    def _may_join(self, path: str, item: TreeItem | None) -> bool:
        """Choosing anew takes long, so it is skipped where a file cannot have come to matter."""
        if context.has_context_name(path) or self.choices.wants(path):
            return True
        if (
            item is None
            or not _may_be_read(path, item)
            or (path in self.items and path not in self.lacking)
        ):
            return False
        if selection.is_filed_as_decision(path) or (
            selection.is_document(path) and selection.has_record_name(path)
        ):
            return True
        name = posixpath.basename(path).encode()
        return any(name in (self.blob(id) or b"") for id in self.snapshot.context.values())

    def _select(self) -> None:
        paths = [path for path, item in self.items.items() if _may_be_read(path, item)]
        listing = selection.Listing(paths, self.choices)
        chosen = listing.choose("context")[1]
        rules = [path for path in chosen if context.has_context_name(path) or listing.wants(path)]
        decisions: dict[str, str] = {}
        for path in _decision_records(listing, has_rules=bool(rules)):
            self._open(decisions, path)
        # The readers know what a context file brings along, so whatever they open is followed.
        opened: dict[str, str] = {}
        links = {path: self.real(path) for path in paths if self.items[path].mode == SYMLINK}
        files = [
            File(path, partial(self._open, opened, path), target=links.get(path, ""))
            for path in sorted(paths)
            if path not in decisions
        ]
        if rules:
            # If one cannot be read, it is the server that says so.
            with contextlib.suppress(Invalid), remembering(self._parts):
                readers.read(files, format="context", choices=self.choices)
        self._targets = {links[path] for path in links if path in opened or path in rules}
        self.snapshot = Snapshot(opened, decisions)

    def _open(self, opened: dict[str, str], path: str) -> bytes:
        item = self.items.get(self.real(path))
        if item is None or item.mode == SYMLINK:
            return b""
        id: str | None = item.blob
        if self.blob(item.blob) is None:
            self.lacking.add(path)
            id = self.snapshot.files.get(path)
        if id is None:
            return b""
        opened[path] = id
        return (self.blob(id) or b"")[: LIMITS.import_bytes]


def _may_be_read(path: str, item: TreeItem) -> bool:
    """Most of a repository is code, which the readers need not even be shown."""
    is_bare = "." not in path.rpartition("/")[2]
    is_text = is_bare or path.endswith((".yaml", ".yml", ".mdc")) or selection.may_hold_rules(path)
    return is_text and item.mode != SUBMODULE


def _decision_records(listing: selection.Listing, *, has_rules: bool) -> list[str]:
    """Those in folders named for decisions. Without context files, numbered documents too."""
    records = [
        path
        for path in listing.choose("adr")[1]
        if selection.is_filed_as_decision(path)
        or (not has_rules and selection.has_record_name(path))
    ]
    return [*records, *listing.metadata(records).values()] if records else []
