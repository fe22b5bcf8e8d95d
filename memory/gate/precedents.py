"""No revival and no duplicates: what the record has already said."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from memory.errors import Duplicate
from memory.gate.repeats import PossibleRepeat, Repeats
from memory.models import Entry, Project, State, graph
from memory.models.content import Content
from memory.models.numbered import row_ids
from memory.models.reliance import rely_on
from memory.sql import fetch
from memory.text.casing import differ_in_case
from memory.text.contexts import overlap
from memory.text.sameness import same


class Precedent(NamedTuple):
    number: int
    state: str
    context: str
    restated: bool
    statement: str


_SAID = f"""
    SELECT fingerprint, {", ".join(Precedent._fields)} FROM memory_entry
    WHERE fingerprint = ANY(%s) AND project_id + 0 = %s
"""


class Precedents:
    """Looks up any number of fingerprints with one query."""

    def __init__(
        self, project: Project, fingerprints: Collection[str] = (), repeats: Repeats | None = None
    ) -> None:
        self.project = project
        self._said: dict[str, list[Precedent]] = defaultdict(list)
        self.repeats = repeats or Repeats(project)
        self.look_up(fingerprints)

    def look_up(self, fingerprints: Collection[str]) -> None:
        rows = fetch(_SAID, [list(fingerprints), self.project.pk]) if fingerprints else []
        for fingerprint, *row in rows:
            self._said[fingerprint].append(Precedent(*row))
        rely_on(Entry, row_ids(self.project.pk, (row[1] for row in rows)))

    def suppose(self, fingerprint: str, said: Precedent) -> None:
        self._said[fingerprint].append(said)

    def duplicate(
        self, fingerprint: str, statement: str, context: str, besides: Collection[int] = ()
    ) -> int | None:
        """The current entry that says this in the same context, or else in one that overlaps."""
        current = self.current(fingerprint, statement)
        # Keeping an entry's words and its context adds no overlap that was not there.
        stays = any(said.number in besides and same(said.context, context) for said in current)
        others = [said for said in current if said.number not in besides]
        found = [said for said in others if same(said.context, context)]
        found += [said for said in others if overlap(said.context, context) and not stays]
        return found[0].number if found else None

    def current(self, fingerprint: str, statement: str) -> list[Precedent]:
        alike = (said for said in self._said.get(fingerprint, ()) if said.state == State.CURRENT)
        return sorted(said for said in alike if not differ_in_case(said.statement, statement))

    def with_same_words(self, olds: Collection[Entry]) -> dict[int, int]:
        """The other current entries that say what one of these says, each with that one."""
        found = {
            said.number: old.number
            for old in olds
            for said in self.current(old.fingerprint, old.statement)
        }
        return {n: found[n] for n in sorted(found.keys() - {old.number for old in olds})}

    def revived(self, fingerprint: str, context: str) -> Precedent | None:
        """The retired entry that this would bring back: the latest, in this context if any."""
        retired = [
            said
            for said in self._said.get(fingerprint, ())
            if said.state != State.CURRENT and not said.restated
        ]
        return max(retired, key=lambda s: (same(s.context, context), s.number), default=None)

    def brought_back(
        self, fingerprint: str, content: Content, olds: Sequence[Entry] = ()
    ) -> Precedent | None:
        """The same, or else the retired entry that it surely repeats in other words."""
        if revived := self.revived(fingerprint, content.context):
            return revived
        if sure := [r.retired for r in self.repeats.of(content.statement, olds) if r.is_sure]:
            rows = Entry.objects.numbered(self.project, sure[:1]).values_list(*Precedent._fields)
            return Precedent(*rows.get())
        return None

    def ask_author(
        self,
        fingerprint: str,
        content: Content,
        unlike: Collection[int] | None,
        olds: Sequence[Entry] = (),
    ) -> None:
        """A possible repeat goes no further until its author has seen it."""
        if unlike is not None and not self.brought_back(fingerprint, content, olds):
            repeats = self.repeats.of(content.statement, olds)
            if any(repeat.retired not in unlike for repeat in repeats):
                raise PossibleRepeat(repeats)


def displaced(project: Project, revived: Precedent, fingerprint: str, context: str) -> list[Entry]:
    """Bringing a statement back contradicts its successors, unless it is meant for elsewhere."""
    successors = graph.successors(project, [revived.number]).get(revived.number, [])
    return [
        successor
        for successor in Entry.objects.numbered(project, successors).order_by("pk")
        if successor.fingerprint != fingerprint
        and (overlap(revived.context, context) or overlap(successor.context, context))
    ]


def already_current(number: int) -> Duplicate:
    return Duplicate(f"Entry {number} already says this.", entry=number)
