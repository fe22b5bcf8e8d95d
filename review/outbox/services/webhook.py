"""Standard Webhooks. docs/notifications.md describes the body, which programs rely on."""

import base64
import hmac
import json
import time

from memory.chain.envelope import timestamp
from memory.models import Destination
from memory.outbox.messages import Message
from review.outbox.posting import encoded, post
from review.outbox.wording import link


def send(destination: Destination, message: Message, deadline: float) -> None:
    notices = [
        {
            "occasion": notice.occasion,
            "text": notice.text,
            "url": link(message, notice),
            "statement": notice.quote or None,
        }
        for notice in message.notices
    ]
    data = {
        "project": message.project.slug,
        "notices": notices,
        "events": message.events,
        "checkpoint": json.loads(message.checkpoint.line()) if message.checkpoint else None,
    }
    kind = f"corrigenda.{message.notices[0].occasion}"
    body = encoded({"type": kind, "timestamp": timestamp(message.at), "data": data})
    post(destination.address, body, deadline, _signed(destination.secret, message.id, body))


def _signed(secret: str, id: str, body: bytes) -> dict[str, str]:
    key, now = base64.b64decode(secret.removeprefix("whsec_")), str(int(time.time()))
    signature = hmac.digest(key, f"{id}.{now}.".encode() + body, "sha256")
    return {
        "webhook-id": id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
