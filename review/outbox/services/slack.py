from html import escape

from memory.models import Destination
from memory.outbox.messages import Message
from review.outbox.posting import encoded, post
from review.outbox.wording import inert, labelled, link


def send(destination: Destination, message: Message, deadline: float) -> None:
    lines = [_plain(message.project.name)]
    for notice in message.notices:
        lines.append(f"• {_plain(labelled(notice))} {link(message, notice)}")
        if notice.quote:
            lines.append(f"  “{_plain(notice.quote)}”")
    if message.checkpoint:
        lines.append(message.checkpoint.line())
    # Slack's markup has no escape for `*` or `_`, so it is turned off.
    payload = {"text": "\n".join(lines), "mrkdwn": False, "unfurl_links": False}
    post(destination.address, encoded(payload), deadline)


def _plain(text: str) -> str:
    return escape(inert(text), quote=False)
