"""Adoption: the records enter as their source states them, with its dates, statuses and links."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

from memory.actions.importing.filer import SourceFiler, partly_superseded
from memory.actions.importing.incoming import Incoming, chunks
from memory.errors import Invalid
from memory.formats import links
from memory.formats.records import IN_FORCE, RETIRED
from memory.formats.words import shorten
from memory.gate.precedents import Precedent
from memory.gate.repetition import Filing
from memory.ledger.events import EntryRetired
from memory.models import Entry, Kind, Outcome, ProposalKind, State
from memory.models.content import distinct
from memory.steps.admitting import admit, keep_episode
from memory.steps.cascading import cascade
from memory.steps.conflicts import join_subjects
from memory.steps.nesting import nest
from memory.text.casing import cased
from memory.text.sameness import normalise, same

# Time zones cannot be applied to the very first days of the calendar.
EARLIEST = datetime.date(1000, 1, 1)


class Adoption:
    def __init__(self, filer: SourceFiler, items: Sequence[Incoming]) -> None:
        self.filer, self.act, self.items = filer, filer.act, [i for i in items if not i.is_held]
        self.by_ref = {item.record.ref: item for item in items}
        self.entering: list[Incoming] = []
        self.waiting: list[Incoming] = []
        # For each entering item: the entering ones that it replaces, or that it brings back.
        self.replaced: dict[Incoming, list[int]] = defaultdict(list)
        self.revived: dict[Incoming, Incoming] = {}

    def run(self) -> None:
        self._sort()
        self._refuse_cycle()
        for old in self.entering:
            for new in old.successors if old.status in RETIRED else ():
                self.replaced[new].append(old.entry or 0)
        for chunk in chunks(self.entering, "Adopting", self.filer.progress):
            for item in chunk:
                self._admit(item)
        self._settle()
        for chunk in self.filer.each(self.waiting, "Filing"):
            if self.act.is_rehearsal:
                self._recall_entering(chunk)
            premises = self.filer.premises(chunk, self.by_ref)
            for item in chunk:
                if item.status == "refused":
                    self._refuse(item)
                else:
                    self.filer.add(item, premises.get(item, ()))

    def _sort(self) -> None:
        """Decide what enters, and number it now, so that links can point forwards."""
        retired: dict[str, list[Incoming]] = defaultdict(list)
        for item in self.items:
            item.fingerprint = self.act.fingerprint(item.content.statement)
            if item.status in RETIRED:
                retired[item.fingerprint].append(item)
        copies = Counter(item.fingerprint for item in self.items)
        # For words that several records have: by fingerprint and letter case, then by context.
        current: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for chunk in self.filer.each(self.items, "Comparing"):
            for item in chunk:
                if not item.was_ever_in_force:
                    self.waiting.append(item)
                elif item.status in RETIRED:
                    self._sort_retired(item)
                else:
                    words = item.fingerprint
                    alike = (
                        current[words, cased(item.content.statement)] if copies[words] > 1 else {}
                    )
                    self._sort_current(item, retired.get(words, []), alike)

    def _sort_retired(self, item: Incoming) -> None:
        earlier = self.filer.precedents.revived(item.fingerprint, item.content.context)
        if entry := self.filer.duplicate(item):
            item.row.outcome = "skipped"
            item.row.remark(f"Entry {entry} says this and is current. Adoption retires nothing.")
        elif earlier and same(earlier.context, item.content.context):
            item.stand_for(earlier.number, f"Entry {earlier.number} already said this.")
        else:
            self._enter(item)

    def _sort_current(
        self, item: Incoming, retired_alike: list[Incoming], alike: dict[str, int]
    ) -> None:
        context = normalise(item.content.context)
        overlapping = (
            (alike.get(context) or alike.get("")) if context else min(alike.values(), default=None)
        )
        if entry := self.filer.duplicate(item) or overlapping:
            item.stand_for(entry, f"Entry {entry} already says this.")
        elif self.filer.revives(item) or any(
            item not in old.descendants() for old in retired_alike
        ):
            self.waiting.append(item)
        else:
            # Where the source itself tells how it went back to old words, that is history.
            if reversals := [old for old in retired_alike if not _is_restated(old)]:
                self.revived[item] = reversals[-1]
            self.filer.warn_of_repeat(item)
            alike[context] = self._enter(item)

    def _enter(self, item: Incoming) -> int:
        number = self.act.next_number(Entry)
        item.stand_for(number)
        item.row.outcome = "current" if item.status in IN_FORCE else item.status
        self.entering.append(item)
        return number

    def _refuse_cycle(self) -> None:
        """Records in the same words share an entry, which can close a loop that ids do not show."""
        owners = {item.entry: item.record.ref for item in self.entering}
        edges = [
            (item.record.ref, owners[entry])
            for item in self.entering
            for entry in (self.by_ref[ref].entry for ref in item.record.derived_from)
            if entry in owners and entry != item.entry
        ]
        if cycle := links.find_cycle(edges):
            raise Invalid(
                f"{links.where(self.by_ref[cycle[0]].record)}: records in the same words are one "
                f"entry, so these derive from each other in a cycle: {links.show_cycle(cycle)}.",
                field="file",
            )

    def _admit(self, item: Incoming) -> None:
        assert item.entry
        began, ended = self._span(item)
        premises = [self.by_ref[ref] for ref in item.record.derived_from]
        for premise in premises:
            if not premise.entry:
                item.await_premise(premise.record.ref)
        content, batch = item.content, self.filer.open_batch()
        if item.episode:
            content = replace(content, episodes=(keep_episode(self.act, *item.episode),))
        if premises:
            numbers = (p.entry for p in premises if p.entry and p.entry != item.entry)
            content = replace(content, premises=distinct(numbers))
        revived = self.revived.get(item)
        admit(
            self.act,
            content,
            number=item.entry,
            fingerprint=item.fingerprint,
            replaces=self.replaced.get(item, ()),
            revives=revived.entry if revived else None,
            adopted_in=batch,
            effective=began,
        )
        if item.status in RETIRED:
            self.act.emit(item.entry, _ruling(item), effective=ended)
        elif item.status == "partly_superseded":
            says = partly_superseded(item)
            item.divergence = self.filer.diverge(item.entry, Outcome.DIFFERS, item.locator, says)
            item.row.remark("It is partly superseded, so a divergence waits in the queue.")

    def _refuse(self, item: Incoming) -> None:
        began, ended = self._span(item)
        filing = Filing(ProposalKind.ADD, item.content, episode=item.episode)
        note = shorten(f"{item.record.reason or 'Its source calls it rejected.'} {item.row.note}")
        item.proposal = self.filer.record_refused(filing, note, began, ended or began)
        item.row.proposal = item.proposal
        item.row.outcome = "refused"

    def _span(self, item: Incoming) -> tuple[datetime.datetime, datetime.datetime | None]:
        """When it began and, if that is known, ended. It never ends before it began."""
        record = item.record
        end = record.ended if item.status not in IN_FORCE else None
        if not end and item.status in RETIRED:
            end = min(filter(None, (new.record.date for new in item.successors)), default=None)
        ended = self._moment(end) if end else None
        if not ended and item.status == "expired" and item.content.ends.date:
            last_day = max(item.content.ends.date, EARLIEST)
            ended = min(self.act.project.end_of(last_day), self.act.now)
        began = self._moment(record.date) if record.date else ended or self.act.now
        return began, ended and max(began, ended)

    def _moment(self, day: datetime.date) -> datetime.datetime:
        return min(self.act.project.start_of(max(day, EARLIEST)), self.act.now)

    def _settle(self) -> None:
        """Suspend what rests on a retired record, and put rival subjects in conflict."""
        current = [item for item in self.entering if item.status in IN_FORCE]
        unfounded = self._unfounded(current)
        for item in unfounded.values():
            item.row.remark("It rests on a retired record, so it is suspended.")
        self.filer.adopted = {item.entry or 0 for item in current} - unfounded.keys()
        if self.act.is_rehearsal:
            return
        if unfounded:
            cascade(self.act, unfounded)
        nest(self.act, [item.entry or 0 for item in current if item.content.kind == Kind.RULE])
        subjects = distinct(item.content.subject for item in current if item.content.subject)
        for chunk in chunks(subjects, "Comparing subjects", self.filer.progress):
            join_subjects(self.act, chunk)

    def _unfounded(self, current: Sequence[Incoming]) -> dict[int, Incoming]:
        """Those that rest on a retired or suspended entry, directly or not."""
        derived = {item.entry or 0: item for item in current if item.record.derived_from}
        sound = {item.entry for item in current}
        rests_on = {
            number: {self.by_ref[ref].entry or number for ref in item.record.derived_from}
            - {number}
            for number, item in derived.items()
        }
        outside = [item for number, item in derived.items() if rests_on[number] - sound]
        sound |= self.filer.sound_premises(outside, self.by_ref)
        for number in TopologicalSorter(rests_on).static_order():
            if not sound.issuperset(rests_on.get(number, ())):
                sound.discard(number)
        return {number: item for number, item in derived.items() if number not in sound}

    def _recall_entering(self, chunk: Sequence[Incoming]) -> None:
        """For a rehearsal, whose entries no look-up finds."""
        fingerprints = {item.fingerprint for item in chunk}
        for item in self.entering:
            if item.fingerprint in fingerprints:
                state = item.status if item.status in RETIRED else State.CURRENT
                context, statement = item.content.context, item.content.statement
                restated = item.status in RETIRED and _is_restated(item)
                said = Precedent(item.entry or 0, state, context, restated, statement)
                self.filer.precedents.suppose(item.fingerprint, said)


def _ruling(item: Incoming) -> EntryRetired:
    successors = distinct(new.entry for new in item.successors if new.entry)
    reason = item.record.reason or f"its source calls it {item.status}"
    return EntryRetired(
        state=State(item.status),
        reason=shorten(f"{reason} ({item.row.note})" if item.row.note else reason),
        replaced_by=successors,
        restated=bool(successors) and _is_restated(item),
        adopted=True,
    )


def _is_restated(item: Incoming) -> bool:
    return any(new.content.statement == item.content.statement for new in item.successors)
