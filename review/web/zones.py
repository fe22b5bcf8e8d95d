"""A page has one calendar: its project's, or outside any project the reader's."""

import contextlib
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from django.http import HttpRequest

ZONE_COOKIE = "zone"


def reader_zone(request: HttpRequest) -> ZoneInfo | None:
    """The zone that the browser reported."""
    with contextlib.suppress(KeyError, ValueError, OSError):
        return ZoneInfo(unquote(request.COOKIES[ZONE_COOKIE]))
    return None
