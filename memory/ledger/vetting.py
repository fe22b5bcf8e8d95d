"""No act signs what it took from a row that does not match the ledger."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from django.db.models import Model

from memory.errors import Tampered
from memory.ledger.comparison import NOUNS, name_of, subject_of
from memory.ledger.projection import Columns, Payload
from memory.ledger.replay import first_difference, replayed
from memory.models import Project
from memory.models.numbered import SPAN, Numbered, row_id, row_ids, whole_rows
from memory.models.reliance import RowKey, noting, rely_on

AT_ONCE = 2_000
_MODELS = {noun: model for model, noun in NOUNS.items()}

Row = TypeVar("Row", bound=Numbered)


class Vetting:
    """The rows that one act has read, or that its events change or name. Each is checked once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.noted: set[RowKey] = set()
        # The first number that it gives out for each model: no event may have used it.
        self.first_new: set[RowKey] = set()
        self._sound: set[RowKey] = set()

    def note_event(self, number: int, payload: Payload) -> None:
        named: list[tuple[str, Any]] = [(payload.TYPE.partition(".")[0], number)]
        named += [(noun, getattr(payload, name)) for name, noun in payload.HOLDS.items()]
        for noun, value in named:
            if noun == NOUNS[Project]:
                rely_on(Project, [self.project.pk])
            elif value and noun in _MODELS:
                numbers = [value] if isinstance(value, int) else value
                rely_on(_MODELS[noun], row_ids(self.project.pk, numbers))

    def trust(self, rows: Iterable[RowKey]) -> None:
        """These are the act's own work."""
        self._sound.update(rows)

    def require_sound(self) -> None:
        """Call it while the tables and the stored events stand at the same head."""
        rows = [row for row in (self.noted - self._sound) | self.first_new if self._is_ours(*row)]
        self.noted.clear()
        self.first_new.clear()
        rows.sort(key=lambda row: (NOUNS[row[0]], row[1]))
        for start in range(0, len(rows), AT_ONCE):
            self._require(rows[start : start + AT_ONCE])
        self._sound.update(rows)

    def _is_ours(self, model: type[Model], pk: int) -> bool:
        return model in NOUNS and (pk if model is Project else pk // SPAN) == self.project.pk

    def _require(self, rows: Collection[RowKey]) -> None:
        signed, broken = _as_signed(self.project, rows)
        for error in broken:
            raise Tampered(f"{error.message} Run `corrigenda verify`.")
        stored = _as_stored(rows)
        for model, pk in rows:
            if problem := _problem(
                name_of(model, pk % SPAN), stored.get((model, pk)), signed.get((model, pk))
            ):
                raise Tampered(f"{problem} Run `corrigenda verify`.")


def signed_rows(project: Project, model: type[Row], numbers: Iterable[int]) -> dict[int, Row]:
    """These rows as their events give them, in order, whatever the table says."""
    keys: list[RowKey] = [(model, row_id(project.pk, number)) for number in sorted(set(numbers))]
    found: dict[int, Row] = {}
    for start in range(0, len(keys), AT_ONCE):
        chunk = keys[start : start + AT_ONCE]
        signed, _ = _as_signed(project, chunk)
        found |= {key[1] % SPAN: model(**signed[key]) for key in chunk if key in signed}
    return found


def signed_project(project: Project) -> Project:
    signed, broken = _as_signed(project, [(Project, project.pk)])
    for error in broken:
        raise error
    return Project(pk=project.pk, **signed.get((Project, project.pk), {}))


def _as_signed(
    project: Project, rows: Collection[RowKey]
) -> tuple[dict[RowKey, Columns], list[Tampered]]:
    with noting(None):
        changes, broken = replayed(project, {subject_of(m, pk % SPAN) for m, pk in rows})
    whole = (c for c in changes if c.creates or not issubclass(c.model, Numbered))
    return {(change.model, change.pk): change.columns for change in whole}, broken


def _as_stored(rows: Iterable[RowKey]) -> dict[RowKey, Model]:
    pks = defaultdict(list)
    for model, pk in rows:
        pks[model].append(pk)
    with noting(None):
        return {(model, row.pk): row for model in pks for row in whole_rows(model, pks[model])}


def _problem(name: str, stored: Model | None, signed: Columns | None) -> str | None:
    if stored is None:
        return f"The ledger has {name}, but its row is missing." if signed else None
    if signed is None:
        return f"No event created {name}."
    column = first_difference(stored, signed)
    return column and f"The {column} of {name} is not what the ledger says."
