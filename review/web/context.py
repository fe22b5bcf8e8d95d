"""What the header of every page shows."""

import functools
from typing import Any

from django.http import HttpRequest

from memory.models import Door
from memory.outbox.destinations import failing
from memory.permissions import Caller, Right, callers
from memory.reads import queue
from review.web.access import person


class Chrome:
    """Lazy, so that a fragment without the header pays nothing for it."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request

    @functools.cached_property
    def callers(self) -> list[Caller]:
        return callers(person(self.request), Door.PAGE)

    @functools.cached_property
    def tally(self) -> queue.Tally:
        return queue.Tally(self.callers)

    @property
    def waiting(self) -> int:
        """How many items it is this person's turn to move."""
        return self.tally.count(only_mine=True)

    @functools.cached_property
    def alerts(self) -> int:
        caller: Caller | None = getattr(self.request, "caller", None)
        return caller.project.alerts.count() if caller and caller.may(Right.AUDIT) else 0

    @functools.cached_property
    def failing_destinations(self) -> int:
        caller: Caller | None = getattr(self.request, "caller", None)
        return failing(caller) if caller else 0


def chrome_of(request: HttpRequest) -> Chrome:
    chrome: Chrome = request.__dict__.setdefault("chrome", Chrome(request))
    return chrome


def chrome(request: HttpRequest) -> dict[str, Any]:
    context: dict[str, Any] = {"chrome": chrome_of(request)}
    if caller := getattr(request, "caller", None):
        context |= {"caller": caller, "project": caller.project, "rights": caller.rights}
    return context
