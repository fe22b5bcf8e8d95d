"""What a user has settled about a source, because its files cannot tell."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from memory.errors import Invalid
from memory.formats import statuses
from memory.formats.records import Status
from memory.formats.tables.columns import FIELDS
from memory.text import globs
from memory.text.cleaning import clean_line

OUTCOMES: tuple[Status, ...] = (
    "current", "superseded", "retracted", "expired", "refused", "pending",
)  # fmt: skip
MOST = 200


@dataclass(frozen=True)
class Choices:
    """Stored with its source, under these names."""

    # The outcome of a status word, in lower case. The empty word stands for a missing status.
    statuses: dict[str, Status] = field(default_factory=dict)
    sheet: str = ""
    # The header of the column that holds a field. Empty: no column does.
    columns: dict[str, str] = field(default_factory=dict)
    # Whether the paths that match a pattern are read.
    paths: dict[str, bool] = field(default_factory=dict)
    # For files that are not Unicode.
    encoding: str = ""

    @classmethod
    def parse(
        cls,
        *,
        status: Iterable[str] = (),
        sheet: str | None = None,
        column: Iterable[str] = (),
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
    ) -> "Choices":
        """From options as they are typed: `Parked=refused`, `statement=Title`, `docs/**`."""
        return cls(
            dict(map(_status, _texts(status, "status"))),
            clean_line(sheet or "", "sheet", limit=globs.LONGEST),
            dict(map(_column, _texts(column, "column"))),
            dict.fromkeys(_texts(include, "include"), True)
            | dict.fromkeys(_texts(exclude, "exclude"), False),
        )

    def __or__(self, later: "Choices") -> "Choices":
        # Columns were chosen among those of one sheet.
        same_sheet = later.sheet in ("", self.sheet)
        return Choices(
            self.statuses | later.statuses,
            later.sheet or self.sheet,
            (self.columns if same_sheet else {}) | later.columns,
            {p: read for p, read in self.paths.items() if not later.overrules(p)} | later.paths,
            later.encoding or self.encoding,
        )

    def wants(self, path: str) -> bool | None:
        """None if no pattern matches. Of several, the longest decides."""
        matching = [pattern for pattern in self.paths if globs.matches(pattern, path)]
        return self.paths[max(reversed(matching), key=len)] if matching else None

    def overrules(self, earlier: str) -> bool:
        """A choice about a folder takes the place of earlier ones about what is in it."""
        return self.wants(earlier.lstrip("/")) is not None

    def as_options(self) -> list[tuple[str, str]]:
        return [
            *(("status", f"{word}={outcome}") for word, outcome in self.statuses.items()),
            *([("sheet", self.sheet)] if self.sheet else []),
            *(("column", f"{name}={header}") for name, header in self.columns.items()),
            *(("include" if read else "exclude", path) for path, read in self.paths.items()),
            *([("encoding", self.encoding)] if self.encoding else []),
        ]


NONE = Choices()


def _texts(given: Iterable[str], name: str) -> list[str]:
    texts = [text for each in given if (text := clean_line(each, name, limit=globs.LONGEST))]
    if len(texts) > MOST:
        raise Invalid(f"Give {name} at most {MOST} times.", field=name)
    return texts


def _status(option: str) -> tuple[str, Status]:
    word, equals, meaning = option.rpartition("=")
    outcome = statuses.read(meaning)
    if not equals or outcome not in OUTCOMES:
        raise Invalid(
            f"Write {option!r} as WORD=OUTCOME, with one of {', '.join(OUTCOMES)}. "
            "For a missing status, leave the word out.",
            field="status",
        )
    return word.strip().lower(), outcome


def _column(option: str) -> tuple[str, str]:
    name, equals, header = option.partition("=")
    if not equals or (name := name.strip().lower()) not in FIELDS:
        raise Invalid(
            f"Write {option!r} as FIELD=HEADER, with one of {', '.join(FIELDS)}.", field="column"
        )
    return name, header.strip()
