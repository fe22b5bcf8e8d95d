"""What the services share: a notice's words and link, and keeping people's text inert."""

import re
from collections.abc import Callable

from django.conf import settings
from django.urls import reverse

from memory.outbox.messages import Message, Notice

ZERO_WIDTH_SPACE = "\u200b"
# The start of a mention, a channel, an emoji, a link or a template, in any of the services.
_LIVE = re.compile(r"[@#~](?=[\w!&])|:(?=[\w/+-])|(?<=\w)\.(?=[^\W\d]{2})|\{(?=\{)")
# The route of each place whose name is another.
_ROUTES = {"cause": "recheck"}


def link(message: Message, notice: Notice) -> str:
    (what, number), slug = notice.place, message.project.slug
    if what == "queue":
        path = reverse("queue", query={"project": slug})
    else:
        path = reverse(_ROUTES.get(what, what), args=[slug, number] if number else [slug])
    return f"{settings.CORRIGENDA_URL}{path}"


def labelled(notice: Notice) -> str:
    return f"{notice.occasion.capitalize()}: {notice.text}"


def inert(text: str) -> str:
    """It reads the same, on one line, and no service finds a mention or a link in it."""
    return _LIVE.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", " ".join(text.split()))


def markdown(message: Message, escape: Callable[[str], str]) -> list[str]:
    """Its lines. People's text never begins one, where it could make a heading or a list."""
    lines = [f"**{escape(inert(message.project.name))}**"]
    for notice in message.notices:
        lines.append(f"• {escape(inert(labelled(notice)))} [Open]({link(message, notice)})")
        if notice.quote:
            lines.append(f"  “{escape(inert(notice.quote))}”")
    if message.checkpoint:
        lines.append(f"```\n{message.checkpoint.line()}```")
    return lines
