"""Where a project's news is sent, and how far each place has been told."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from simple_history.models import HistoricalRecords

from memory.models.people import Project
from memory.sealing import unseal


class Service(models.TextChoices):
    SLACK = "slack", "Slack"
    MATTERMOST = "mattermost", "Mattermost"
    DISCORD = "discord", "Discord"
    TEAMS = "teams", "Teams"
    WEBHOOK = "webhook", "Standard Webhooks"
    MAIL = "mail", "Mail to the auditors"


class Occasion(models.TextChoices):
    WAITING = "waiting", "Something waits"
    ASSIGNED = "assigned", "Something was assigned"
    DECIDED = "decided", "Something was decided"
    INTEGRITY = "integrity", "An integrity check failed"
    CHECKPOINT = "checkpoint", "A checkpoint, each day"


class Destination(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="destinations")
    service = models.CharField(choices=Service)
    name = models.CharField()
    # Whoever knows a chat's address can post there, so it is as secret as a signing key.
    sealed_address = models.CharField(default="")
    sealed_secret = models.CharField(default="")
    # Counts the addresses that it has had, so that its history shows a change and no address.
    address_number = models.IntegerField(default=1)
    occasions = ArrayField(models.CharField(choices=Occasion))
    quotes = models.BooleanField(default=False)

    history = HistoricalRecords(excluded_fields=["sealed_address", "sealed_secret"])

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_destination_per_name")
        ]

    @property
    def address(self) -> str:
        return unseal(self.sealed_address).decode() if self.sealed_address else ""

    @property
    def secret(self) -> str:
        return unseal(self.sealed_secret).decode() if self.sealed_secret else ""


class Outbox(models.Model):
    """A destination's place in the ledger. No message is stored, so erasure has none to miss."""

    destination = models.OneToOneField(Destination, models.CASCADE, primary_key=True)
    # What it has been told: events up to this one, these findings, and the daily news.
    position = models.IntegerField()
    findings = models.JSONField(default=dict)
    daily_at = models.DateTimeField(null=True)
    next_morning = models.DateTimeField()
    # The `Errand` that is under way, so that every attempt at it is the same message.
    errand = models.JSONField(null=True)

    # Who may send, and for how long.
    lease = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)

    delivered_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0)
    failing_since = models.DateTimeField(null=True)
    problem = models.TextField(default="")
    retry_at = models.DateTimeField(null=True)
    # The receiver asked for no more.
    is_stopped = models.BooleanField(default=False)
