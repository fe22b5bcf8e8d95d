import smtplib
from typing import Any

from django.core.management import CommandError

from memory.models import Person
from memory.reads.digest import taking_news
from memory.text.plurals import counted
from review.installation.errors import first_line
from review.management import base
from review.pages.accounts import mail

# These are about one message. Any other failure would befall all the rest too.
REFUSED = (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError)


class Command(base.Command):
    help = "Mail a digest to those who asked for one and have news. Run it from a timer."

    def handle(self, **_: Any) -> None:
        if not mail.can_send():
            raise CommandError("There is no mail server. Set CORRIGENDA_SMTP_URL.")
        readers = Person.objects.filter(wants_digest=True, is_active=True).exclude(email="")
        sent, refused = 0, []
        for person in self.progress(readers.order_by("pk"), "Digests"):
            try:
                sent += send_digest(person)
            except REFUSED:
                refused.append(person.username)
            except OSError as error:
                raise CommandError(f"The mail server failed: {first_line(error)}") from error
        self.stdout.write(f"Sent {counted(sent, 'digest')}.")
        if refused:
            raise CommandError(f"The mail server refused the digest for {', '.join(refused)}.")


def send_digest(person: Person) -> bool:
    with taking_news(person) as news:
        if news:
            waiting = sum(part.waiting for part in news)
            subject = f"{counted(waiting, 'item')} waiting" if waiting else "news of your proposals"
            mail.compose(person.email, subject, "digest", news=news).send()
    return bool(news)
