"""The folder that holds an installation's private database and secrets."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

DRAFT = ".corrigenda-draft-"


def is_root() -> bool:
    return os.geteuid() == 0


@dataclass(frozen=True)
class Home:
    """Nothing is created until something is written."""

    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        if chosen := os.environ.get("CORRIGENDA_HOME"):
            return cls(Path(chosen).expanduser().resolve())
        if is_root():
            return cls(Path("/var/lib/corrigenda"))
        return cls(platformdirs.user_data_path("corrigenda"))

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def read(self, name: str) -> str:
        try:
            return (self.path / name).read_text(encoding="utf-8").strip()
        except FileNotFoundError:
            return ""

    def write(self, name: str, text: str) -> None:
        self.create()
        with written_whole(self.path / name) as draft:
            draft.write_text(text + "\n", encoding="utf-8")
            if is_root():  # a command under sudo must not lock the service's own user out
                status = self.path.stat()
                os.chown(draft, status.st_uid, status.st_gid)

    def open_lock(self, name: str) -> int:
        self.create()
        return os.open(self.path / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o600)

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        lock = self.open_lock(name)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        finally:
            os.close(lock)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a mode-600 draft, which takes the place of `path` once it is safely on disk."""
    _remove_abandoned_drafts(path.parent)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=DRAFT)
    draft = Path(name)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield draft
        os.fsync(descriptor)
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        os.close(descriptor)
        draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """A writer's lock ends with it, however it dies. An empty draft may be about to get one."""
    for draft in folder.glob(f"{DRAFT}*"):
        with suppress(OSError), draft.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if draft.stat().st_size:
                draft.unlink()


def sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
