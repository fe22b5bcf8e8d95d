"""A repository at one commit, searchable by path and by word."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from memory.checkout import Repository
from memory.checkout.git import SUBMODULE
from memory.drift.code import CodeFile, is_aside, is_code

# A longer file is data, or generated.
LONGEST = 1_000_000

_WORD = re.compile(rb"[\w\x80-\xff]+")
_ONLY_WORDS = bytes(byte if _WORD.match(bytes([byte])) else ord(" ") for byte in range(256))


def words_of(text: str) -> frozenset[bytes]:
    return frozenset(_WORD.findall(text.encode()))


class Contents:
    """The files of all commits. Each is searched once, for all the words that a scan wants."""

    def __init__(self, repository: Repository, wanted: Iterable[str]) -> None:
        self.repository = repository
        self.lacking: set[str] = set()
        self._wanted = frozenset(word for text in wanted for word in words_of(text))
        self._holders: dict[bytes, set[str]] = defaultdict(set)
        self._searched: set[str] = set()
        self.file = lru_cache(maxsize=2_000)(self._file)

    def search(self, blobs: Iterable[str]) -> None:
        new = set(blobs) - self._searched
        self._searched |= new
        for blob, data in self.repository.blobs(sorted(new)):
            new.remove(blob)
            if len(data) <= LONGEST and b"\0" not in data[:8_000]:
                for word in self._wanted.intersection(data.translate(_ONLY_WORDS).split()):
                    self._holders[word].add(blob)
        self.lacking |= new

    def holding(self, text: str) -> set[str]:
        """The searched blobs that have every word of `text`."""
        holders = sorted((self._holders[word] for word in words_of(text)), key=len)
        return holders[0].intersection(*holders[1:]) if holders else set()

    def _file(self, path: str, blob: str) -> CodeFile | None:
        data = self.repository.blob(blob) if blob else b""
        if data is None:
            self.lacking.add(blob)
            return None
        return CodeFile(path, data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))


class TreeState:
    """Some files of one commit: all of them, or those that have changed since."""

    def __init__(self, contents: Contents, commit: str, blobs: dict[str, str]) -> None:
        self.contents, self.commit, self.blobs = contents, commit, blobs

    @classmethod
    def whole(cls, contents: Contents, commit: str) -> "TreeState":
        tree = contents.repository.tree(commit).items()
        blobs = {path: "" if item.mode == SUBMODULE else item.blob for path, item in tree}
        return cls(contents, commit, blobs)

    def file(self, path: str) -> CodeFile | None:
        """None if the clone lacks it. A file that does not exist is empty."""
        return self.contents.file(path, self.blobs.get(path, ""))

    def files(self, paths: Iterable[str]) -> Iterator[CodeFile]:
        return filter(None, map(self.file, paths))

    def holding(self, text: str) -> list[str]:
        """The code files that have every word of `text`, the likeliest to define it first."""
        by_blob = self._code
        paths = [path for blob in self.contents.holding(text) for path in by_blob.get(blob, ())]
        plain = text.lower().replace("_", "")
        return sorted(
            paths, key=lambda p: (is_aside(p), plain not in p.lower().replace("_", ""), p)
        )

    def ending_in(self, name: str) -> list[str]:
        """The files and folders whose path ends so. A file's own ending may be left off."""
        files = [path for path in self.blobs if name in path]
        folders = {path[:at] for path in files for at in _slashes(path)}
        return sorted(
            {path for path in (*files, *folders) if f"/{path}".endswith(f"/{name}")}
            | {path for path in files if f"/{stem(path)}".endswith(f"/{name}")}
        )

    def has(self, path: str) -> bool:
        return path in self.blobs or path in self.folders

    @cached_property
    def folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self.blobs:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _code(self) -> dict[str, list[str]]:
        by_blob = defaultdict(list)
        for path, blob in self.blobs.items():
            if blob and is_code(path):
                by_blob[blob].append(path)
        self.contents.search(by_blob)
        return by_blob


def stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def _slashes(path: str) -> list[int]:
    return [at for at, character in enumerate(path) if character == "/"]
