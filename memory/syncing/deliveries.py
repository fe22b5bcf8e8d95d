"""What a checkout sends to the server."""

import base64
import datetime
import hashlib
import json
from dataclasses import asdict, dataclass, field

from memory.formats.matching import wording

# How many of its latest commits a source remembers, to tell an older copy from a force-push.
TRAIL = 100


@dataclass(frozen=True)
class Snapshot:
    """The files that are followed at one commit, each as the id of its content."""

    context: dict[str, str] = field(default_factory=dict)
    decisions: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, str]:
        return self.context | self.decisions


@dataclass(frozen=True)
class Authored:
    """A commit, as git claims it. Where it is one of several, the lists tell which did what."""

    id: str
    author: str
    at: datetime.datetime
    message: str
    url: str = ""
    paths: list[str] = field(default_factory=list)
    # The `token_of` each statement that it brought in, and of each that it took out.
    said: list[str] = field(default_factory=list)
    unsaid: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Landing:
    """A state of the branch, when it got there, and the commits that made it, oldest first."""

    at: datetime.datetime
    snapshot: Snapshot
    commits: list[Authored]

    def blame(self, file: str, said: str = "", unsaid: str = "") -> Authored:
        """The last commit to write the new words, or else to remove the old or touch the file."""
        new, old, latest = token_of(said), token_of(unsaid), self.commits[::-1]
        suspects = (
            *(commit for commit in latest if new in commit.said),
            *(commit for commit in latest if old in commit.unsaid),
            *(commit for commit in latest if file in commit.paths),
        )
        return (*suspects, latest[0])[0]


@dataclass(frozen=True)
class Delivery:
    """One request of a sync, which takes effect as a whole or not at all."""

    name: str
    branch: str
    # The repository's web address, if its remote tells it.
    address: str
    # Where the sender saw the source stand. If it has moved on, another sync came between.
    after: str
    # Where it stands afterwards, then the commits before that one.
    trail: list[str]
    committed_at: datetime.datetime
    landings: list[Landing]
    # In base64, by id.
    blobs: dict[str, str]
    is_last: bool = True
    # The landings do not follow on from `after`, as after a force-push.
    is_rewritten: bool = False
    # Only some of the repository's files are here, so a later sync has the rest to catch up on.
    is_partial: bool = False
    force: bool = False
    dry_run: bool = False

    def as_json(self) -> bytes:
        return json.dumps(asdict(self), default=datetime.datetime.isoformat).encode()

    def blob(self, id: str) -> bytes:
        return base64.b64decode(self.blobs[id])


def token_of(statement: str) -> str:
    return hashlib.sha256(wording(statement).encode(errors="replace")).hexdigest()[:16]
