"""Template filters and tags that every page may use without loading them."""

import datetime
import re
import secrets
from typing import Any

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.urls import reverse
from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from memory import clock
from memory.models.numbered import number_of
from review.web import submissions
from review.web.diffs import diff, struck, verbatim
from review.web.markup import heading, rendered, visible

register = template.Library()
register.filter("number", number_of)
register.filter("visible", visible)
register.filter("verbatim", verbatim)
register.filter("heading", heading)
register.simple_tag(diff)

_WEB_ADDRESS = re.compile(r"https?://\S+")
_UNITS = (
    ("year", 365 * 86400),
    ("month", 30 * 86400),
    ("day", 86400),
    ("hour", 3600),
    ("minute", 60),
)


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> SafeString:
    """Django's tag, which no form can do without, and with it what makes the form act once."""
    return format_html(
        '{}<input type="hidden" name="{}" value="{}">',
        CsrfTokenNode().render(context),
        submissions.FIELD,
        secrets.token_urlsafe(24),
    )


@register.filter
def said(row: Any, links: str = "") -> SafeString:
    """An entry's or a proposal's statement, with its Markdown shown.

    It can stand inside a link or a label. Elsewhere `said:"linked"` lets its links be followed.
    """
    if row.erased:
        return mark_safe('<span class="erased">erased</span>')
    return rendered(row.statement, linked=links == "linked")


@register.filter
def prose(text: str, links: str = "linked") -> SafeString:
    """A reason, note or comment, with its Markdown shown. In a link, use `prose:"unlinked"`."""
    return rendered(text, linked=links == "linked")


@register.simple_tag
def stale(entry: Any, checks: list[Any]) -> SafeString:
    """An entry's statement, with the names that a scan found untrue struck out."""
    return struck(entry.statement, (check.name for check in checks))


@register.filter
def day(moment: datetime.datetime | datetime.date | None) -> str:
    """ "28 April 2026", in the page's calendar, with the time on hover."""
    if not moment:
        return "an unknown date"
    if not isinstance(moment, datetime.datetime):
        return _time(moment, f"{moment.day} {moment:%B} {moment.year}")
    local = timezone.localtime(moment)
    return _time(local, f"{local.day} {local:%B} {local.year}")


@register.filter
def parsed(stamp: str | None) -> datetime.datetime | None:
    """The moment in an envelope or on a receipt, where it is text."""
    return parse_datetime(stamp) if stamp else None


@register.simple_tag
def calendar() -> str:
    """The time zone of every date and time on this page."""
    return timezone.get_current_timezone_name().replace("_", " ")


@register.filter
def moment(value: datetime.datetime) -> SafeString:
    local = timezone.localtime(value)
    return _time(local, f"{local.day} {local:%b} {local.year}, {local:%H:%M}")


@register.filter
def age(moment: datetime.datetime) -> SafeString:
    """ "2 days"."""
    return _time(timezone.localtime(moment), duration(clock.now() - moment))


@register.filter
def duration(span: datetime.timedelta) -> str:
    for unit, seconds in _UNITS:
        if (count := int(span.total_seconds() // seconds)) > 0:
            return f"{count} {unit}{'s' * (count > 1)}"
    return "a moment"


def _time(value: datetime.date, words: str) -> SafeString:
    exact = (
        f"{value:%Y-%m-%d %H:%M %Z}" if isinstance(value, datetime.datetime) else value.isoformat()
    )
    return format_html('<time datetime="{}" title="{}">{}</time>', value.isoformat(), exact, words)


@register.simple_tag(takes_context=True)
def at(context: template.Context, name: str, *arguments: Any) -> str:
    """The address of a page of the present project: `{% at "entry" 12 %}`."""
    return reverse(name, args=[context["project"].slug, *arguments])


@register.simple_tag(takes_context=True)
def tab(
    context: template.Context, label: str, path: str, *beneath: str, exact: bool = False
) -> SafeString:
    """A link in the project's navigation, marked on its own pages and on those `beneath` it."""
    root = at(context, "record")
    here = context["request"].path.removeprefix(root)
    below = beneath if exact else (path, *beneath)
    is_current = here == path or here.startswith(tuple(filter(None, below)))
    current = mark_safe(' aria-current="page"') if is_current else ""
    return format_html('<a href="{}{}"{}>{}</a>', root, path, current, label)


@register.filter
def locator(text: str) -> SafeString:
    """A source: a link if it is a web address, and else as it was written."""
    if _WEB_ADDRESS.fullmatch(text):
        return format_html(
            '<a href="{}" rel="noreferrer nofollow"><code>{}</code></a>', text, visible(text)
        )
    return format_html("<code><bdi>{}</bdi></code>", visible(text)) if text else mark_safe("")


@register.filter
def ending(row: Any) -> str:
    """What ends an entry, as a phrase."""
    if row.erased:
        return ""
    phrases = {"date": "Ends after {}", "trigger": "Ends when: {}", "work": "Ends with the work {}"}
    return phrases[row.ends_kind].format(row.ends_value)


@register.filter
def listed(words: list[str]) -> str:
    """Unlike `join`, gives plain text, for a tag that escapes it itself."""
    return ", ".join(words)
