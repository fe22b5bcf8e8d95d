from typing import Any

from django import template

from memory.models import Entry
from memory.reads.stale import stale_lines

register = template.Library()


@register.inclusion_tag("imports/_stale.html", takes_context=True)
def stale_line(context: template.Context, entry: Entry) -> dict[str, Any]:
    """On an entry's page: the imported files that still have the old line."""
    return {"stale_lines": stale_lines(context["request"].caller, entry)}
