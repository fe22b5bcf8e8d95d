"""The two time zones of a page: the reader's, and the project's."""

import contextlib
import datetime
from collections.abc import Iterator
from contextvars import ContextVar
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from django.http import HttpRequest
from django.utils import timezone

ZONE_COOKIE = "zone"

project_zone: ContextVar[datetime.tzinfo] = ContextVar("project_zone", default=datetime.UTC)


def reader_zone(request: HttpRequest) -> ZoneInfo | None:
    """The zone that the browser reported."""
    with contextlib.suppress(KeyError, ValueError, OSError):
        return ZoneInfo(unquote(request.COOKIES[ZONE_COOKIE]))
    return None


@contextlib.contextmanager
def in_project(request: HttpRequest, zone: ZoneInfo) -> Iterator[None]:
    """Without JavaScript the reader's zone is not known, and the project's stands in for it."""
    token = project_zone.set(zone)
    try:
        with timezone.override(reader_zone(request) or zone):
            yield
    finally:
        project_zone.reset(token)
