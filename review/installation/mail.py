"""Plain-text mail, from the templates in account/mail/."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import getaddresses
from smtplib import SMTP
from typing import Any, cast

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def can_send() -> bool:
    return bool(settings.EMAIL_HOST)


def compose(to: str, subject: str, template: str, **context: Any) -> EmailMessage:
    context["site"] = settings.CORRIGENDA_URL
    body = render_to_string(f"account/mail/{template}.txt", context).strip() + "\n"
    headers = {"Auto-Submitted": "auto-generated"}
    return EmailMessage(f"Corrigenda: {subject}", body, to=[to], headers=headers)


def deliver(message: EmailMessage) -> bool:
    with _logging_failure():
        message.send()
        return True
    return False


def deliver_to_many(message: EmailMessage, timeout: float) -> int | None:
    """How many readers the server refused, or None if it took the message for nobody.

    The readers do not see one another's addresses.
    """
    mime = message.message()
    readers = [address for _, address in getaddresses([mime["To"]])]
    mime.replace_header("To", "undisclosed-recipients:;")
    with _logging_failure(), EmailBackend(timeout=timeout) as server:
        # Django's `send` would not tell of the readers that were refused.
        return len(cast(SMTP, server.connection).send_message(mime, to_addrs=readers))
    return None


def deliver_unseen(message: EmailMessage) -> None:
    """So that neither the reply nor the time it takes tells whether anything was sent."""
    threading.Thread(target=deliver, args=[message]).start()


@contextmanager
def _logging_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError):  # smtplib takes only ASCII for a password.
        logger.exception("The mail server did not take a message.")
