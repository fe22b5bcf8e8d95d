import re

from memory.models import Destination
from memory.outbox.messages import Message
from review.outbox.posting import encoded, post
from review.outbox.wording import markdown

LONGEST = 2_000
NO_EMBEDS = 1 << 2
_MARKUP = re.compile(r"[\\`*_~|\[\]<>&]")


def send(destination: Destination, message: Message, deadline: float) -> None:
    lines = markdown(message, lambda text: _MARKUP.sub(r"\\\g<0>", text))
    # It counts in UTF-16. Whole lines go, since a cut could part a character from its escape.
    while len((content := "\n".join(lines)).encode("utf-16-le")) > 2 * LONGEST:
        lines[-2:] = ["…"]
    payload = {"content": content, "allowed_mentions": {"parse": []}, "flags": NO_EMBEDS}
    post(destination.address, encoded(payload), deadline)
