"""The model's record: what is so, worked out afresh each time, and never cached."""

import datetime
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cache
from zoneinfo import ZoneInfo

GAP = " › "
UNACCEPTED = ("pending", "refused")


@cache
def plain(text):
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!")


def figures(text):
    return {word for word in text.split() if word.isdigit()}


def claim(statement):
    """What it says, whichever word it begins with."""
    return statement.lower().rstrip(".").split()[1:]


def titles(statement):
    """As a context quotes a parent bullet, and a lead-in."""
    title = " ".join(statement.split())
    return title, title.removesuffix(".")


def quotes(context, statement):
    return any(title in context.split(GAP) for title in titles(statement))


def retitled(context, old, new):
    parts = context.split(GAP)
    for before, after in zip(titles(old), titles(new), strict=True):
        if before in parts:
            return GAP.join(filter(None, (after if part == before else part for part in parts)))
    return context


@dataclass(frozen=True)
class Says:
    """In a replacement, None stands for "as before"."""

    statement: str
    ends: tuple[str, str] | None = None
    premises: frozenset[int] | None = None
    subject: str | None = None
    context: str | None = None
    kind: str | None = None

    @property
    def nests(self):
        """The contexts that a rule right below this one can have."""
        return tuple(GAP.join(filter(None, [self.context, t])) for t in titles(self.statement))


@dataclass
class Entry:
    says: Says
    # The people who wrote or restated it, themselves or through an assistant.
    authors: set[str]
    pinned: bool = False
    # The proposal that an import filed for it, and the one that an import filed to end it.
    imported: int = 0
    dropped_by: int = 0
    revives: int | None = None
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
    answers: int | None = None
    imported: bool = False
    status: str = "pending"


@dataclass
class Check:
    entry: int
    outcome: str
    says: str
    is_open: bool
    dismissed: bool = False


@dataclass
class Conflict:
    sides: set[int]
    subject: str = ""
    is_open: bool = True


@dataclass
class Motion:
    author: str
    kind: str
    about: object
    choice: object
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
    motions: dict[int, Motion] = field(default_factory=dict)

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

    def repeated(self, says, replaces=()):
        """The same; or else the newest whose claim it makes in other words, if that is given up."""
        if exact := self.precedent(says):
            return exact
        if any(plain(self.entries[n].says.statement) == plain(says.statement) for n in replaces):
            return None
        back = {e.revives for e in self.entries.values() if e.state == "current" or e.restated}
        given_up = [
            n
            for n, entry in self.entries.items()
            if not (entry.state == "current" or entry.restated or entry.erased or n in back)
            and claim(entry.says.statement) == claim(says.statement) != claim(self.said_now(n))
        ]
        return max(given_up, default=None)

    def said_now(self, number):
        successor = self.successor(number)
        return self.entries[successor].says.statement if successor else ""

    def changes(self, number):
        """Each of its retired premises, with what that has become."""
        premises = self.entries[number].says.premises
        return {n: self.successor(n) for n in premises if not self.is_current(n)}

    def open_motions(self, **which):
        return [
            motion
            for motion in self.motions.values()
            if motion.is_open and which.items() <= vars(motion).items()
        ]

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
            n: (entry.says.statement, entry.says.context, entry.pinned, self.marks(n))
            for n, entry in self.current().items()
            if self.is_sound(n)
        }

    def rest_on(self, number, premises):
        entry = self.entries[number]
        entry.says = replace(entry.says, premises=frozenset(premises))

    def lapse(self, **which):
        for motion in self.open_motions(**which):
            motion.is_open = motion.kind == "erasure"

    def set_sides(self, number, sides):
        conflict = self.conflicts[number]
        if sides != conflict.sides:
            conflict.sides, conflict.is_open = sides, len(sides) > 1
            self.lapse(kind="ruling", about=number)

    def join(self, subject):
        subject = plain(subject)
        sides = {n for n, e in self.current().items() if plain(e.says.subject) == subject}
        if subject and len(sides) > 1:
            for number, conflict in self.conflicts.items():
                if conflict.is_open and conflict.subject == subject:
                    self.set_sides(number, sides)
                    return
            append(self.conflicts, Conflict(sides, subject))

    def nest(self, number):
        """Link a new rule to the one above it, and those below to it."""
        new = self.entries[number].says
        rules = {n: e for n, e in self.entries.items() if e.says.kind == "rule"}
        if number not in rules:
            return
        near = [n for n, e in rules.items() if n == number or e.says.context.startswith(new.nests)]
        parents = {n: self.missing_parent(n, rules) for n in near if self.is_current(n)}
        self.link([(child, parent) for child, parent in parents.items() if parent])
        said = {plain(entry.says.statement) for entry in self.current().values()}
        quoted = []
        for part in self.entries[number].says.context.split(GAP):
            old = plain(part) not in said and self.precedent(Says(part, context=""))
            if old in rules and part in titles(self.words(old, part)):
                quoted.append((number, old))
        self.link(quoted)

    def is_title(self, parent, child):
        """The file dropped the parent as a rule, and has since put the child under its words."""
        old, rule = self.entries[parent], self.entries[child]
        if old.erased or not 0 < old.dropped_by <= rule.imported:
            return False
        stated_again = {
            title
            for n, proposal in self.proposals.items()
            if n > old.dropped_by and proposal.imported and proposal.status in UNACCEPTED
            for title in titles(proposal.says.statement)
        }
        quoted = set(titles(old.says.statement)).intersection(rule.says.context.split(GAP))
        return bool(quoted) and quoted.isdisjoint(stated_again)

    def link(self, pairs):
        pairs = [(child, parent) for child, parent in pairs if not self.is_title(parent, child)]
        for child, parent in pairs:
            if child not in self.ancestors([parent]):
                self.rest_on(child, self.entries[child].says.premises | {parent})
        self.follow(sorted({parent for _, parent in pairs if not self.is_current(parent)}))

    def missing_parent(self, number, rules):
        says = self.entries[number].says
        parts = says.context.split(GAP)
        for depth in range(len(parts), 0, -1):
            above = [
                n
                for n, rule in rules.items()
                if GAP.join(parts[:depth]) in rule.says.nests and not (rule.restated or rule.erased)
            ]
            if above:
                is_linked = says.premises.intersection(above)
                return None if is_linked else max(above, key=lambda n: (self.is_current(n), n))
        return None

    def retire(self, numbers, state, replaced_by=None, restated=False):
        for entry in map(self.entries.get, numbers):
            entry.state, entry.replaced_by, entry.restated = state, replaced_by, restated
        if restated:
            self.hand_over(numbers, replaced_by)
        else:
            self.follow(sorted(numbers))

    def hand_over(self, olds, new):
        """A restatement is the same statement, so it takes the old entries' place everywhere."""
        says, olds = self.entries[new].says, list(olds)
        self.entries[new].authors.update(*(self.entries[old].authors for old in olds))
        for number, entry in self.current().items():
            self.rest_on(number, {new if n in olds else n for n in entry.says.premises})
        for check in self.checks.values():
            check.entry = new if check.entry in olds else check.entry
        for number, conflict in self.conflicts.items():
            if conflict.is_open and conflict.sides.intersection(olds):
                stays = conflict.subject in ("", plain(says.subject))
                self.set_sides(number, conflict.sides - set(olds) | ({new} if stays else set()))
        for proposal in self.pending().values():
            if {*proposal.replaces, *(proposal.says.premises if proposal.says else ())} & {*olds}:
                self.carry_over(proposal, olds, new)

    def carry_over(self, proposal, olds, new):
        """What the proposal left as it was follows the restatement."""
        aims, asked, now = proposal.replaces, proposal.says, self.entries[new].says
        proposal.replaces = tuple(dict.fromkeys(new if n in olds else n for n in aims))
        if not asked:
            return
        for was in (self.entries[n].says for n in aims if n in olds):
            details = ("ends", "subject", "context", "kind")
            left = {
                name: vars(now)[name] for name in details if vars(asked)[name] == vars(was)[name]
            }
            kinds, days = zip(was.ends, asked.ends, now.ends, strict=True)
            if (
                set(kinds) == {"date"}
                and days[0] < days[1] <= days[2]
                and asked.statement == was.statement
            ):
                left["ends"] = now.ends
            premises = asked.premises - (was.premises - now.premises) | now.premises - was.premises
            asked = replace(asked, **left, premises=premises)
        premises = {new if n in olds else n for n in asked.premises} - set(proposal.replaces)
        proposal.says = replace(asked, premises=frozenset(premises))
        aimed = [self.entries[n] for n in proposal.replaces]
        is_needless = [(e.says, e.pinned) for e in aimed] == [(proposal.says, proposal.pinned)]
        if is_needless and self.is_sound(proposal.replaces[0]):
            proposal.status = "outdated"

    def follow(self, ended):
        if not ended:
            return
        for check in self.checks.values():
            check.is_open &= check.entry not in ended
        for number, conflict in self.conflicts.items():
            if conflict.is_open:
                self.set_sides(number, conflict.sides - set(ended))
        wordings = [n for n in self.entries if self.has_become(n, ended)]
        parents = [e.says for e in map(self.entries.get, ended) if not e.erased]
        nests = tuple(nest for says in parents if says.kind == "rule" for nest in says.nests)
        held = {n: self.entries[n].says for n in self.suspended()}
        nested = [n for n, s in held.items() if s.kind == "rule" and s.context.startswith(nests)]
        quoted = {}
        for number in {*self.dependents(wordings), *nested}:
            entry = self.entries[number]
            context = entry.says.context
            olds = [n for n in ended if quotes(context, self.words(n, context))]
            if (says := self.retitled(entry.says, olds)) != entry.says:
                entry.says, quoted[number] = says, olds
        for proposal in self.pending().values():
            gone = proposal.says.premises.intersection(ended) if proposal.says else ()
            # The correction of a suspended entry is the answer to its re-check.
            is_an_answer = not all(map(self.is_sound, proposal.replaces))
            if set(proposal.replaces).intersection(ended) or (gone and not is_an_answer):
                proposal.status = "outdated"
            elif says := proposal.says:
                premises = says.premises - gone | self.successors(gone) - set(proposal.replaces)
                olds = [old for n in proposal.replaces for old in quoted.get(n, ())]
                proposal.says = self.retitled(replace(says, premises=premises), olds)

    def has_become(self, number, ends):
        while number and number not in ends:
            number = self.entries[number].replaced_by
        return bool(number)

    def retitled(self, says, olds):
        context = says.context
        for old in olds:
            context = retitled(context, self.words(old, context), self.said_now(old))
        return replace(says, context=context)

    def words(self, number, context):
        """An erased entry's are recognised in any spelling."""
        entry = self.entries[number]
        alike = [part for part in context.split(GAP) if plain(part) == plain(entry.says.statement)]
        return alike[0] if entry.erased and alike else entry.says.statement

    def settle(self):
        due = [n for n, entry in self.current().items() if self.has_passed(entry.says.ends)]
        self.retire(due, "expired")
