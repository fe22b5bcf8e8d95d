"""What the server tells a checkout: where its files differ from what was decided."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Decision:
    entry: int
    # "superseded", "retracted" or "expired". For a new entry, "added" or "edited".
    how: str
    reason: str
    decided_by: str


@dataclass(frozen=True)
class Correction:
    """A statement of a file that is to be replaced or removed, or else a new one."""

    entry: int
    file: str
    # Where it stood at the last sync. 0 for a new entry.
    line: int
    says: str
    should_say: list[str]
    decisions: list[Decision]
    context: str = ""
    # For a new entry: the heading that it goes under.
    heading: str = ""
    # It was the `nth`, from 0, of so many statements with these words in the file.
    nth: int = 0
    among: int = 1
    # Why it is not written, if that is known already.
    hindrance: str = ""
    successors: list[int] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def new_words(self) -> str:
        return "\n".join(self.should_say)


def commit_message(corrections: Sequence[Correction], address: str) -> str:
    """It quotes no statement: the diff has them, and a message cannot be erased."""
    told: dict[Decision, str] = {}
    for correction in corrections:
        for decision in correction.decisions:
            told.setdefault(decision, correction.file)
    files = list(dict.fromkeys(correction.file for correction in corrections))
    where = files[0] if len(files) == 1 else f"{len(files)} files"
    paragraphs = [f"Bring {where} in line with the record"]
    for decision, file in told.items():
        reason = f": {' '.join(decision.reason.split())}" if decision.reason else "."
        paragraphs.append(
            f"{file}: entry {decision.entry} was {decision.how}{reason}\n"
            f"Decided by {decision.decided_by}: {address}entries/{decision.entry}/"
        )
    return "\n\n".join(paragraphs)
