"""The queue page, and finding the way from one item of it to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode

from memory.models import Batch, Check, Entry, Project, Proposal
from memory.models.assignments import Assignable
from memory.models.numbered import SPAN, row_id
from memory.permissions import Caller
from memory.reads import queue
from memory.reads.doubts import scan_of
from memory.reads.findings import questioned, unanswered
from memory.reads.turns import Turn
from review.web.context import chrome_of
from review.web.paging import Pager

PAGE = 25
# How far down the queue "next" knows its place. Beyond that it goes back to the top.
LOOKAHEAD = 1_000
# Where the session keeps the last filter, for an item's page that was reached without one.
REMEMBERED = "queue_filter"


@dataclass(frozen=True)
class Filter:
    everywhere: Sequence[Caller]
    project: Project | None
    kind: str | None

    @classmethod
    def of(cls, request: HttpRequest, given: Any) -> Self:
        """What names no project of the reader's, or no kind, filters nothing."""
        callers = chrome_of(request).callers
        project = next((c.project for c in callers if c.project.slug == given.get("project")), None)
        return cls(callers, project, next((k for k in queue.KINDS if k == given.get("kind")), None))

    @property
    def callers(self) -> list[Caller]:
        return [caller for caller in self.everywhere if self.project in (None, caller.project)]

    @property
    def kinds(self) -> Sequence[str]:
        return [self.kind] if self.kind else queue.KINDS

    @property
    def chosen(self) -> dict[str, str]:
        both = {"project": self.project and self.project.slug, "kind": self.kind}
        return {name: value for name, value in both.items() if value}

    def keep(self, address: str) -> str:
        return f"{address}?{urlencode(self.chosen)}" if self.chosen else address


def queue_page(request: HttpRequest) -> HttpResponse:
    shown, pager = Filter.of(request, request.GET), Pager(request, "start", PAGE)
    if request.session.get(REMEMBERED, {}) != shown.chosen:
        request.session[REMEMBERED] = shown.chosen
    start = pager.portion.start
    page = pager.portion.cut(
        queue.waiting(shown.callers, shown.kinds, limit=PAGE + 1, offset=start)
    )
    tally = chrome_of(request).tally
    page.total = total = tally.count(shown.kinds, shown.project)
    if not page and (last := max(total - 1, 0) // PAGE * PAGE) < start:
        # Rows go as they are dealt with, and so does the page that they were on.
        return redirect(f"{request.path}?{urlencode(shown.chosen | {'start': last})}")
    queue.describe(shown.callers, page)
    rows = [(item, shown.keep(address(item))) for item in page]
    mine = tally.count(shown.kinds, shown.project, only_mine=True)
    context = {
        "filter": shown,
        "rows": rows,
        "own_rows": [row for row in rows if row[0].turn.is_mine],
        "other_rows": [row for row in rows if not row[0].turn.is_mine],
        "mine": mine,
        "others": total - mine,
        "elsewhere": tally.count() - total,
        "tabs": list(_tabs(tally, shown)),
        "projects": [
            (caller.project, tally.count(shown.kinds, caller.project, only_mine=True))
            for caller in shown.everywhere
        ],
        "writable": [caller.project for caller in shown.callers if caller.rights["write"]],
    }
    return render(request, "queue/queue.html", context | pager.showing(page))


def _tabs(tally: queue.Tally, shown: Filter) -> Iterator[tuple[str, int]]:
    for kind in queue.KINDS:
        if (count := tally.count([kind], shown.project)) or kind == shown.kind:
            yield kind, count


def address(item: queue.Item) -> str:
    """Where a described item is dealt with."""
    page, number = {"cause": "recheck"}.get(item.what, item.what), item.number
    if item.turn == Turn.ASKED and item.question:
        return page_of(item.question.topic)
    if item.what in ("entry", "proposal") or (item.is_scan and item.size == 1):
        if proposal := item.proposal or next(iter(item.proposals), None):
            page, number = "proposal", proposal.number
        elif item.divergences:
            page, number = "divergence", item.divergences[0].entry_id % SPAN
        else:
            page = "expiry"
    return reverse(page, args=[item.project.slug, number])


def page_of(row: Assignable) -> str:
    """The page that shows it, with its thread if it has one."""
    name, number = str(row._meta.model_name), row.number
    if isinstance(row, Check):
        name, number = (
            ("divergence", row.entry_id % SPAN) if row.is_open else ("check_thread", number)
        )
    elif isinstance(row, Entry):
        name = "expiry" if row.is_current else "recheck"
    return reverse(name, args=[row.project.slug, number])


class Finding(NamedTuple):
    scan: Batch
    # With 0, one stands before the first.
    entry: int = 0


class QueuePlace:
    """An item's place in the queue, noted before a decision takes the item out of it."""

    def __init__(
        self, request: HttpRequest, key: tuple[str, int], part: Proposal | Finding | None = None
    ) -> None:
        """`part` is where in a batch one stands."""
        self.key = key
        self.part = part
        own = Filter.of(request, request.GET)
        self.filter = own if own.chosen else Filter.of(request, request.session.get(REMEMBERED, {}))
        self.before = self._waiting()
        if key not in self.before and self.filter != own:
            # The remembered filter never led here, so it is another tab's.
            self.filter = own
            self.before = self._waiting()

    @classmethod
    def of_proposal(cls, request: HttpRequest, proposal: Proposal) -> "QueuePlace":
        if proposal.batch_id:
            return cls(request, ("batch", proposal.batch_id), proposal)
        if proposal.replaces:
            return cls(request, ("entry", row_id(proposal.project_id, proposal.replaces[0])))
        return cls(request, ("proposal", proposal.pk))

    @classmethod
    def of_divergence(cls, request: HttpRequest, entry_id: int) -> "QueuePlace":
        if scan := scan_of(entry_id):
            return cls(request, ("batch", scan.pk), Finding(scan, entry_id % SPAN))
        return cls(request, ("entry", entry_id))

    def onward(self, step: int = 1) -> str:
        """The address of the next item of this person's, or with `step=-1` of the one before."""
        if sibling := self._sibling(step):
            return self.filter.keep(sibling)
        here = self.before.get(self.key)
        # Whoever has opened a colleague's item is standing in, and is shown the others too.
        furthest = Turn.COLLEAGUE if here and here.turn == Turn.COLLEAGUE else Turn.OPEN
        for item in self._ahead(step):
            if item.turn <= furthest:
                queue.describe(self.filter.callers, [item])
                return self.filter.keep(address(item))
        return self.filter.keep(reverse("queue"))

    def _ahead(self, step: int) -> Iterator[queue.Item]:
        waiting, order = self._waiting(), list(self.before)[::step]
        was, now = self.before.get(self.key), waiting.pop(self.key, None)
        # An entry may have more to decide: a rival, or the divergence of a refused correction.
        if was and now and was.row.proposal != now.row.proposal:
            yield now
        keys = order[order.index(self.key) + 1 :] if was else []
        for key in [*keys, *waiting] if step > 0 else keys:
            if key in waiting:
                yield waiting.pop(key)

    def _sibling(self, step: int) -> str | None:
        if isinstance(self.part, Finding):
            scan, here = self.part
            held = questioned(scan)
            ahead = [n for n in unanswered(scan)[::step] if (n - here) * step > 0 and n not in held]
            return reverse("divergence", args=[scan.project.slug, ahead[0]]) if ahead else None
        for caller in self.filter.everywhere:
            if self.part and caller.project.pk == self.part.project_id:
                nearest = queue.next_in_batch(caller, self.part, step)
                return page_of(nearest) if nearest else None
        return None

    def _waiting(self) -> dict[tuple[str, int], queue.Item]:
        found = queue.waiting(self.filter.callers, self.filter.kinds, limit=LOOKAHEAD)
        return {(item.what, item.id): item for item in found}
