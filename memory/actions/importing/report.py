"""What an import did, or would do, with every record and every file."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

OUTCOMES = (
    "pending", "current", "superseded", "retracted", "expired", "refused",
    "out_of_date", "unchanged", "skipped",
)  # fmt: skip


@dataclass(slots=True)
class Row:
    ref: str
    outcome: str = "unchanged"
    entry: int | None = None
    proposal: int | None = None
    replaced_by: tuple[str, ...] = ()
    note: str = ""
    # For people, and not part of the JSON. `was` is the statement that a proposal would retire.
    statement: str = ""
    context: str = ""
    was: str = ""

    def remark(self, sentence: str) -> None:
        self.note = f"{self.note} {sentence}".strip()


@dataclass
class Report:
    name: str
    format: str
    rows: list[Row] = field(default_factory=list)
    adopted: bool = False
    dry_run: bool = False
    # The batch in the queue. None if nothing was filed.
    batch: int | None = None
    notice: str = ""
    # The encoding of each file that is not UTF-8.
    encodings: dict[str, str] = field(default_factory=dict)

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(row.outcome for row in self.rows)
        return {outcome: counted[outcome] for outcome in OUTCOMES if counted[outcome]}

    def as_json(self) -> dict[str, Any]:
        return {
            "records": [
                {
                    "ref": row.ref,
                    "outcome": row.outcome,
                    "entry": row.entry,
                    "proposal": row.proposal,
                    "replaced_by": list(row.replaced_by),
                    "note": row.note,
                }
                for row in self.rows
            ],
            "encodings": self.encodings,
        }
