import html
import re

from memory.models import Destination
from memory.outbox.messages import Message
from review.outbox.posting import encoded, post
from review.outbox.wording import markdown

_MARKUP = re.compile(r"[\\`*_~|\[\]]")


def send(destination: Destination, message: Message, deadline: float) -> None:
    post(destination.address, encoded({"text": "\n".join(markdown(message, _escape))}), deadline)


def _escape(text: str) -> str:
    # Slack's `<!channel>` is translated before any backslash is read. `$` would begin a formula.
    return _MARKUP.sub(r"\\\g<0>", html.escape(text, quote=False)).replace("$", "&#36;")
