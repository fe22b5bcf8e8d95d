"""Recall: pins first, then what matches, with successors in place of retired statements."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import NamedTuple

from memory import search
from memory.errors import Invalid
from memory.models import Comment, Conflict, Entry, Readership, ReceiptKind, graph
from memory.models.content import limited
from memory.models.numbered import MAX_NUMBER, row_id
from memory.permissions import Caller
from memory.reads.marks import within
from memory.reads.paging import MOST_COUNTED
from memory.reads.questions import questions_for
from memory.reads.reading import Position, Read, reading
from memory.search import Hit, Hits, Shelf
from memory.search.shelves import ENTRIES
from memory.sql import fetch
from memory.text.cleaning import clean_query

# Hits fetched beyond the limit, for those that turn out to be withheld or already served.
SPARE_HITS = 5
# Matches that serve nothing do not use up the limit, but a page reports only so many of them.
MOST_PASSED_OVER = 20
MOST_PINS = 50
# Of the conflicts that a match is in. Its mark says how many there are.
MOST_OTHER_SIDES = 9

_NEWEST = """
    SELECT number FROM memory_entry WHERE id BETWEEN %s AND %s AND state = 'current'
    ORDER BY id DESC LIMIT %s
"""


class Cursor(NamedTuple):
    """How many pins and hits the pages before have dealt with."""

    pins: int = 0
    hits: int = 0


@dataclass(frozen=True)
class Question:
    q: str = ""
    sources: Sequence[str] = ()
    # Besides pins and the other sides of conflicts.
    limit: int = 10
    budget: int | None = None
    pins: bool = True
    strict: bool = False
    since: int | None = None
    # In place of `q` and `sources`: the sides of this conflict.
    conflict: int | None = None
    cursor: Cursor | None = None


class Substitution(NamedTuple):
    retired: Entry
    served: list[int]


class Withheld(NamedTuple):
    id: int
    why: str


@dataclass
class Recall:
    head: Position
    receipt: str = ""
    entries: list[Entry] = field(default_factory=list)
    substitutions: list[Substitution] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    # Entries that this reader was once served, and that were retired or suspended after `since`.
    changes: list[Entry] = field(default_factory=list)
    # `since` is beyond the head: the reader has seen events that a restore has undone.
    restored: bool = False
    omitted: int = 0
    next: Cursor | None = None
    # Set when a match was passed over because it alone is larger than the budget.
    needs_budget: int | None = None
    # Words of the question that the project never uses, for which similar ones were taken.
    approximate: Sequence[str] = ()
    # What this reader has been asked about their own proposals and divergences.
    questions: list[Comment] = field(default_factory=list)


def plain_size(entry: Entry) -> int:
    return len(entry.statement) + len(entry.context)


def recall(caller: Caller, question: Question, size: Callable[[Entry], int] = plain_size) -> Recall:
    """`size` says how much of the budget an entry takes, as the door will present it."""
    clean_query(question.q)
    for source in limited(question.sources, "source"):
        clean_query(source, "source")
    if question.conflict is not None and (question.q.strip() or question.sources):
        raise Invalid("Ask for a conflict's sides without `q` or `source`.", field="conflict")
    with reading(caller) as read:
        answer = recall_in(read, question, size)
        answer.questions = questions_for(read)
        return answer


def recall_in(read: Read, question: Question, size: Callable[[Entry], int] = plain_size) -> Recall:
    page = _Page(read, question, size)
    page.fill()
    answer = page.answer
    if question.since is not None:
        answer.changes = _changes(read, question.since)
        answer.restored = question.since > read.head.seq
    receipt = read.note(ReceiptKind.RECALL, asdict(question), answer.entries)
    receipt.account["why"] = page.reasons
    receipt.account["withheld"] = dict(answer.withheld)
    receipt.account["substituted"] = {s.retired.number: s.served for s in answer.substitutions}
    answer.receipt = str(receipt.id)
    return answer


class _Page:
    """Fills one page. A side of a conflict never goes in without another."""

    def __init__(self, read: Read, question: Question, size: Callable[[Entry], int]) -> None:
        self.read = read
        self.question = question
        self.size = size
        self.answer = Recall(read.head)
        self.reasons: dict[int, str] = {}
        self.used = 0
        self.loaded: dict[int, Entry | None] = {}
        self.settled: set[int] = set()
        self.too_large: set[int] = set()
        self.successors: dict[int, list[int]] = {}
        # What cutting an entry's marks took off its size. A larger budget would cut less.
        self.saved_on_marks: dict[int, int] = {}

    def fill(self) -> None:
        question, answer = self.question, self.answer
        start = question.cursor or Cursor()
        pins = self.read.pins if question.pins else []
        shown_pins = pins[: start.pins + MOST_PINS]
        found = self._find(start.hits + question.limit + SPARE_HITS + len(shown_pins))
        answer.approximate = found.approximate
        self._load([*shown_pins[start.pins :], *self._likely_served(found.hits[start.hits :])])
        pins_done = self._fill_pins(shown_pins, start.pins)
        found, hits_done = self._fill_hits(found, start.hits)
        pins_left = set(pins[pins_done:]) - self.settled
        counted = self.settled | pins_left
        hits_left = (
            found.total - hits_done - sum(h.number in counted for h in found.hits[hits_done:])
        )
        if more := len(pins_left) + max(hits_left, 0):
            answer.next = Cursor(pins_done, hits_done)
        answer.omitted = more + len(self.too_large)

    def _likely_served(self, hits: list[Hit]) -> list[int]:
        """A retired hit may serve nothing, and a second load costs more than a spare entry."""
        limit = self.question.limit
        self._follow(hit.number for hit in hits if hit.shelf == Shelf.RETIRED)
        spare = sum(hit.shelf == Shelf.RETIRED for hit in hits[:limit])
        numbers = [hit.number for hit in hits[: limit + spare]]
        return [*numbers, *(now for old in numbers for now in self.successors.get(old, ()))]

    def _follow(self, retired: Iterable[int]) -> None:
        """Hits are often of one lineage, which is walked only once if they are given together."""
        starts = set(retired) - self.successors.keys()
        walked = graph.successors(self.read.project, starts)
        self.successors |= {number: walked.get(number, []) for number in starts}

    def _fill_pins(self, pins: list[int], position: int) -> int:
        """On the first page pins get half of the budget, and on later ones what they need."""
        budget = self.question.budget
        room = budget // 2 if budget is not None and self.question.cursor is None else budget
        self.settled.update(pins[:position])
        while position < len(pins) and self._take([pins[position]], "pinned", room):
            position += 1
        return position

    def _fill_hits(self, found: Hits, position: int) -> tuple[Hits, int]:
        limit, taken, passed_over = self.question.limit, 0, 0
        while (wanted := min(limit - taken, max(limit, MOST_PASSED_OVER) - passed_over)) > 0:
            if position >= len(found.hits):
                more = self._find(2 * position + limit) if position < found.total else found
                if len(more.hits) <= position:
                    return Hits(found.hits, min(found.total, position)), position
                found = more
            for hit, entry, successors in self._resolve(found.hits[position:], wanted):
                served_before = len(self.answer.entries)
                is_news = successors != [hit.number] or hit.number not in self.settled
                reason = None if successors == [hit.number] else "substituted"
                if not self._take(successors, reason, self.question.budget):
                    return found, position
                if entry and not entry.is_current:
                    self._substitute(entry, successors)
                if len(self.answer.entries) > served_before:
                    taken += 1
                elif is_news:
                    passed_over += 1
                position += 1
        if taken < limit and self.question.cursor is None:
            self._top_up(limit - taken)
        return found, position

    def _top_up(self, wanted: int) -> None:
        """The many old wordings of one decision must not crowd out the current matches behind."""
        hits = self._find(wanted + len(self.settled), [Shelf.CURRENT]).hits
        numbers = [hit.number for hit in hits if hit.number not in self.settled][:wanted]
        self._load(numbers)
        for number in numbers:
            if not self._take([number], None, self.question.budget):
                return

    def _resolve(
        self, ahead: list[Hit], most: int
    ) -> Iterator[tuple[Hit, Entry | None, list[int]]]:
        """The next hits, each with the entries that answer for it: itself, or its successors."""
        hits = ahead[:most]
        self._load([hit.number for hit in hits])
        entries = [self.loaded[hit.number] for hit in hits]
        retired = {entry.number for entry in entries if entry and entry.replaced_by}
        self._follow(retired | {hit.number for hit in ahead if hit.shelf == Shelf.RETIRED})
        self._load([number for old in retired for number in self.successors[old]])
        for hit, entry in zip(hits, entries, strict=True):
            if entry is None or entry.is_current:
                yield hit, entry, [hit.number]
            else:
                yield hit, entry, self.successors[hit.number] if hit.number in retired else []

    def _substitute(self, retired: Entry, successors: list[int]) -> None:
        # The successor of a restatement says the same words, so there is nothing to report.
        if not (retired.restated and retired.replaced_by == successors):
            served = [n for n in successors if not self._why_withheld(n)]
            self.answer.substitutions.append(Substitution(retired, served))

    def _take(self, numbers: list[int], reason: str | None, room: int | None) -> bool:
        """Serve or withhold these, with their conflicts. False if the budget has no room."""
        if self.settled.issuperset(numbers):
            return True
        sides, budget = self._with_other_sides(numbers), self.question.budget
        rivals = [n for n in sides if n not in numbers and not self._why_withheld(n)]
        # A rival that was passed over for its size is still owed to the reader.
        group = [n for n in sides if n not in self.settled or (n in rivals and n in self.too_large)]
        whys = {number: self._why_withheld(number) for number in group}
        entries = [e for n in group if not whys[n] and (e := self.loaded[n])]
        needed = sum(map(self.size, entries))
        if budget is not None and needed > budget:
            while entries and entries[-1].number in rivals[1:] and self.used + needed > (room or 0):
                needed -= self.size(left_out := entries.pop())
                group.remove(left_out.number)
        if budget is not None and needed > budget:
            # No page could hold it, and it must not stand in the way of the rest.
            needed += sum(self.saved_on_marks.get(entry.number, 0) for entry in entries)
            self.answer.needs_budget = max(needed, self.answer.needs_budget or 0)
            self.too_large.update(entry.number for entry in entries)
            entries, needed = [], 0
        if room is not None and self.used + needed > room:
            return False
        self.used += needed
        self.settled.update(group)
        self.too_large.difference_update(entry.number for entry in entries)
        self.answer.entries += entries
        self.answer.withheld += [Withheld(number, why) for number, why in whys.items() if why]
        for entry in entries:
            if why := reason if entry.number in numbers else "conflict":
                self.reasons[entry.number] = why
        return True

    def _with_other_sides(self, numbers: list[int]) -> list[int]:
        group = dict.fromkeys(numbers)
        frontier = [] if self.question.strict or self.question.conflict else numbers
        while frontier and (spare := len(numbers) + MOST_OTHER_SIDES - len(group)) > 0:
            served = [e for n in frontier if not self._why_withheld(n) and (e := self.loaded[n])]
            others = (n for e in served for m in e.marks for n in m.sides if n not in group)
            frontier = list(dict.fromkeys(islice(others, spare)))
            group |= dict.fromkeys(frontier)
            self._load(frontier)
        return list(group)

    def _why_withheld(self, number: int) -> str | None:
        return self.read.why_withheld(number, self.loaded[number], strict=self.question.strict)

    def _load(self, numbers: list[int]) -> None:
        if new := [number for number in numbers if number not in self.loaded]:
            found = self.read.load(new)
            self.loaded |= dict.fromkeys(new) | found
            if self.question.budget is not None:
                for entry in found.values():
                    self._cut_marks(entry, self.question.budget // 2)

    def _cut_marks(self, entry: Entry, room: int) -> None:
        if (marks := within(entry.marks, room)) != list(entry.marks):
            whole, entry.marks = self.size(entry), marks
            self.saved_on_marks[entry.number] = whole - self.size(entry)

    def _find(self, limit: int, shelves: Collection[Shelf] = ENTRIES) -> Hits:
        project, q, sources = self.read.project, self.question.q.strip(), self.question.sources
        if self.question.conflict is not None:
            sides = self.read.find(Conflict.objects.all(), self.question.conflict).entries
            return Hits([Hit(number, Shelf.CURRENT, 0) for number in sides[:limit]], len(sides))
        if not q and not sources:
            return _newest(self.read, limit)
        if not sources:
            return search.find(project.pk, q, limit=limit, shelves=shelves)
        cited = search.by_source(project.pk, sources, limit=limit, shelves=shelves)
        if not q:
            return cited
        worded = search.find(project.pk, q, limit=limit, shelves=shelves)
        return _interleaved(cited, worded)


def _newest(read: Read, limit: int) -> Hits:
    """With nothing asked, the answer is the record itself, newest first."""
    span = row_id(read.project.pk, 1), row_id(read.project.pk, MAX_NUMBER)
    numbers = [number for (number,) in fetch(_NEWEST, [*span, limit + MOST_COUNTED])]
    return Hits([Hit(number, Shelf.CURRENT, 0) for number in numbers[:limit]], len(numbers))


def _interleaved(one: Hits, other: Hits) -> Hits:
    """Turn and turn about, so that a longer list begins with the shorter one."""
    ranked = sorted(
        ((rank, hit) for found in (one, other) for rank, hit in enumerate(found.hits)),
        key=lambda pair: pair[0],
    )
    hits = list({hit.number: hit for _, hit in ranked}.values())
    return Hits(hits, one.total + other.total - (len(ranked) - len(hits)), other.approximate)


def _changes(read: Read, since: int) -> list[Entry]:
    served = Readership.objects.filter(actor=read.caller.actor).values("entry")
    stopped = Entry.objects.filter(
        project=read.project, stopped_seq__gt=min(since, MAX_NUMBER), pk__in=served
    )
    numbers = stopped.order_by("stopped_seq").values_list("number", flat=True)
    return list(read.load(numbers).values())
