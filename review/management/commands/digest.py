import smtplib
from typing import Any

from django.core.management import CommandError

from memory.reads.digest import readers
from memory.text.plurals import counted
from review.installation import mail
from review.installation.errors import first_line
from review.management import base
from review.outbox.digests import send_digest

# These are about one message. Any other failure would befall all the rest too.
REFUSED = (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError)


class Command(base.Command):
    help = "Mail a digest to those who asked for one and have news. `serve` does so daily."

    def handle(self, **_: Any) -> None:
        if not mail.can_send():
            raise CommandError("There is no mail server. Set CORRIGENDA_SMTP_URL.")
        sent, refused = 0, []
        for person in self.progress(readers(), "Digests"):
            try:
                sent += send_digest(person)
            except REFUSED:
                refused.append(person.username)
            except OSError as error:
                raise CommandError(f"The mail server failed: {first_line(error)}") from error
        self.stdout.write(f"Sent {counted(sent, 'digest')}.")
        if refused:
            raise CommandError(f"The mail server refused the digest for {', '.join(refused)}.")
