"""What the hook remembers of a conversation, in the user's cache."""

import contextlib
import fcntl
import hashlib
import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from memory.text import excerpts
from review.client.hooks.loading import READ_AT_MOST, text_of

KEPT_SECONDS = 30 * 24 * 3600


@dataclass
class ConversationNotes:
    # The server's account of what it has said.
    told: dict[str, Any] | None = None
    repository: str = ""
    # Cited excerpts, each with how well its file `held` it at the last look.
    watched: list[dict[str, Any]] = field(default_factory=list)
    # The code of the failure that was last reported.
    trouble: str = ""
    quiet_until: float = 0

    def watch(self, cited: list[dict[str, Any]]) -> None:
        known = [{**each, "held": None} for each in self.watched]
        new = ({**each, "held": None} for each in cited if excerpts.tokens(each["excerpt"]))
        self.watched += [each for each in new if each not in known]

    def losses(self, root: Path, edited: list[str]) -> Iterator[str]:
        """Each once, unless the words come back. Any tool may have changed any watched file."""
        stopped = (self.told or {}).get("stopped", ())
        self.watched = [each for each in self.watched if each["entry"] not in stopped]
        for each in self.watched:
            entry, path, excerpt, before = (each[k] for k in ("entry", "path", "excerpt", "held"))
            if (root / path).is_dir() or len(text := text_of(root / path)) == READ_AT_MOST:
                continue
            ways = excerpts.loosely(excerpt), excerpts.strictly(excerpt)
            each["held"] = sum(bool(way.search(text)) for way in ways)
            if each["held"] < (1 if before is None else before):
                # Rarely needed, and its patterns take a fifth of the hook's time to compile.
                from memory.formats import notices

                by_edit = before is not None or path in edited
                yield notices.lost_excerpt(entry, path, excerpt, by_edit=by_edit)


@contextlib.contextmanager
def remembered(name: str, *, afresh: bool) -> Iterator[ConversationNotes]:
    """Locked, because a program runs the hooks of several tools at once."""
    folder = platformdirs.user_cache_path("corrigenda-client")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if afresh:
        _prune(folder)
    with (folder / hashlib.sha256(ascii(name).encode()).hexdigest()[:32]).open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        try:
            notes = ConversationNotes() if afresh else ConversationNotes(**json.load(file))
        except (ValueError, TypeError):
            notes = ConversationNotes()
        yield notes
        file.truncate(0)
        json.dump(asdict(notes), file)


def _prune(folder: Path) -> None:
    for file in folder.iterdir():
        with contextlib.suppress(OSError):
            if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()
