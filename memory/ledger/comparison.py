"""Compares what events say with the serving tables, as the events stream by."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db import DataError
from django.db.models import Model, Q

from memory.errors import Tampered
from memory.ledger.projection import RowChange
from memory.models import (
    Actor,
    Assignment,
    Assistant,
    Batch,
    Check,
    Comment,
    Commit,
    Conflict,
    Entry,
    Episode,
    Event,
    Key,
    Membership,
    Motion,
    Owner,
    Project,
    Proposal,
    Token,
)
from memory.models.numbered import SPAN, row_id

# The tables that the ledger determines, and what its subjects call their rows.
NOUNS: dict[type[Model], str] = {
    Project: "project",
    Actor: "actor",
    Key: "key",
    Membership: "member",
    Assistant: "assistant",
    Token: "token",
    Entry: "entry",
    Proposal: "proposal",
    Check: "check",
    Conflict: "conflict",
    Episode: "episode",
    Batch: "batch",
    Motion: "motion",
    Commit: "commit",
    Comment: "comment",
    Assignment: "assignment",
    Owner: "owner",
}

KNOWN = 1 << 63
MISSING = 1 << 62


class Mismatch(NamedTuple):
    model: type[Model]
    number: int
    problem: str

    @property
    def subject(self) -> str:
        return subject_of(self.model, self.number)


class Comparison:
    """Takes eight bytes a row.

    A column may differ from an event because a later event changed it. So each row has a bit per
    column, which says whether the table differs from the latest event to set that column.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self._bits: dict[type[Model], array[int]] = {model: array("Q") for model in NOUNS}

    def add(self, changes: list[RowChange]) -> None:
        by_model = defaultdict(list)
        for change in changes:
            by_model[change.model].append(change)
        for model, group in by_model.items():
            self._compare(model, group)

    def differences(self) -> Iterator[Mismatch]:
        """Rows that are missing, or are not what their events say."""
        for model, rows in self._bits.items():
            for number, bits in enumerate(rows):
                if bits & MISSING:
                    problem = f"The ledger has {name_of(model, number)}, but its row is missing."
                    yield Mismatch(model, number, problem)
                elif differing := bits & ~KNOWN:
                    column = model._meta.fields[(differing & -differing).bit_length() - 1].name
                    problem = (
                        f"The {column} of {name_of(model, number)} is not what the ledger says."
                    )
                    yield Mismatch(model, number, problem)

    def has_events(self, model: type[Model], number: int) -> bool:
        rows = self._bits[model]
        return 0 <= number < len(rows) and bool(rows[number])

    def stranger(self, events: int) -> str | None:
        """Names a row that passes as this project's, and that no event accounts for."""
        base = row_id(self.project.pk, 0)
        ours = Q(project=self.project) | Q(pk__gte=base, pk__lt=base + SPAN)
        for model, rows in self._bits.items():
            if model is Project:
                continue
            stored = model._default_manager.filter(ours)
            if stored.count() > sum(1 for bits in rows if bits and not bits & MISSING):
                for pk in stored.order_by("pk").values_list("pk", flat=True).iterator():
                    if not self.has_events(model, pk - base):
                        return _unaccounted(model, pk, base)
        others = Event.objects.filter(ours).exclude(pk__gt=base, pk__lte=base + events)
        for pk in others.values_list("pk", flat=True)[:1]:
            return f"Event row {pk} is filed under this project, but is no part of its chain."
        return None

    def _compare(self, model: type[Model], changes: list[RowChange]) -> None:
        names = [field.attname for field in model._meta.fields]
        stored = _fetch(model, names, [change.pk for change in changes])
        place = {name: (index, 1 << index) for index, name in enumerate(names)}
        rows = self._bits[model]
        for change in changes:
            number = 0 if model is Project else change.pk % SPAN
            if number >= len(rows):
                rows.extend([0] * (number + 1 - len(rows)))
            row = stored.get(change.pk)
            if row is None:
                rows[number] = KNOWN | MISSING
                continue
            bits = rows[number] | KNOWN
            for name, value in change.columns.items():
                index, bit = place[name]
                if row[index] != value:
                    bits |= bit
                elif bits & bit:
                    bits ^= bit
            rows[number] = bits


def _fetch(model: type[Model], names: list[str], pks: list[int]) -> dict[int, tuple]:
    is_a_run = max(pks) - min(pks) < len(pks)
    found = model._default_manager.filter(
        Q(pk__gte=min(pks), pk__lte=max(pks)) if is_a_run else Q(pk__in=pks)
    )
    try:
        return {row[-1]: row for row in found.values_list(*names, "pk")}
    except DataError:
        first, last = name_of(model, min(pks) % SPAN), name_of(model, max(pks) % SPAN)
        raise Tampered(f"A row from {first} to {last} holds an impossible value.") from None


def _unaccounted(model: type[Model], pk: int, base: int) -> str:
    if 0 <= pk - base < SPAN:
        return f"No event created {name_of(model, pk - base)}."
    return f"No event put {name_of(model, pk % SPAN)} of another project (row {pk}) in this one."


def name_of(model: type[Model], number: int) -> str:
    return "the project" if model is Project else f"{model._meta.verbose_name} {number}"


def subject_of(model: type[Model], number: int) -> str:
    """The subject of the events that determine a row."""
    if model is Project or (model is Key and number == Key.ROOT_NUMBER):
        return f"project:{Key.ROOT_NUMBER}"
    return f"{NOUNS[model]}:{number}"
