"""The queue page, and finding the way from one item of it to the next."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from memory.models import Proposal, Status
from memory.models.numbered import SPAN, row_id
from memory.reads import queue
from review.web.context import chrome_of
from review.web.paging import Pager

PAGE = 25
# How far down the queue "next" knows its place. Beyond that it goes back to the top.
LOOKAHEAD = 1_000


def queue_page(request: HttpRequest) -> HttpResponse:
    everywhere = chrome_of(request).callers
    callers = [c for c in everywhere if c.project.slug == request.GET.get("project")] or everywhere
    kinds = [kind for kind in queue.KINDS if kind == request.GET.get("kind")] or queue.KINDS
    pager = Pager(request, "start", PAGE)
    page = pager.portion.cut(
        queue.waiting(callers, kinds, limit=PAGE + 1, offset=pager.portion.start)
    )
    queue.describe(callers, page)
    context = {
        "rows": [(item, address(item)) for item in page],
        "kinds": queue.KINDS,
        "is_filtered": callers is not everywhere or kinds is not queue.KINDS,
    }
    return render(request, "queue/queue.html", context | pager.showing(page))


def address(item: queue.Item) -> str:
    """Where a described item is dealt with."""
    page, number = {"cause": "recheck"}.get(item.what, item.what), item.number
    if item.what in ("entry", "proposal") or (item.is_scan and item.size == 1):
        if item.proposals:
            page, number = "proposal", item.proposals[0].number
        elif item.divergences:
            page, number = "divergence", item.divergences[0].entry_id % SPAN
        else:
            page = "expiry"
    return reverse(page, args=[item.project.slug, number])


class QueuePlace:
    """An item's place in the queue, noted before a decision takes the item out of it."""

    def __init__(
        self, request: HttpRequest, key: tuple[str, int], proposal: Proposal | None = None
    ) -> None:
        self.callers = chrome_of(request).callers
        self.key = key
        self.proposal = proposal
        self.order = list(self._waiting())

    @classmethod
    def of_proposal(cls, request: HttpRequest, proposal: Proposal) -> "QueuePlace":
        if proposal.batch_id:
            return cls(request, ("batch", proposal.batch_id), proposal)
        if proposal.replaces:
            return cls(request, ("entry", row_id(proposal.project_id, proposal.replaces[0])))
        return cls(request, ("proposal", proposal.pk))

    def onward(self, step: int = 1) -> str:
        """The address of the next item that still waits, or with `step=-1` of the one before."""
        if sibling := self._sibling(step):
            return reverse("proposal", args=[sibling.project.slug, sibling.number])
        waiting = self._waiting()
        order = self.order[::step]
        ahead = order[order.index(self.key) + 1 :] if self.key in order else []
        for key in [*ahead, *waiting] if step > 0 else ahead:
            if key in waiting and key != self.key:
                queue.describe(self.callers, [waiting[key]])
                return address(waiting[key])
        return reverse("queue")

    def _sibling(self, step: int) -> Proposal | None:
        if self.proposal is None:
            return None
        batch = Proposal.objects.filter(batch=self.proposal.batch_id, status=Status.PENDING)
        if step > 0:
            return batch.filter(pk__gt=self.proposal.pk).order_by("pk").first()
        return batch.filter(pk__lt=self.proposal.pk).order_by("pk").last()

    def _waiting(self) -> dict[tuple[str, int], queue.Item]:
        return {(item.what, item.id): item for item in queue.waiting(self.callers, limit=LOOKAHEAD)}
