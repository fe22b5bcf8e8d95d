"""Tags that put an item's thread and its assignee on any page. Neither may stand inside a form."""

from typing import Any

from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from memory.models import Check, Proposal
from memory.models.assignments import Assignable
from memory.models.threads import Topic
from memory.reads.conversation import Conversation, conversation, holder
from memory.reads.reading import reading
from review.web.forms import Form

register = template.Library()

_PASSED_ON = ("request", "caller", "project", "rights", "csrf_token")


@register.inclusion_tag("threads/_turn.html", takes_context=True)
def turn(
    context: template.Context, row: Assignable, revise_at: str | None = None
) -> dict[str, Any]:
    """For the top of a page: who has the item, any open question, and what a revision changed."""
    with reading(context["caller"]) as read:
        held = holder(read, row)
    shown = _shown(context, row) if isinstance(row, Proposal | Check) else _passed_on(context)
    if held:
        arguments = {"slug": read.project.slug, "noun": held.noun, "number": held.item.number}
        shown["assign"] = _filtered(context["request"], reverse("assign", kwargs=arguments))
    return shown | {"holder": held, "revise_at": revise_at}


@register.inclusion_tag("threads/_thread.html", takes_context=True)
def thread(context: template.Context, topic: Topic, form: Form | None = None) -> dict[str, Any]:
    """`form` is a comment that was refused."""
    return _shown(context, topic) | {"form": form}


def _shown(context: template.Context, topic: Topic) -> dict[str, Any]:
    request, caller = context["request"], context["caller"]
    known: dict[Topic, Conversation] = request.__dict__.setdefault("conversations", {})
    if topic not in known:
        known[topic] = conversation(caller, topic)
    talk, slug = known[topic], caller.project.slug
    return _passed_on(context) | {
        "talk": talk,
        "name": f"{talk.noun}-{topic.number}",
        "action": _filtered(request, reverse(f"{talk.noun}_thread", args=[slug, topic.number])),
    }


def _filtered(request: HttpRequest, address: str) -> str:
    """With the queue's filter, which the page was opened under."""
    kept = {name: request.GET[name] for name in ("project", "kind") if name in request.GET}
    return f"{address}?{urlencode(kept)}" if kept else address


def _passed_on(context: template.Context) -> dict[str, Any]:
    return {name: context.get(name) for name in _PASSED_ON}
