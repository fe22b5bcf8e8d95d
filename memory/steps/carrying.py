"""What becomes of the divergences, contexts and proposals that hung on a changed entry."""

import datetime
from collections.abc import Collection, Mapping
from dataclasses import replace

from django.db.models import Q

from memory.formats.context.titles import quotes, retitled
from memory.gate import inheritance
from memory.gate.nesting import Placed, rules_below
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Check, Closure, Entry, Kind, Proposal, ProposalKind, Status, graph
from memory.models.content import Content, distinct
from memory.models.numbered import SPAN
from memory.text.contexts import CONTEXT_SEPARATOR


class Carrying:
    """A restatement is the same statement, so all passes on to it. Otherwise little does."""

    def __init__(self, act: Act, numbers: Collection[int]) -> None:
        self.act, self.project = act, act.project
        self.retired = {n: e for n, e in act.signed(Entry, numbers).items() if not e.is_current}
        self.restated = {
            number: entry.replaced_by[0]
            for number, entry in self.retired.items()
            if entry.restated and not entry.retired_on_adoption
        }
        found = act.signed(Entry, self.restated.values())
        self.restatements = {old: found[n] for old, n in self.restated.items() if n in found}
        # For each entry whose context was rewritten: the retired ones that it quoted.
        self._quoted: dict[int, list[Entry]] = {}
        self._said_now: dict[int, str] = {}

    def divergences(self) -> None:
        found = Check.objects.filter(entry__in=[e.pk for e in self.retired.values()], is_open=True)
        for check in self.act.signed(Check, found.values_list("number", flat=True)).values():
            if not check.is_open or (entry := check.entry_id % SPAN) not in self.retired:
                continue
            if entry in self.restated:
                self.act.emit(check.number, events.CheckMoved(entry=self.restated[entry]))
            else:
                self.act.emit(check.number, events.CheckClosed(closure=Closure.RETIRED))

    def contexts(self) -> None:
        """A nested rule stops quoting a retired parent, and quotes its successor if it has one."""
        ended = {n: entry for n, entry in self.retired.items() if n not in self.restated}
        rules = self._below(ended.values())
        quoting = {
            rule: [o for o in ended.values() if quotes(rule.context, self._words(o, rule.context))]
            for rule in rules
        }
        self._said_now = self._statements_now({old for olds in quoting.values() for old in olds})
        for entry, quoted in quoting.items():
            context = self._retitled(entry.context, quoted)
            if entry.is_current and context != entry.context:
                self._quoted[entry.number] = quoted
                moved = events.EntryMoved(quoted=[old.number for old in quoted], context=context)
                self.act.emit(entry.number, moved, effective=self._moment(entry, quoted))

    def proposals(self) -> None:
        """After the cascade: the correction of a suspended entry is its answer, and stays."""
        touched = Q(replaces__overlap=[*self.retired, *self._quoted])
        found = Proposal.objects.filter(
            touched | Q(premises__overlap=list(self.retired)),
            project=self.project,
            status=Status.PENDING,
        )
        proposals = self.act.signed(Proposal, found.values_list("number", flat=True)).values()
        aims = (self.restated.get(n, n) for proposal in proposals for n in proposal.replaces)
        entries = self.act.signed(Entry, aims)
        for proposal in proposals:
            if proposal.is_pending:
                self._carry(proposal, entries)

    def _below(self, ended: Collection[Entry]) -> list[Entry]:
        """The entries that may quote these in their contexts."""
        # A suspended rule still rests on an earlier wording of its parent.
        earlier = graph.predecessors(self.project, (old.number for old in ended if old.replaces))
        resting = graph.dependents(self.project, [*(old.number for old in ended), *earlier])
        placed = {number for number, dependent in resting.items() if dependent.context}
        # And that earlier wording is no longer a link to the rules further up.
        parents = [Placed.of(old) for old in ended if old.entry_kind == Kind.RULE]
        nested = {rule.number for rule in rules_below(self.project, parents)}
        found = self.act.signed(Entry, placed | nested).values()
        return [entry for entry in found if entry.number in placed or entry.is_suspended]

    def _moment(self, entry: Entry, quoted: Collection[Entry]) -> datetime.datetime:
        """What was reviewed in git counts from its commit, and so does what follows from it."""
        now = self.act.now
        return max(entry.since, *((old.granted_by_id and old.retired_at) or now for old in quoted))

    def _carry(self, proposal: Proposal, entries: Mapping[int, Entry]) -> None:
        links = [n for n in proposal.replaces + proposal.premises if n in self.retired]
        replaces = list(distinct(self.restated.get(n, n) for n in proposal.replaces))
        olds = [entries[number] for number in replaces if number in entries]
        is_an_answer = any(old.is_suspended or self.retired.keys() & old.premises for old in olds)
        for number in links:
            if number not in self.restated and (number in replaces or not is_an_answer):
                return self.act.emit(proposal.number, events.ProposalOutdated(cause=number))
        before = after = Content.of(proposal)
        if proposal.has_statement:
            after = self._brought_up_to_date(before, proposal.replaces, replaces)
            if links and not is_an_answer and inheritance.changes_nothing(after, olds):
                return self.act.emit(proposal.number, events.ProposalOutdated(cause=links[0]))
        if (replaces, after) != (proposal.replaces, before):
            moved = events.ProposalMoved.to(replaces, before.members(), after.members())
            self.act.emit(proposal.number, moved)
        return None

    def _brought_up_to_date(self, content: Content, aims: list[int], now: list[int]) -> Content:
        for number in aims:
            if new := self.restatements.get(number):
                old = self.retired[number]
                content = inheritance.rebased(content, Content.of(old), Content.of(new))
        quoted = [old for number in aims for old in self._quoted.get(number, ())]
        premises = (
            successor
            for n in content.premises
            for successor in (self.retired[n].replaced_by if n in self.retired else [n])
        )
        return replace(
            content,
            context=self._retitled(content.context, quoted),
            premises=distinct(number for number in premises if number not in now),
        )

    def _retitled(self, context: str, quoted: Collection[Entry]) -> str:
        for old in quoted:
            context = retitled(context, self._words(old, context), self._said_now[old.number])
        return context

    def _words(self, retired: Entry, context: str) -> str:
        """A file may still have a parent that was erased here, and put a new rule under it."""
        parts = context.split(CONTEXT_SEPARATOR)
        alike = (part for part in parts if self.act.fingerprint(part) == retired.fingerprint)
        return retired.statement or next(alike, "")

    def _statements_now(self, retired: Collection[Entry]) -> dict[int, str]:
        said = {entry.number: "" for entry in retired}
        reached = {entry.number: entry for entry in retired}
        while onward := {n: e.replaced_by[0] for n, e in reached.items() if e.replaced_by}:
            found = self.act.signed(Entry, onward.values())
            reached = {n: found[later] for n, later in onward.items() if later in found}
            said |= {n: entry.statement for n, entry in reached.items() if entry.is_current}
        return said


def carry_tags(act: Act, before: Entry) -> None:
    """Pending replacements gain and lose the tags that this entry has since gained and lost."""
    pending = Proposal.objects.filter(
        project=act.project, status=Status.PENDING, replaces__contains=[before.number]
    )
    for proposal in pending.filter(kind=ProposalKind.REPLACE).order_by("pk"):
        olds = Entry.objects.by_number(act.project, proposal.replaces)
        had, has = (inheritance.tags_of(e.values()) for e in (olds | {before.number: before}, olds))
        asked = Content.of(proposal)
        after = replace(asked, tags=inheritance.merged(asked.tags, had, has))
        if inheritance.changes_nothing(after, list(olds.values())):
            note = f"Entry {before.number} was given the tags that it asked for."
            act.emit(proposal.number, events.ProposalOutdated(note=note))
        elif after != asked:
            moved = events.ProposalMoved.to(proposal.replaces, asked.members(), after.members())
            act.emit(proposal.number, moved)
