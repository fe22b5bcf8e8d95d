"""Mailing digests, for the courier and for the command."""

from memory.models import Person
from memory.reads.digest import taking_news
from memory.text.plurals import counted
from review.installation import mail


def send_digest(person: Person) -> bool:
    with taking_news(person) as news:
        if news:
            waiting = sum(part.waiting for part in news)
            subject = f"{counted(waiting, 'item')} waiting" if waiting else "news of your proposals"
            mail.compose(person.email, subject, "digest", news=news).send()
    return bool(news)
