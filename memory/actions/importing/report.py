"""What an import did, or would do, with every record and every file."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memory.formats import statuses
from memory.formats.choices import NONE, Choices
from memory.formats.records import Layout
from memory.text.diff import Piece

OUTCOMES = (
    "pending", "current", "superseded", "retracted", "expired", "refused",
    "out_of_date", "unchanged", "skipped",
)  # fmt: skip
NAMED = 10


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
    date: datetime.date | None = None
    author: str = ""
    ended: datetime.date | None = None
    ends: tuple[str, str] | None = None
    # In its document, where the statement is as it was.
    changes: Sequence[Piece] = ()
    # A file that was left out, and that a user may ask for.
    can_be_included: bool = False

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
    # Proposals of earlier imports that were still waiting, and that this one does not ask for.
    withdrawn: list[int] = field(default_factory=list)
    # The encoding of each file that is not UTF-8.
    encodings: dict[str, str] = field(default_factory=dict)
    # All that applied: those that were given, and those that the source remembered.
    choices: Choices = NONE
    # How many records have each status word. The empty word is a missing status.
    status_words: Counter[str] = field(default_factory=Counter)
    layout: Layout | None = None
    # The known source that a new one is mostly a copy of.
    resembles: str = ""

    def remark(self, sentence: str) -> None:
        self.notice = f"{self.notice} {sentence}".strip()

    def meaning_of(self, word: str) -> str | None:
        return self.choices.statuses.get(word) or statuses.read(word)

    @property
    def unknown_statuses(self) -> dict[str, int]:
        return {word: n for word, n in self.status_words.most_common() if not self.meaning_of(word)}

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(row.outcome for row in self.rows)
        return {outcome: counted[outcome] for outcome in OUTCOMES if counted[outcome]}

    @property
    def last_withdrawn(self) -> int:
        return max(self.withdrawn, default=0)

    @property
    def withdrawals(self) -> str:
        some = ", ".join(map(str, self.withdrawn[:NAMED])) + ", …" * (len(self.withdrawn) > NAMED)
        return (
            f"This copy withdraws proposals that were waiting: {some}. "
            "If it is older than the last one, import that again."
        )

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
            "notice": self.notice,
            "unknown_statuses": self.unknown_statuses,
            "choices": [f"{name}={value}" for name, value in self.choices.as_options()],
            "resembles": self.resembles or None,
            "withdrawn": self.withdrawn,
        }
