"""The brief: what must be followed at some paths, in document order and within a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from memory.formats import briefs
from memory.formats.briefs import Listing
from memory.models import Entry, ReceiptKind
from memory.permissions import Caller
from memory.reads.briefing.choosing import Chosen, Errand, Why, choose, other_repositories
from memory.reads.outline import outline
from memory.reads.reading import Position, Read, reading
from memory.reads.recall import Withheld

# The line that names what was cut may take one part in this many of the budget.
PARTS = 6


@dataclass
class Brief:
    head: Position
    receipt: str = ""
    text: str = ""
    # In the order of the text.
    entries: list[Entry] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    omitted: int = 0


def brief(caller: Caller, errand: Errand) -> Brief:
    with reading(caller) as read:
        foreign = other_repositories(read.project, errand.repository)
        draft = BriefDraft(read, choose(read, errand, foreign=foreign), errand.budget)
        return draft.released(errand)


class BriefDraft:
    """Loads only as many of the chosen entries as can fit: checking them is most of the cost."""

    def __init__(
        self,
        read: Read,
        chosen: Sequence[Chosen],
        budget: int | None,
        size: Callable[[str], int] = len,
    ) -> None:
        self.read, self.size = read, size
        self.chosen = {each.number: each for each in chosen}
        self.entries: dict[int, Entry] = {}
        self.withheld: dict[int, str] = {}
        self._load(list(self.chosen) if budget is None else _likely_to_fit(chosen, budget))
        self.text, self.order = self._written(budget)
        while budget is not None and (excess := size(self.text) - budget) > 0 and self.entries:
            self._drop(excess)
            self.text, self.order = self._written(budget)
        if budget is not None and size(self.text) > budget:
            self.text = ""

    @property
    def cut(self) -> list[Chosen]:
        dealt_with = self.entries.keys() | self.withheld.keys()
        return [each for number, each in self.chosen.items() if number not in dealt_with]

    def released(self, errand: Errand, **asked: Any) -> Brief:
        entries = [self.entries[number] for number in self.order]
        asked |= {"brief": True, "q": errand.q, "sources": errand.paths, "budget": errand.budget}
        receipt = self.read.note(ReceiptKind.RECALL, asked, entries)
        receipt.account["why"] = {number: self.chosen[number].why for number in self.order}
        receipt.account["withheld"] = self.withheld
        withheld = [Withheld(*each) for each in self.withheld.items()]
        return Brief(self.read.head, str(receipt.id), self.text, entries, withheld, len(self.cut))

    def _load(self, numbers: list[int]) -> None:
        """With the other sides of their conflicts, wherever those apply."""
        while numbers:
            loaded = self.read.load_unattributed(numbers)
            for number in numbers:
                if why := self.read.why_withheld(number, loaded.get(number)):
                    self.withheld[number] = why
                else:
                    self.entries[number] = loaded[number]
            sides = {side for n in numbers for side in self._sides(n)}
            sides -= self.entries.keys() | self.withheld.keys()
            for at in outline(self.read.project, sides) if sides else ():
                self.chosen.setdefault(at.number, Chosen(at, Why.CONFLICT))
            numbers = sorted(sides & self.chosen.keys())

    def _sides(self, number: int) -> list[int]:
        marks = self.entries[number].marks if number in self.entries else ()
        return [side for mark in marks for side in mark.sides]

    def _drop(self, excess: int) -> None:
        """The least important go, and a conflict goes whole."""
        for number in reversed([n for n in self.chosen if n in self.entries]):
            if excess > 0 and self.chosen[number].why != Why.CONFLICT:
                group = [number]
                for gone in group:
                    group += self._sides(gone)
                    if entry := self.entries.pop(gone, None):
                        excess -= self.size(entry.statement) + briefs.ENTRY_FRAME

    def _written(self, budget: int | None) -> tuple[str, list[int]]:
        served = sorted(
            (self.chosen[number] for number in self.entries), key=lambda c: c.location.position
        )
        # Folders' own rules follow the general ones, as the files that hold them do.
        served.sort(key=lambda each: bool(each.location.scope))
        text, order = briefs.write(_listing(each, self.entries[each.number]) for each in served)
        lines = [text] if text else []
        if self.withheld:
            named = ", ".join(f"{n} ({why})" for n, why in list(self.withheld.items())[:10])
            lines.append(f"Withheld: {named}{' and more' * (len(self.withheld) > 10)}.")
        if budget is not None and (cut := self.cut):
            sections = [_section(each) for each in sorted(cut, key=lambda c: c.location.position)]
            lines.append(briefs.left_out(sections, _room_for_names(budget)))
        return "\n".join(lines), order


def _likely_to_fit(chosen: Sequence[Chosen], budget: int) -> list[int]:
    for room in (budget, budget - _room_for_names(budget)):
        numbers, opened = [], set[tuple[str, ...]]()
        for each in chosen:
            section = _section(each)
            new = {section[: depth + 1] for depth in range(len(section))} - opened
            needed = each.location.length + briefs.ENTRY_FRAME
            needed += sum(len(heading[-1]) + briefs.HEADING_FRAME for heading in new)
            if needed <= room:
                room -= needed
                numbers.append(each.number)
                opened |= new
        if len(numbers) == len(chosen):
            break
    return numbers


def _room_for_names(budget: int) -> int:
    return max(budget // PARTS, min(budget // 2, 120))


def _section(chosen: Chosen) -> tuple[str, ...]:
    return briefs.section_of(chosen.location.scope, chosen.location.headings)


def _listing(chosen: Chosen, entry: Entry) -> Listing:
    labels = ["pinned"] * entry.pinned + list(dict.fromkeys(mark.kind for mark in entry.marks))
    reports = [mark.detail for mark in entry.marks]
    return Listing(entry.number, entry.statement, _section(chosen), labels, reports)
