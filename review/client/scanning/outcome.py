"""What came of a scan."""

from dataclasses import dataclass, field
from typing import Any, Self

from memory.drift.claims import Finding, Verdicts
from memory.syncing.remotes import url_of
from memory.text.cleaning import quotable

# Of a commit's message, as much as tells a reviewer what it was for.
MESSAGE = 1_000


@dataclass
class Listed:
    """A finding, and what the record has made of it. Its texts are fit to leave the checkout."""

    finding: Finding
    says: str
    commit: dict[str, str | None]
    check: int | None = None
    proposal: int | None = None
    is_new: bool = False
    # The file that the entry came from has stopped saying it, and a sync will tell the record.
    is_mended: bool = False

    @classmethod
    def of(cls, finding: Finding, address: str) -> Self:
        """`address` is the repository's, on the web."""
        cause = finding.evidence.commit
        commit = {
            "id": cause.id,
            "author": quotable(cause.author),
            "at": cause.at.isoformat().replace("+00:00", "Z"),
            "message": quotable(cause.message[:MESSAGE]),
            "url": url_of(address, cause.id, cause.message) or None,
        }
        return cls(finding, quotable(finding.evidence.says), commit)

    def as_json(self) -> dict[str, Any]:
        finding, claim = self.finding, self.finding.claim
        return {
            "entry": claim.entry,
            "statement": claim.statement,
            "context": claim.context,
            "name": finding.name,
            "outcome": finding.outcome,
            "source": finding.evidence.source,
            "says": self.says,
            "commit": self.commit,
            "now": finding.now,
            "check": self.check,
            "proposal": self.proposal,
        }


@dataclass
class ScanResult:
    examined: int
    report: Verdicts
    rows: list[Listed]
    # The project's address. Empty with no link.
    project: str = ""
    is_filed: bool = False
    withdrawn: list[int] = field(default_factory=list)
