"""One module for each service. Its `send` returns once the message is taken, or raises."""

from memory.models import Destination, Service
from memory.outbox.messages import Message
from review.outbox.services import discord, mail, mattermost, slack, teams, webhook

_SENDERS = {
    Service.SLACK: slack.send,
    Service.MATTERMOST: mattermost.send,
    Service.DISCORD: discord.send,
    Service.TEAMS: teams.send,
    Service.WEBHOOK: webhook.send,
    Service.MAIL: mail.send,
}


def send(destination: Destination, message: Message, deadline: float) -> None:
    """Raises `Undelivered`. `deadline` is by `time.monotonic`."""
    _SENDERS[Service(destination.service)](destination, message, deadline)
