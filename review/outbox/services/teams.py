from typing import Any

from memory.models import Destination
from memory.outbox.messages import Message
from review.outbox.posting import encoded, post
from review.outbox.wording import inert, labelled, link

CARD = "application/vnd.microsoft.card.adaptive"


def send(destination: Destination, message: Message, deadline: float) -> None:
    lines = [[_run(inert(message.project.name), weight="Bolder")]]
    for notice in message.notices:
        opens = {"type": "Action.OpenUrl", "url": link(message, notice)}
        lines.append([_run(f"{inert(labelled(notice))} "), _run("Open", selectAction=opens)])
        if notice.quote:
            lines.append([_run(f"“{inert(notice.quote)}”", isSubtle=True)])
    if message.checkpoint:
        lines.append([_run(message.checkpoint.line(), fontType="Monospace", size="Small")])
    body = [{"type": "RichTextBlock", "inlines": runs} for runs in lines]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body}
    payload = {"type": "message", "attachments": [{"contentType": CARD, "content": card}]}
    post(destination.address, encoded(payload), deadline)


def _run(text: str, **style: Any) -> dict[str, Any]:
    """Unlike a TextBlock, it is not read as Markdown."""
    return {"type": "TextRun", "text": text, **style}
