"""To whoever is an auditor of the project when the message goes."""

import logging
import time
from email.utils import getaddresses
from smtplib import SMTP
from typing import cast

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from memory.models import Destination, Occasion
from memory.outbox.destinations import auditors_addresses
from memory.outbox.messages import Message, PartlyDelivered, Undelivered
from review.installation import mail
from review.outbox.wording import link

SUBJECTS: dict[str, str] = {
    Occasion.CHECKPOINT: "the checkpoint of {}",
    Occasion.INTEGRITY: "an integrity check of {} failed",
}

logger = logging.getLogger(__name__)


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
    if refused := _hand_over(letter, deadline):
        raise PartlyDelivered(
            f"The mail server did not take the last one for {refused} of {len(auditors)} auditors."
        )


def _hand_over(letter: EmailMessage, deadline: float) -> int:
    """How many readers the server refused. It takes the letter for all the others, or for none."""
    mime = letter.message()
    readers = [address for _, address in getaddresses([mime["To"]])]
    mime.replace_header("To", "undisclosed-recipients:;")
    try:
        with EmailBackend(timeout=max(deadline - time.monotonic(), 1)) as server:
            # Django's `send` would not tell of the readers that were refused.
            return len(cast(SMTP, server.connection).send_message(mime, to_addrs=readers))
    except mail.FAILURES as error:
        logger.exception("The mail server did not take a message.")
        raise Undelivered("The mail server did not take it.") from error
