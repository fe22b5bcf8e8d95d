"""What a hook tells a model: the part of the brief that it lacks, and what it must stop using.

The server keeps no conversations. The hook sends back the `Told` of the reply before.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from memory.formats import notices
from memory.models import Entry
from memory.models.numbered import number_of
from memory.permissions import Caller
from memory.reads.briefing import holdings
from memory.reads.briefing.brief import BriefDraft
from memory.reads.briefing.choosing import (
    MOST_FOR_TASK,
    Chosen,
    Errand,
    Why,
    choose,
    other_repositories,
    readings_of,
)
from memory.reads.questions import questions_for
from memory.reads.reading import Read, reading
from memory.text.cleaning import clean_query

# What does not fit is told at the next call.
MOST_STOPS = 30


@dataclass
class Told:
    """What one conversation has been told, by number."""

    # The head and the last rule when it began.
    since: int = 0
    newest: int = 0
    served: set[int] = field(default_factory=set)
    stopped: set[int] = field(default_factory=set)
    doubted: set[int] = field(default_factory=set)
    # Entries that it was asked to check.
    checks: set[int] = field(default_factory=set)
    questions: set[int] = field(default_factory=set)
    # The context files that its client has loaded, or that it has opened.
    files: set[str] = field(default_factory=set)


class CitedExcerpt(NamedTuple):
    entry: int
    path: str
    excerpt: str


class News(NamedTuple):
    text: str
    told: Told
    # What the entries about the paths quote from them, for the hook to look for.
    excerpts: list[CitedExcerpt]


def news(caller: Caller, errand: Errand, files: Iterable[str], told: Told | None) -> News:
    """The errand's budget is in bytes, of which no client counts more."""
    with reading(caller) as read:
        return _Telling(read, errand, files, told).news()


def _bytes(text: str) -> int:
    return len(text.encode())


class _Telling:
    def __init__(self, read: Read, errand: Errand, files: Iterable[str], told: Told | None) -> None:
        self.read, self.errand = read, errand
        # After a restore, its numbers may mean other entries.
        self.is_first = told is None or told.since > read.head.seq
        self.told = Told(read.head.seq) if told is None or self.is_first else told
        self.foreign = other_repositories(read.project, errand.repository)
        files = {clean_query(file, "loaded") for file in (*files, *self.told.files)}
        self.in_files = holdings.in_files(read.project, files, self.foreign)
        self.told.files = set(self.in_files.values())
        self.held = self.told.served | self.in_files.keys()
        self.room = (errand.budget or 0) - _bytes(notices.opening(read.project.name, files=True))
        self.lines: list[str] = []

    def news(self) -> News:
        told, project = self.told, self.read.project
        stopped = holdings.stopped_among(project, self.held | told.stopped)
        stopped |= holdings.stopped_since_read(self.read, told.since)
        urgent = told.stopped - stopped  # Their suspension is over.
        self._tell_questions()
        urgent |= self._tell_stops(sorted(stopped - told.stopped))
        doubted = holdings.doubted_among(project, self.held - stopped)
        told.doubted &= doubted
        urgent |= doubted - told.doubted

        chosen = choose(self.read, self.errand, also=urgent, foreign=self.foreign)
        cited = list(self._citations(chosen))
        unchecked = {each.entry: each.path for each in cited if each.entry not in told.checks}
        lacking = [c for c in chosen if c.number not in stopped and self._lacks(c, unchecked)]
        asking = _bytes(notices.check_request(unchecked))
        draft = BriefDraft(self.read, lacking, max(self.room - asking, 1), _bytes)
        if draft.entries:
            draft.released(self.errand, hook=True)
        told.served |= draft.entries.keys()
        told.stopped -= draft.entries.keys()
        told.doubted |= {number for number, entry in draft.entries.items() if entry.marks}
        if self.is_first:
            told.newest = max((each.number for each in chosen), default=0)
        unchecked = {number: path for number, path in unchecked.items() if number in told.served}
        told.checks |= unchecked.keys()

        body = draft.text if draft.entries or (self.is_first and draft.cut) else ""
        text = "\n".join(filter(None, [*self.lines, body, notices.check_request(unchecked)]))
        opening = notices.opening(project.name, files=bool(self.in_files) and self.is_first)
        return News(text and f"{opening}\n{text}", told, [each for each in cited if each.excerpt])

    def _lacks(self, chosen: Chosen, unchecked: dict[int, str]) -> bool:
        number, told = chosen.number, self.told
        if chosen.why == Why.SUCCESSOR or (number in unchecked and number not in told.served):
            return True
        if number in self.held:
            return False
        # What the start had no room for comes only when a prompt is about it.
        is_asked = chosen.rank is not None and chosen.rank < MOST_FOR_TASK
        return chosen.why != Why.EVERYWHERE or self.is_first or is_asked or number > told.newest

    def _tell(self, line: str) -> bool:
        """Notices leave half of the room to the entries that they speak of."""
        if fits := self.room - _bytes(line) > (self.errand.budget or 0) // 2:
            self.lines.append(line)
            self.room -= _bytes(line) + 1
        return fits

    def _tell_questions(self) -> None:
        for asked in questions_for(self.read):
            topic = number_of(asked.proposal_id), number_of(asked.divergence_id)
            line = notices.question(*topic, str(asked.author), None if asked.erased else asked.text)
            if asked.number not in self.told.questions and self._tell(line):
                self.told.questions.add(asked.number)

    def _tell_stops(self, numbers: list[int]) -> set[int]:
        """Returns the entries to serve in their place."""
        successors = set()
        for entry in self.read.archived(numbers[:MOST_STOPS]):
            now = [successor.number for successor in entry.said_now]
            if entry.restated and entry.replaced_by == now:
                # The same words under a new number.
                self.told.served.update(now)
                self.held.update(now)
            elif self._tell(self._stop(entry, now)):
                successors.update(now)
            else:
                break
            self.told.stopped.add(entry.number)
        if untold := set(numbers) - self.told.stopped - self.read.altered.keys():
            self.lines.append(notices.more_stops(len(untold)))
            self.room -= _bytes(self.lines[-1]) + 1
        return successors - self.held

    def _stop(self, entry: Entry, now: list[int]) -> str:
        how = "suspended" if entry.is_current else entry.state
        file = "" if entry.number in self.told.served else self.in_files.get(entry.number, "")
        return notices.stop(entry.number, how, now, entry.retired_reason, file, entry.statement)

    def _citations(self, chosen: list[Chosen]) -> Iterator[CitedExcerpt]:
        """A rule also cites the context file that it is in, which a sync checks."""
        paths = {way: path for path in self.errand.paths for way in readings_of(path)}
        citing = [c.number for c in chosen if c.cites and c.location.file not in paths.values()]
        for entry in self.read.current(citing) if citing else ():
            for source in entry.sources:
                for way in paths.keys() & readings_of(source["locator"]):
                    yield CitedExcerpt(entry.number, paths[way], source["excerpt"])
