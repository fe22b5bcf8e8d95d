"""Plain-text mail, from the templates in account/mail/."""

import logging
import threading
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string

FAILURES = (OSError, UnicodeError)  # smtplib takes only ASCII for a password.

logger = logging.getLogger(__name__)


def can_send() -> bool:
    return bool(settings.EMAIL_HOST)


def compose(to: str, subject: str, template: str, **context: Any) -> EmailMessage:
    context["site"] = settings.CORRIGENDA_URL
    body = render_to_string(f"account/mail/{template}.txt", context).strip() + "\n"
    headers = {"Auto-Submitted": "auto-generated"}
    return EmailMessage(f"Corrigenda: {subject}", body, to=[to], headers=headers)


def deliver(message: EmailMessage) -> bool:
    try:
        message.send()
    except FAILURES:
        logger.exception("The mail server did not take a message.")
        return False
    return True


def deliver_unseen(message: EmailMessage) -> None:
    """So that neither the reply nor the time it takes tells whether anything was sent."""
    threading.Thread(target=deliver, args=[message]).start()
