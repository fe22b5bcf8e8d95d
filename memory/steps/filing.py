"""Filing proposals and import batches."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memory.ledger.append import Act, When
from memory.models import Batch, Proposal, ProposalKind
from memory.models.content import Content
from memory.text.cleaning import clean_line


@dataclass(frozen=True, slots=True)
class Filing:
    """A proposal whose texts have passed the gate."""

    kind: ProposalKind
    content: Content | None = None
    replaces: Sequence[int] = ()
    contradicted: str = ""
    reason: str = ""
    check: int | None = None
    revises: int | None = None
    batch: int | None = None
    undecided: bool = False


def file_proposal(
    act: Act, filing: Filing, *, effective: datetime.datetime | When = When.NOW
) -> int:
    data: dict[str, Any] = {
        "kind": filing.kind,
        "replaces": list(filing.replaces),
        "check": filing.check,
        "revises": filing.revises,
        "batch": filing.batch,
        "undecided": filing.undecided,
    }
    text = {"contradicted": filing.contradicted, "reason": filing.reason}
    if content := filing.content:
        data |= content.data() | {"fingerprint": act.fingerprint(content.statement)}
        text |= content.text()
    number = act.next_number(Proposal)
    act.emit("proposal.filed", number, data, text, effective=effective)
    return number


def mark_withdrawn(act: Act, number: int, note: str = "") -> None:
    act.emit("proposal.withdrawn", number, text={"note": note})


def mark_refused(
    act: Act, number: int, note: str, *, effective: datetime.datetime | When = When.NOW
) -> None:
    act.emit("proposal.refused", number, text={"note": note}, effective=effective)


def open_batch(act: Act, name: str, format: str, *, adopted: bool) -> int:
    words = {"name": clean_line(name, "name", required=True)}
    number = act.next_number(Batch)
    act.emit("batch.imported", number, {"format": format, "adopted": adopted}, words)
    return number
