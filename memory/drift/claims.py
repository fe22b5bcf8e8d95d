"""What a scan is given, and what it gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from memory.checkout import GitCommit
from memory.formats.context.places import has_context_name


class Citation(NamedTuple):
    locator: str
    excerpt: str = ""

    def only_states(self, file: str) -> bool:
        """For an entry that stands in `file`: whether this is that file, or a context file.

        After a rename the entry still cites the old name, and rules are no evidence of themselves.
        """
        return bool(file) and (self.locator == file or has_context_name(self.locator))


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement to examine. `since` are commits at which it was taken to be true."""

    statement: str
    since: tuple[str, ...]
    context: str = ""
    citations: tuple[Citation, ...] = ()
    # Where a context file says it, and its lines as they are written there.
    file: str = ""
    line: int = 0
    raw: str = ""
    entry: int | None = None

    def line_of(self, name: str) -> int:
        """The line of its file on which `name` stands."""
        return self.line + self.raw.count("\n", 0, max(self.raw.find(name), 0))


@dataclass(frozen=True)
class Evidence:
    """What became of something that the repository held."""

    commit: GitCommit
    source: str
    says: str
    # The line of `source` that says so now, or the place of the one that was removed.
    line: int = 0
    # What the source said before the commit, where that is a line of it.
    said: str = ""
    is_gone: bool = True


@dataclass(frozen=True)
class Finding:
    """`name` is the part of the statement that is no longer true, and `now` its successor."""

    claim: Claim
    name: str
    now: str | None
    evidence: Evidence
    # Where `now` belongs: each is the start of `name` in the statement.
    places: tuple[int, ...] = ()
    # The citation that no longer holds, and the one that would.
    cited: Citation | None = None
    cites: Citation | None = None

    @property
    def outcome(self) -> str:
        return "gone" if self.evidence.is_gone else "differs"


class Unfound(NamedTuple):
    """A path, command or excerpt of which the repository shows no trace. That is not drift."""

    claim: Claim
    name: str
    cited: Citation | None = None


@dataclass
class Verdicts:
    findings: list[Finding] = field(default_factory=list)
    unfound: list[Unfound] = field(default_factory=list)
    # The claims in which something could be checked, and all of that held.
    true: list[Claim] = field(default_factory=list)
    # How many files the clone lacks.
    unread: int = 0


class Found(NamedTuple):
    """What a scan adds to a check."""

    name: str
    now: str
    said: str
    commit: dict[str, str]


class Edit(NamedTuple):
    at: int
    name: str
    now: str


def corrected(statement: str, edits: Iterable[Edit]) -> str:
    """The statement with each successor in place. Of edits that overlap, the later is made."""
    end = len(statement)
    for at, name, now in sorted(set(edits), reverse=True):
        if statement.startswith(name, at, end):
            statement, end = statement[:at] + now + statement[at + len(name) :], at
    return statement


def gist(name: str, commit: str, now: str | None, says: str) -> tuple[str, str, str]:
    """Findings with the same gist bring the same evidence, so the second is no news."""
    return name, commit, now or "".join(says.split())
