"""Has this been asked for, or reported, before? The one answer, for every door."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from django.db.models import Max, Q

from memory.drift.claims import gist
from memory.gate.inheritance import restates
from memory.models import Check, Closure, Entry, Kind, Outcome, Project, Proposal, Status, graph
from memory.models.content import Content, Draft
from memory.models.numbered import SPAN, row_ids
from memory.sql import columns, fetch, instances
from memory.text.casing import differ_in_case
from memory.text.sameness import same

_ALIKE = f"""
    SELECT {columns(Proposal)} FROM memory_proposal
    WHERE (fingerprint = ANY(%s::text[]) OR replaces && %s::int[] AND fingerprint || '' = '')
      AND project_id + 0 = %s AND status || '' = %s AND NOT erased
    ORDER BY id
"""


@dataclass(frozen=True, slots=True)
class Filing:
    """A proposal whose texts have passed the text rules."""

    kind: str
    content: Content | None = None
    replaces: Sequence[int] = ()
    contradicted: str = ""
    reason: str = ""
    check: int | None = None
    revises: int | None = None
    undecided: bool = False
    commit: int | None = None
    # What its author gave, where that was less than the content.
    draft: Draft | None = None
    # A title and a text, kept as the content's evidence if this is filed.
    episode: tuple[str, str] | None = None

    @classmethod
    def of(cls, row: Proposal) -> "Filing":
        return cls(row.kind, Content.of(row) if row.has_statement else None, row.replaces)


class Asked:
    """A project's proposals of one status. Each is under its fingerprint, or else its entry."""

    def __init__(self, project: Project, status: Status) -> None:
        self.project, self.status = project, status
        self._under: dict[str | int, dict[int, Filing]] = defaultdict(dict)

    def look_up(
        self, fingerprints: Collection[str], entries: Collection[int], now: Mapping[int, int] = {}
    ) -> None:
        """`now` gives the present number of each entry that has been restated since."""
        values = [list(fingerprints), list(entries), self.project.pk, self.status.value]
        for row in (next(instances([Proposal], found)) for found in fetch(_ALIKE, values)):
            filing = replace(Filing.of(row), replaces=[now.get(n, n) for n in row.replaces])
            self.add(row.number, filing, row.fingerprint)

    def add(self, number: int, filing: Filing, fingerprint: str) -> None:
        self._under[fingerprint or filing.replaces[0]][number] = filing

    def like(self, filing: Filing, fingerprint: str) -> Iterator[tuple[int, Filing]]:
        """Those that ask for all that this asks for, whatever their reasons and evidence."""
        for number, filed in self._under.get(fingerprint or filing.replaces[0], {}).items():
            same_aim = filed.kind == filing.kind and set(filed.replaces) == set(filing.replaces)
            if same_aim and self._covers(filed.content, filing.content, filing.replaces):
                yield number, filed

    def _covers(self, filed: Content | None, new: Content | None, olds: Sequence[int]) -> bool:
        if filed is None or new is None:
            return True
        if differ_in_case(filed.statement, new.statement):
            return False
        if olds:
            if filed.statement != new.statement:
                return False
            if restates(new.statement, list(Entry.objects.numbered(self.project, olds))):
                return filed.matches(new)
        # Nothing may be lost by pointing to a pending proposal. A refusal is about the claim.
        has_details = self.status == Status.REFUSED or (
            filed.ends == new.ends
            and set(filed.tags) >= set(new.tags)
            and new.kind in (filed.kind, Kind.FACT)
            and new.place in (filed.place, None)
        )
        return (
            has_details
            and same(filed.context, new.context)
            and same(filed.subject, new.subject)
            and set(filed.premises) == set(new.premises)
        )


class Reported:
    """A project's divergences that are open, or that a lead dismissed and that still stand so."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._of: dict[int, dict[int, Check]] = defaultdict(dict)

    def look_up(self, entries: Collection[int]) -> None:
        if not entries:
            return
        # A closed check stays with the number that its statement had at the time.
        runs = graph.restated_from(self.project, entries)
        now = {number: entry for entry, run in runs.items() for number in run}
        checks = Check.objects.filter(entry__in=row_ids(self.project.pk, now))
        standing = checks.filter(Q(is_open=True) | Q(closure=Closure.DISMISSED), erased=False)
        rows = list(standing.order_by("pk"))
        matched: dict[int, int] = {}
        if not all(check.is_open for check in rows):
            matches = checks.filter(outcome=Outcome.MATCHES).values_list("entry")
            latest = matches.annotate(last=Max("number")).order_by("last")
            matched = {now[entry % SPAN]: last for entry, last in latest}
        for check in rows:
            entry = now[check.entry_id % SPAN]
            came_back = check.outcome == Outcome.GONE and matched.get(entry, 0) > check.number
            if check.is_open or not came_back:
                self.add(entry, check)

    def add(self, entry: int, check: Check) -> None:
        self._of[entry][check.number] = check

    def like(self, entry: int, new: Check) -> Iterator[int]:
        for number, check in self._of.get(entry, {}).items():
            if _reports_the_same(check, new):
                yield number


def _reports_the_same(old: Check, new: Check) -> bool:
    if new.commit:
        gists = {gist(c.name, c.commit.get("id", ""), c.now, c.says) for c in (old, new)}
        return len(gists) == 1
    # That a source is gone needs saying only once while it is open.
    adds_nothing = new.outcome == Outcome.GONE and not (old.closure and new.says)
    same_words = adds_nothing or same(old.says, new.says)
    return old.outcome == new.outcome and same(old.source, new.source) and same_words
