"""The model's record: what is so, worked out afresh each time, and never cached."""

import datetime
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cache
from zoneinfo import ZoneInfo


@cache
def plain(text):
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!")


def figures(text):
    return {word for word in text.split() if word.isdigit()}


@dataclass(frozen=True)
class Says:
    """In a replacement, None stands for "as before"."""

    statement: str
    ends: tuple[str, str] | None = None
    premises: frozenset[int] | None = None
    subject: str | None = None
    context: str | None = None


@dataclass
class Entry:
    says: Says
    pinned: bool = False
    state: str = "current"
    replaced_by: int | None = None
    restated: bool = False
    erased: bool = False


@dataclass
class Proposal:
    author: str
    kind: str
    replaces: tuple[int, ...]
    says: Says | None
    pinned: bool = False
    status: str = "pending"


@dataclass
class Check:
    entry: int
    outcome: str
    says: str
    is_open: bool


@dataclass
class Conflict:
    sides: set[int]
    subject: str = ""
    is_open: bool = True


def append(rows, row):
    rows[len(rows) + 1] = row
    return len(rows)


@dataclass
class Record:
    now: datetime.datetime
    zone: str
    entries: dict[int, Entry] = field(default_factory=dict)
    proposals: dict[int, Proposal] = field(default_factory=dict)
    checks: dict[int, Check] = field(default_factory=dict)
    conflicts: dict[int, Conflict] = field(default_factory=dict)

    def today(self):
        return self.now.astimezone(ZoneInfo(self.zone)).date()

    def has_passed(self, ends):
        return ends[0] == "date" and ends[1] < self.today().isoformat()

    def current(self):
        return {n: entry for n, entry in self.entries.items() if entry.state == "current"}

    def pending(self):
        return {n: p for n, p in self.proposals.items() if p.status == "pending"}

    def is_current(self, number):
        return number in self.entries and self.entries[number].state == "current"

    def ancestors(self, premises):
        """These entries and all that they rest on."""
        found, waiting = set(), set(premises)
        while waiting:
            found |= waiting
            waiting = {p for n in waiting for p in self.entries[n].says.premises} - found
        return found

    def is_sound(self, number):
        return all(map(self.is_current, self.ancestors([number])))

    def suspended(self):
        return [n for n in self.current() if not self.is_sound(n)]

    def dependents(self, numbers):
        """The current entries that rest on these, directly or through each other."""
        direct = {n for n, e in self.current().items() if e.says.premises & set(numbers)}
        return sorted({*direct, *self.dependents(direct)} - set(numbers)) if direct else []

    def successor(self, number):
        """The current entry that this one has become, if any."""
        while number and not self.is_current(number):
            number = self.entries[number].replaced_by
        return number

    def successors(self, numbers):
        return frozenset(map(self.successor, numbers)) - {None}

    def precedent(self, says):
        """The newest retired entry with these words, in the same context if there is one."""
        matches = [
            (plain(entry.says.context) == plain(says.context), n)
            for n, entry in self.entries.items()
            if entry.state != "current"
            and not entry.restated
            and plain(entry.says.statement) == plain(says.statement)
        ]
        return max(matches)[1] if matches else None

    def marks(self, number):
        checks = {c.outcome for c in self.checks.values() if c.is_open and c.entry == number}
        holds = {
            "contradicted": "differs" in checks,
            "source_gone": "gone" in checks,
            "change_pending": any(number in p.replaces for p in self.pending().values()),
            "conflicted": any(c.is_open and number in c.sides for c in self.conflicts.values()),
        }
        return {mark for mark in holds if holds[mark]}

    def served(self):
        return {
            n: (entry.says.statement, entry.pinned, self.marks(n))
            for n, entry in self.current().items()
            if self.is_sound(n)
        }

    def rest_on(self, number, premises):
        entry = self.entries[number]
        entry.says = replace(entry.says, premises=frozenset(premises))

    def admit(self, says, pinned=False):
        return append(self.entries, Entry(says, pinned))

    def join(self, subject):
        subject = plain(subject)
        sides = {n for n, e in self.current().items() if plain(e.says.subject) == subject}
        if subject and len(sides) > 1:
            for conflict in self.conflicts.values():
                if conflict.is_open and conflict.subject == subject:
                    conflict.sides = sides
                    return
            append(self.conflicts, Conflict(sides, subject))

    def retire(self, numbers, state, replaced_by=None):
        for number in numbers:
            entry = self.entries[number]
            entry.state, entry.replaced_by = state, replaced_by
        for check in self.checks.values():
            check.is_open &= check.entry not in numbers
        for conflict in self.conflicts.values():
            conflict.sides -= set(numbers)
            conflict.is_open &= len(conflict.sides) > 1
        for proposal in self.pending().values():
            premises = proposal.says.premises if proposal.says else ()
            if {*proposal.replaces, *premises} & set(numbers):
                proposal.status = "outdated"

    def settle(self):
        due = [n for n, entry in self.current().items() if self.has_passed(entry.says.ends)]
        self.retire(due, "expired")
