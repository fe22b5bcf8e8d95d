"""A signed head, for an auditor to keep elsewhere. Needs no database."""

import datetime
import json
from typing import IO, Any, NamedTuple, get_type_hints

from memory.chain.envelope import canonical, is_signed
from memory.errors import Invalid, Tampered

FORMAT = "corrigenda-checkpoint"
VERSION = 1
LARGEST = 16_384


class Foreign(Tampered):
    """The checkpoint and the ledger have nothing in common, so it may just be the wrong file."""


class Checkpoint(NamedTuple):
    project: str
    ledger: str
    root: str
    seq: int
    hash: str
    at: str
    signature: str = ""

    @classmethod
    def read(cls, file: IO[bytes]) -> "Checkpoint":
        try:
            fields = json.loads(file.read(LARGEST))
        except (ValueError, RecursionError):
            fields = None
        return cls.of(fields)

    @classmethod
    def of(cls, fields: Any) -> "Checkpoint":
        """The checkpoint in this JSON value, provided that its own root key signed it."""
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise Invalid(
                "That file is not a checkpoint. The ledger page offers one to download.",
                field="checkpoint",
            )
        if fields.get("v") != VERSION:
            raise Invalid(
                "The checkpoint has a version that this release cannot read.", field="checkpoint"
            )
        given = {name: value for name, value in fields.items() if name not in ("format", "v")}
        types = {name: type(value) for name, value in given.items()}
        if types != get_type_hints(cls) or not cls(**given)._is_signed():
            raise Tampered("The checkpoint does not match its signature.", field="checkpoint")
        return cls(**given)

    @property
    def signed(self) -> str:
        """An envelope begins with a brace and this never does, so neither can pass as the other."""
        fields = self._fields_with_format()
        del fields["signature"]
        return f"{FORMAT}\n{canonical(fields)}"

    def line(self) -> str:
        return canonical(self._fields_with_format()) + "\n"

    def require_ledger(self, ledger: str, root: str) -> None:
        if (ledger, root) != (self.ledger, self.root):
            raise Foreign(
                f"The checkpoint is of another ledger or root key than event 1 names. Either it is "
                f"another project's (it says {self.project!r}), or this ledger was made anew.",
                field="checkpoint",
            )

    def _fields_with_format(self) -> dict[str, Any]:
        return {"format": FORMAT, "v": VERSION, **self._asdict()}

    def _is_signed(self) -> bool:
        try:
            datetime.datetime.fromisoformat(self.at)
            return self.seq > 0 and is_signed(self.root, self.signed, self.signature)
        except ValueError:  # No time, or something that canonical JSON cannot hold.
            return False
