"""Files a landing's changes, each with the commit that made it."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from memory.actions.importing.filer import SourceFiler
from memory.actions.importing.report import Report
from memory.chain.envelope import timestamp
from memory.formats.context.titles import quotes
from memory.formats.words import shorten
from memory.gate.repeats import Repeats
from memory.gate.repetition import Filing
from memory.ledger import events
from memory.ledger.append import Act, When
from memory.models import Commit, Entry
from memory.models.content import Content
from memory.steps.imported import Known
from memory.syncing.deliveries import Authored, Landing
from memory.text.cleaning import HIDDEN
from memory.text.credentials import without_credentials

AUTHOR_LENGTH = 200
EARLIEST = datetime.datetime(1970, 1, 2, tzinfo=datetime.UTC)
WEB_ADDRESS = re.compile(r"https?://[\w.:-]+/[!-~]{1,500}", re.ASCII)


class CommitFiler(SourceFiler):
    def __init__(
        self,
        act: Act,
        report: Report,
        landing: Landing,
        lines: Sequence[Known],
        granted_by: int | None,
    ) -> None:
        # A landing retires nothing until all of it is filed, so each repeat is looked for once.
        self.repeats = Repeats(act.project)
        super().__init__(act, report, lambda stage, done, total: None)
        self.landing, self.granted_by = landing, granted_by
        # The commit of each proposal that was filed here.
        self.filed: dict[int, Authored] = {}
        self._line_of = {number: line for line in lines for number in line.successors}
        self._commits: dict[str, int] = {}

    def expect(self, fingerprints: Iterable[str] = (), entries: Iterable[int] = ()) -> None:
        super().expect(fingerprints, entries)
        self.precedents.repeats = self.repeats

    def _file(self, filing: Filing, effective: datetime.datetime | When = When.NOW) -> int:
        line = next(filter(None, map(self._line_of.get, filing.replaces)), None)
        content = filing.content
        file = line.file if line else content.sources[0].locator if content else ""
        authored = self.landing.blame(
            file, content.statement if content else "", line.text if line else ""
        )
        reason = _plain(authored.message).partition("\n")[0] or filing.reason
        filing = replace(
            filing,
            content=content and self._unnested(content, filing.replaces),
            commit=self._commit(authored),
            reason=reason,
        )
        number = super()._file(filing, effective)
        self.filed[number] = authored
        return number

    def _unnested(self, content: Content, replaces: Sequence[int]) -> Content:
        """A rule stops resting on a bullet that it is no longer under. It finds its new parent."""
        parents = {n: self._line_of[n].text for n in content.premises if n in self._line_of}
        olds = Entry.objects.by_number(self.act.project, replaces).values() if parents else ()
        left = {
            number
            for number, words in parents.items()
            if not quotes(content.context, words) and any(quotes(o.context, words) for o in olds)
        }
        return replace(content, premises=tuple(n for n in content.premises if n not in left))

    def _displaces(self, entry: Entry) -> bool:
        """The files themselves say what becomes of the entries that they hold."""
        return entry.number not in self._line_of

    def _stands_in(self, proposal: int) -> bool:
        """A reviewed change does not wait behind someone else's proposal of it."""
        is_ours = proposal in self.filed or proposal in self._our_proposals
        return super()._stands_in(proposal) and (is_ours or not self.granted_by)

    def _commit(self, authored: Authored) -> int:
        if authored.id not in self._commits:
            self._commits[authored.id] = number = self.act.next_number(Commit)
            recorded = events.CommitRecorded(
                id=authored.id,
                at=timestamp(plausible(authored.at, self.act.now)),
                granted_by=self.granted_by,
                author=shorten(" ".join(_plain(authored.author).split()), AUTHOR_LENGTH),
                message=_plain(authored.message),
                url=authored.url if WEB_ADDRESS.fullmatch(authored.url) else "",
            )
            self.act.emit(number, recorded, effective=self.landing.at)
        return self._commits[authored.id]


def plausible(moment: datetime.datetime, now: datetime.datetime) -> datetime.datetime:
    """A committer's clock may say anything."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=datetime.UTC)
    return min(max(aware, EARLIEST), now)


def _plain(text: str) -> str:
    """A commit cannot be amended, so what the text rules would refuse is left out instead."""
    lines = HIDDEN.sub("", text.replace("\r", "")).strip().split("\n")
    return shorten("\n".join(map(without_credentials, lines)))
