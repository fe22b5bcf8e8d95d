"""The one way to file proposals and checks: for forms, the API and imports alike."""

import datetime
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from memory.drift.claims import Found
from memory.errors import Forbidden, Invalid, Throttled
from memory.gate import inheritance
from memory.gate.grounds import require_grounds
from memory.gate.precedents import Precedents, already_current, displaced
from memory.gate.repetition import Asked, Filing, Reported
from memory.gate.wordings import accepted_instead
from memory.ledger import events
from memory.ledger.append import Act, When
from memory.limits import LIMITS
from memory.models import (
    Batch,
    Check,
    Closure,
    Entry,
    Outcome,
    Proposal,
    ProposalKind,
    Status,
    graph,
)
from memory.models.content import Content
from memory.steps.admitting import keep_episode


class Filer:
    """Each method gives the row's number, and whether it is new or was there before.

    After `expect`, filing what was expected takes no further query.
    """

    def __init__(self, act: Act, origin: events.BatchImported | None = None) -> None:
        self.act, self.origin = act, origin
        self.batch: int | None = None
        self._withdrawn: set[tuple[type, int]] = set()
        self._room: int | None = None
        self.expect()

    def expect(self, fingerprints: Iterable[str] = (), entries: Iterable[int] = ()) -> None:
        """Look up at once what filing these statements, or about these entries, will need."""
        project = self.act.project
        self.precedents = Precedents(project)
        self._pending, self._reported = Asked(project, Status.PENDING), Reported(project)
        self._known: set[str | int] = set()
        self._look_up(set(fingerprints), set(entries))

    def open_batch(self) -> int | None:
        """On first use, so that an import that changes nothing leaves no event."""
        if self.origin and self.batch is None:
            self.batch = self.act.next_number(Batch)
            self.act.emit(self.batch, self.origin)
        return self.batch

    def propose(self, filing: Filing) -> tuple[int, bool]:
        fingerprint = self.act.fingerprint(filing.content.statement) if filing.content else ""
        self._look_up({fingerprint} - {""}, () if fingerprint else filing.replaces)
        if filing.content:
            filing = self._through_gate(filing, filing.content, fingerprint)
        outgoing = self._outgoing(filing.revises)
        for number, filed in self._pending.like(filing, fingerprint):
            # An amendment may differ from what it amends in details that otherwise do not count.
            amends = number == filing.revises and not _is_the_same(filed.content, filing.content)
            if number != outgoing and not amends and self._stands_in(number):
                return number, False
        if not outgoing:
            self._take_room()
        number = self._file(filing)
        self._pending.add(number, filing, fingerprint)
        if outgoing:
            self.withdraw(outgoing, f"Revised as proposal {number}.")
        return number, True

    def check(
        self, entry: int, outcome: str, source: str, says: str = "", found: Found | None = None
    ) -> tuple[int, bool]:
        """`source` and `says` must have passed the text rules."""
        self._look_up((), [entry])
        seen: dict[str, Any] = {"outcome": outcome, "source": source, "says": says}
        seen |= found._asdict() if found else {}
        check = Check(**seen)
        for number in self._reported.like(entry, check):
            if (Check, number) not in self._withdrawn:
                return number, False
        batch, check.number = self.open_batch(), self.act.next_number(Check)
        self.act.emit(check.number, events.CheckRecorded(entry=entry, batch=batch, **seen))
        if outcome != Outcome.MATCHES:
            self._reported.add(entry, check)
        return check.number, True

    def record_refused(
        self, filing: Filing, note: str, began: datetime.datetime, ended: datetime.datetime
    ) -> int:
        """What an adopted source had already rejected. It never waits, so it repeats nothing."""
        number = self._file(filing, began)
        self.act.emit(number, events.ProposalRefused(note=note), effective=ended)
        return number

    def withdraw(self, proposal: int, note: str) -> None:
        if (Proposal, proposal) not in self._withdrawn:
            self._withdrawn.add((Proposal, proposal))
            self.act.emit(proposal, events.ProposalWithdrawn(note=note))

    def withdraw_check(self, check: int, note: str) -> None:
        if (Check, check) not in self._withdrawn:
            self._withdrawn.add((Check, check))
            self.act.emit(check, events.CheckClosed(closure=Closure.WITHDRAWN, note=note))

    def _stands_in(self, proposal: int) -> bool:
        """Whether this pending proposal will do for another that asks the same."""
        return (Proposal, proposal) not in self._withdrawn

    def _displaces(self, entry: Entry) -> bool:
        """Whether bringing back what this entry replaced is also a wish to retire it."""
        return True

    def _look_up(self, fingerprints: Collection[str], entries: Collection[int]) -> None:
        fingerprints = [each for each in fingerprints if each not in self._known]
        entries = [each for each in entries if each not in self._known]
        if fingerprints or entries:
            self._known.update(fingerprints, entries)
            self.precedents.look_up(fingerprints)
            self._pending.look_up(fingerprints, entries)
            self._reported.look_up(entries)

    def _through_gate(self, filing: Filing, content: Content, fingerprint: str) -> Filing:
        """An addition becomes a replacement of what stands in its place.

        That is the successor of an entry that it revives, or an accepted wording of its own.
        """
        project = self.act.project
        if content.own_decision and self.act.caller.assistant:
            raise Forbidden("Only a person may mark an entry as their own decision. Cite a source.")
        if entry := self.precedents.duplicate(
            fingerprint, content.statement, content.context, filing.replaces
        ):
            raise already_current(entry)
        self._require_grounds(content, filing.replaces)
        if filing.replaces:
            return filing
        if olds := self._accepted_instead(filing.revises, content):
            contradicted = "the wording that was accepted"
            reason = f"it revises proposal {filing.revises}, which was decided first"
        elif revived := self.precedents.brought_back(fingerprint, content):
            successors = displaced(project, revived, fingerprint, content.context)
            olds = list(filter(self._displaces, successors))
            contradicted = f"the change that retired entry {revived.number}"
            reason = f"it goes back to what entry {revived.number} said"
        else:
            return filing
        if not (replaces := [old.number for old in olds]):
            return filing
        if self.origin and graph.foundations(project, content.premises) & set(replaces):
            return filing  # It cannot replace what it rests on. Its reviewer is told so.
        content = inheritance.displacing(project, content, filing.draft, olds)
        filing = replace(
            filing,
            kind=ProposalKind.REPLACE,
            replaces=replaces,
            content=content,
            contradicted=contradicted,
            reason=filing.reason or reason,
        )
        return self._through_gate(filing, content, fingerprint)

    def _accepted_instead(self, revises: int | None, content: Content) -> list[Entry]:
        """A revision that rests on the accepted wording adds to it, and does not replace it."""
        if revises is None:
            return []
        beneath = graph.foundations(self.act.project, content.premises)
        accepted = accepted_instead(self.act.project, revises, self.act.caller.actor)
        return [entry for entry in accepted if entry.number not in beneath]

    def _require_grounds(self, content: Content, replaces: Collection[int]) -> None:
        # An author can mend it now. An imported record waits, and its reviewer is told the fault.
        if not self.origin:
            require_grounds(self.act.project, content, replaces)

    def _outgoing(self, revises: int | None) -> int | None:
        """A revision of one's own pending proposal takes its place."""
        if revises is None:
            return None
        found = Proposal.objects.numbered(self.act.project, [revises]).select_related("author")
        if (revised := found.first()) is None:
            raise Invalid(f"There is no proposal {revises} to revise.", field="revises")
        return (
            revises if revised.is_pending and self.act.caller.answers_for(revised.author) else None
        )

    def _take_room(self) -> None:
        caller = self.act.caller
        if self.origin or not caller.assistant:
            return
        if self._room is None:
            loose = Proposal.objects.filter(author=caller.actor, status=Status.PENDING, batch=None)
            self._room = LIMITS.pending_proposals - loose.count()
        self._room -= 1
        if self._room < 0:
            raise Throttled(
                f"An assistant is limited to {LIMITS.pending_proposals:,} pending proposals. "
                "Withdraw some, or wait for a person to decide.",
                retry_after=3600,
                code="too_many_pending",
            )

    def _file(self, filing: Filing, effective: datetime.datetime | When = When.NOW) -> int:
        batch = self.open_batch()
        stated: dict[str, Any] = {}
        if content := filing.content:
            stated = content.members() | {"fingerprint": self.act.fingerprint(content.statement)}
            if filing.episode:
                stated["episodes"] = [keep_episode(self.act, *filing.episode)]
        filed = events.ProposalFiled(
            **stated,
            kind=filing.kind,
            replaces=filing.replaces,
            check=filing.check,
            revises=filing.revises,
            batch=batch,
            commit=filing.commit,
            undecided=filing.undecided,
            contradicted=filing.contradicted,
            reason=filing.reason,
        )
        number = self.act.next_number(Proposal)
        self.act.emit(number, filed, effective=effective)
        return number


def _is_the_same(one: Content | None, other: Content | None) -> bool:
    return one is None or other is None or one.matches(other)


def propose_endings(act: Act, kind: str, entries: Collection[int], reason: str) -> list[int]:
    """A `retract` or `end` proposal for each of any number of entries."""
    filer = Filer(act)
    filer.expect(entries=entries)
    return [filer.propose(Filing(kind, replaces=[entry], reason=reason))[0] for entry in entries]
