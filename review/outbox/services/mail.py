"""To whoever is an auditor of the project when the message goes."""

import time

from django.conf import settings

from memory.models import Destination, Occasion
from memory.outbox.destinations import auditors_addresses
from memory.outbox.messages import Message, PartlyDelivered, Undelivered
from review.installation import mail
from review.outbox.wording import link

SUBJECTS: dict[str, str] = {
    Occasion.CHECKPOINT: "the checkpoint of {}",
    Occasion.INTEGRITY: "an integrity check of {} failed",
}


def send(destination: Destination, message: Message, deadline: float) -> None:
    if not mail.can_send():
        raise Undelivered("This site sends no mail. The operator sets CORRIGENDA_SMTP_URL.")
    if not (auditors := auditors_addresses(message.project)):
        raise Undelivered("The project has no auditor with an email address.")
    subject = SUBJECTS.get(message.notices[0].occasion, "a test from {}").format(
        message.project.name
    )
    lines = [(notice.text, link(message, notice)) for notice in message.notices]
    letter = mail.compose(auditors[0], subject, "notices", message=message, lines=lines)
    letter.to = auditors
    letter.extra_headers["Message-ID"] = f"<{message.id}@{settings.ALLOWED_HOSTS[0]}>"
    if signed := message.checkpoint:
        name = f"{signed.project}-checkpoint-{signed.at[:10]}.json"
        letter.attach(name, signed.line().encode(), "application/json")
    refused = mail.deliver_to_many(letter, timeout=max(deadline - time.monotonic(), 1))
    if refused is None:
        raise Undelivered("The mail server did not take it.")
    if refused:
        raise PartlyDelivered(
            f"The mail server did not take the last one for {refused} of {len(auditors)} auditors."
        )
