"""The one read path: a fresh snapshot, entries checked against the ledger, and a receipt."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from memory import clock, tokens
from memory.errors import NotFound, Tampered
from memory.ledger.replay import problems, require_intact
from memory.ledger.snapshot import snapshot
from memory.models import Actor, Alert, Commit, Entry, ReceiptKind, graph
from memory.models.numbered import MAX_NUMBER, Numbered, NumberedQuerySet, row_id, whole_rows
from memory.permissions import NO_SUCH_PROJECT, Caller, Right, unless_deleted
from memory.reads.marks import DOUBTFUL, attach_marks
from memory.reads.overdue import Overdue
from memory.reads.receipts import OpenReceipt
from memory.sql import fetch
from memory.steps.acting import settle_due_dates

Row = TypeVar("Row", bound=Numbered)

_NAMED = ("author", "accepted_by", "proposed_by", "decided_by", "granted_by", "grantor")
_COMMITS = ("commit", "retired_commit")

# All that a read needs before it begins, in one round trip.
_OPENING = """
    SELECT seq, hash, is_nested, ARRAY(
        SELECT number FROM memory_entry
        WHERE id BETWEEN %(first)s AND %(last)s AND pinned AND state = 'current' ORDER BY id
    ), ARRAY(
        SELECT number FROM memory_entry
        WHERE project_id = %(project)s AND state = 'current' AND ends_on < %(today)s
    ), EXISTS (
        SELECT FROM memory_comment
        WHERE is_open AND id BETWEEN %(first)s AND %(last)s AND asks_id = %(reader)s
    ) FROM memory_head WHERE project_id = %(project)s
"""


class Position(NamedTuple):
    seq: int
    hash: str


class Read:
    """One reader's view of a project at one head. Get one from `reading`."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.project = caller.project
        values = {
            "project": self.project.pk,
            "first": row_id(self.project.pk, 1),
            "last": row_id(self.project.pk, MAX_NUMBER),
            "today": self.project.today(),
            "reader": caller.actor.pk,
        }
        if not (opening := fetch(_OPENING, values, prepared=True)):
            raise NotFound(NO_SUCH_PROJECT)
        [(seq, hash, is_nested, pins, self._due, is_asked)] = opening
        self.is_settled: bool = is_nested and not self._due
        # Whether a question to the reader is open.
        self.is_asked: bool = is_asked
        self.head = Position(seq, hash)
        self.pins: list[int] = pins
        # Entries that do not match the ledger, and why. They are never handed out.
        self.altered: dict[int, str] = {}
        # All that was left out for that reason, entries too, by name: "check 3".
        self.withheld: list[str] = []
        self.receipt: OpenReceipt | None = None
        self._actors: dict[int, Actor] = {}
        self._commits: dict[int, Commit | None] = {}

    def load(self, numbers: Iterable[int]) -> dict[int, Entry]:
        """Intact entries in any state, in the order asked for, with their marks and names."""
        entries = self.load_unattributed(numbers)
        self._attach_names(list(entries.values()))
        self._attach_commits(list(entries.values()))
        return entries

    def load_unattributed(self, numbers: Iterable[int]) -> dict[int, Entry]:
        """The same, for a reply that names nobody and no commit."""
        wanted = list(dict.fromkeys(numbers))
        found = Entry.objects.by_number(self.project, wanted)
        self.altered |= problems(self.project, list(found.values()))
        for entry in found.values():
            if entry.erased and entry.is_current:
                self.altered[entry.number] = f"The text of entry {entry.number} is missing."
        self._withhold(found[n] for n in found if n in self.altered)
        intact = {n: found[n] for n in wanted if n in found and n not in self.altered}
        self._overdue.apply(intact.values())
        attach_marks(self.project, list(intact.values()))
        return intact

    def why_withheld(self, number: int, entry: Entry | None, *, strict: bool = False) -> str | None:
        """Why an entry that `load` was asked for may not be served as current, if it may not."""
        if entry is None:
            return "integrity" if number in self.altered else "unknown"
        if not entry.is_current:
            return entry.state
        if entry.is_suspended:
            return "suspended"
        return next((str(m.kind) for m in entry.marks if strict and m.kind in DOUBTFUL), None)

    def current(self, numbers: Iterable[int]) -> list[Entry]:
        """Those of these entries that may be served as current."""
        loaded = self.load(numbers)
        return [entry for n, entry in loaded.items() if not self.why_withheld(n, entry)]

    def archived(self, numbers: Iterable[int]) -> list[Entry]:
        """Entries in any state. A retired one comes with what is said now."""
        entries = list(self.load(numbers).values())
        retired = [entry for entry in (*entries, *self._revivals(entries)) if entry.replaced_by]
        successors = graph.successors(self.project, [entry.number for entry in retired])
        now = self.load(number for numbers in successors.values() for number in numbers)
        for entry in retired:
            entry.successors = [now[n] for n in successors.get(entry.number, []) if n in now]
        return entries

    def get(self, number: int) -> Entry:
        for entry in self.archived([number]):
            return entry
        if number in self.altered:
            raise Tampered(f"Entry {number} is withheld: it does not match the signed ledger.")
        raise NotFound(f"There is no entry {number}.")

    def intact(self, rows: Iterable[Row]) -> list[Row]:
        """Those of these rows of one model that match the ledger. For entries, use `load`."""
        rows = list(rows)
        altered = problems(self.project, rows)
        self._withhold(row for row in rows if row.number in altered)
        return [row for row in rows if row.number not in altered]

    def find(self, rows: NumberedQuerySet[Row], number: int) -> Row:
        """The row that a read is about, which fails with it. For an entry, use `get`."""
        row = rows.find(self.project, number)
        require_intact(self.project, [row])
        return row

    def note(
        self, kind: ReceiptKind, asked: dict[str, Any], served: Iterable[Entry] = ()
    ) -> OpenReceipt:
        """Start this read's receipt. It is stored when the read ends, where the door leaves one."""
        self.receipt = OpenReceipt(self.caller, kind, self.head.seq, asked)
        self.receipt.add(served)
        return self.receipt

    @functools.cached_property
    def _overdue(self) -> Overdue:
        return Overdue(self.caller, self.head.seq, self._due)

    def _revivals(self, entries: Sequence[Entry]) -> list[Entry]:
        """Gives each entry its `revival`, and returns those."""
        gone = {e.number: e for e in entries if not (e.is_current or e.restated)}
        if not gone:
            return []
        revivals = Entry.objects.of(self.project).filter(revives__isnull=False, revives__in=gone)
        for new in self.load(revivals.order_by("-pk").values_list("number", flat=True)).values():
            if not (old := gone[new.revives or 0]).replaced_by or not new.replaces:
                old.revival = new
        return [old.revival for old in gone.values() if old.revival]

    def _withhold(self, rows: Iterable[Numbered]) -> None:
        self.withheld += [name for name in map(name_of, rows) if name not in self.withheld]

    def _attach_names(self, entries: Sequence[Entry]) -> None:
        named = [(e, role, getattr(e, f"{role}_id")) for e in entries for role in _NAMED]
        if missing := {pk for _, _, pk in named if pk} - self._actors.keys():
            self._actors |= {actor.pk: actor for actor in whole_rows(Actor, list(missing))}
        for entry, role, pk in named:
            if pk:
                setattr(entry, role, self._actors[pk])

    def _attach_commits(self, entries: Sequence[Entry]) -> None:
        """An entry is served without a commit that does not match the ledger."""
        linked = [
            (e, role, pk) for e in entries for role in _COMMITS if (pk := getattr(e, f"{role}_id"))
        ]
        if missing := {pk for _, _, pk in linked} - self._commits.keys():
            intact = {row.pk: row for row in self.intact(whole_rows(Commit, list(missing)))}
            self._commits |= {pk: intact.get(pk) for pk in missing}
        for entry, role, pk in linked:
            setattr(entry, role, self._commits[pk])


def name_of(row: Numbered) -> str:
    return f"{row._meta.model_name} {row.number}"


def enter(caller: Caller, right: Right) -> None:
    """Comes before a page of a project is shown, so that nothing is shown past its ending."""
    caller.require(right)
    settle_due_dates(caller)


@contextmanager
def reading(caller: Caller) -> Iterator[Read]:
    caller.require(Right.READ)
    tokens.count_request(caller, writing=False)
    read = None
    with unless_deleted(caller.project):
        try:
            with _settled(caller) as read:
                yield read
        finally:
            if read and read.altered:
                _alert(read)
        # After the snapshot, because readers of one entry update the same counter.
        if read.receipt and (caller.assistant or read.receipt.kind == ReceiptKind.EXPORT):
            read.receipt.store()


@contextmanager
def _settled(caller: Caller) -> Iterator[Read]:
    """Mostly nothing is due, and the first snapshot will do."""
    with snapshot():
        if (read := Read(caller)).is_settled:
            yield read
            return
    settle_due_dates(caller)
    with snapshot():
        yield Read(caller)


def _alert(read: Read) -> None:
    alerts = [
        Alert(project=read.project, entry=number, problem=problem, at=clock.now())
        for number, problem in sorted(read.altered.items())
    ]
    Alert.objects.bulk_create(alerts, ignore_conflicts=True)
