from typing import Any

from django import template

from memory.importers.stale import stale_lines
from memory.models import Entry

register = template.Library()


@register.inclusion_tag("imports/_stale.html")
def stale_line(entry: Entry) -> dict[str, Any]:
    """On an entry's page: the imported files that still have the old line."""
    return {"stale_lines": stale_lines(entry)}
