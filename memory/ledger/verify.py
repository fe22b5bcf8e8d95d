"""Checks a project's whole chain, and that the serving tables are what it says."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import Model

from memory import clock
from memory.errors import Tampered
from memory.ledger import tables
from memory.ledger.chain import Broken, Chain
from memory.ledger.envelope import Link
from memory.ledger.projection import Change, Happening, event_columns
from memory.ledger.snapshot import snapshot
from memory.models import (
    Actor,
    Assistant,
    Batch,
    Check,
    Conflict,
    Entry,
    Episode,
    Event,
    Head,
    Key,
    Membership,
    Project,
    Proposal,
    Text,
    Verification,
)
from memory.models.numbered import SPAN

PAGE = 2_000
PROJECTED = (Actor, Key, Membership, Assistant, Entry, Proposal, Check, Conflict, Episode, Batch)

Progress = Callable[[int], object]


def verify(project: Project, chain: Chain | None = None, advance: Progress = int) -> Verification:
    """Verify, and keep the result for the ledger page. `problem` names the first bad place."""
    chain = chain or Chain()
    problem = ""
    try:
        with snapshot():
            _verify(project, chain, advance)
    except Tampered as error:
        problem = error.message
    result = Verification(project=project, at=clock.now(), events=chain.seq, problem=problem)
    result.save()
    return result


def stored_events(project: Project) -> Iterator[list[tuple[dict[str, Any], Link]]]:
    """Every event's row and link, in order, a page at a time."""
    after = 0
    while rows := list(Event.objects.of(project, after=after).order_by("pk").values()[:PAGE]):
        texts = Text.objects.filter(pk__gte=rows[0]["id"], pk__lte=rows[-1]["id"])
        text_of = {pk: text for pk, *text in texts.values_list("pk", "salt", "body")}
        yield [
            (row, Link(row["envelope"], row["signature"], *text_of.get(row["id"], (None, None))))
            for row in rows
        ]
        after = rows[-1]["id"] % SPAN


def _verify(project: Project, chain: Chain, advance: Progress) -> None:
    comparison = Comparison(project)
    for page in stored_events(project):
        changes = []
        for row, link in page:
            happening = Happening(project.pk, chain.add(link), link)
            for column, value in event_columns(happening).items():
                if row[column] != value:
                    raise Broken(chain.seq, f"is stored with another {column} than was signed")
            try:
                changes += happening.changes()
            except (KeyError, TypeError, ValueError):
                raise Broken(chain.seq, "is not of a kind that this release knows") from None
        comparison.add(tables.merged(changes))
        advance(len(page))
    chain.finish()
    head = Head.objects.get(project=project)
    if head.seq > chain.seq:
        raise Broken(chain.seq + 1, f"is missing: the head stands at {head.seq}")
    if (head.seq, head.hash) != (chain.seq, chain.hash):
        raise Broken(chain.seq, "is not the one that the head names")
    comparison.finish()


class Comparison:
    """Compares changes with the tables as they stream by, in eight bytes a row.

    A column may differ from an event because a later event changed it. So each row has a bit per
    column, which says whether the table differs from the latest event to set that column.
    """

    EXISTS = 1 << 63

    def __init__(self, project: Project) -> None:
        self.project = project
        self.bits: dict[type[Model], array[int]] = defaultdict(lambda: array("Q"))

    def add(self, changes: list[Change]) -> None:
        by_model = defaultdict(list)
        for change in changes:
            by_model[change.model].append(change)
        for model, group in by_model.items():
            self._compare(model, group)

    def finish(self) -> None:
        for model, rows in self.bits.items():
            for number, bits in enumerate(rows):
                if differing := bits & ~self.EXISTS:
                    column = model._meta.fields[(differing & -differing).bit_length() - 1].name
                    raise Tampered(
                        f"The {column} of {_name(model, number)} is not what the ledger says."
                    )
        for model in PROJECTED:
            rows = self.bits[model]
            stored = model._default_manager.filter(project=self.project)
            if stored.count() != len(rows) - rows.count(0):
                known = {number for number, bits in enumerate(rows) if bits}
                extra = min({pk % SPAN for pk in stored.values_list("pk", flat=True)} - known)
                raise Tampered(f"No event created {_name(model, extra)}.")

    def _compare(self, model: type[Model], changes: list[Change]) -> None:
        names = [field.attname for field in model._meta.fields]
        place = {name: index for index, name in enumerate(names)}
        found = model._default_manager.filter(pk__in=[change.pk for change in changes])
        stored = {row[-1]: row for row in found.values_list(*names, "pk")}
        rows = self.bits[model]
        for change in changes:
            number, row = change.pk % SPAN, stored.get(change.pk)
            if row is None:
                raise Tampered(f"The ledger has {_name(model, number)}, but its row is missing.")
            if number >= len(rows):
                rows.extend([0] * (number + 1 - len(rows)))
            bits = rows[number] | self.EXISTS
            for name, value in change.columns.items():
                index = place[name]
                bits = bits & ~(1 << index) if row[index] == value else bits | 1 << index
            rows[number] = bits


def _name(model: type[Model], number: int) -> str:
    return "the project" if model is Project else f"{model._meta.verbose_name} {number}"
