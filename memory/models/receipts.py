"""Who was served what. These sit outside the chain, so a read never waits for a writer."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from memory.models.entries import Entry
from memory.models.numbered import LINK
from memory.models.people import Actor, Door, Project


class ReceiptKind(models.TextChoices):
    RECALL = "recall"
    ENTRY = "entry"
    LIST = "list"
    HISTORY = "history"
    RELEASE = "release"
    EXPORT = "export"


class Receipt(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, **LINK)
    actor = models.ForeignKey(Actor, **LINK)
    door = models.CharField(choices=Door)
    kind = models.CharField(choices=ReceiptKind)
    at = models.DateTimeField()
    head = models.IntegerField()
    asked = models.JSONField(default=dict)
    # Entry numbers, in the order served.
    served = ArrayField(models.IntegerField(), default=list)
    # Numbers and enums only, so that `asked` is the one place that can hold someone's text:
    # {"why": {"12": "pinned"}, "marks": {"12": ["conflicted"]}, "withheld": {"14": "suspended"},
    #  "substituted": {"9": [12]}}. An entry with no "why" is there because it matched.
    account = models.JSONField(default=dict)

    class Meta:
        indexes = [
            models.Index(name="receipt_time", fields=["project", "at"]),
            GinIndex(name="receipt_served", fields=["served"], gin_pending_list_limit=512),
        ]


class Choice(models.Model):
    """Which side of a conflict a reader acted on, and why."""

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="choices")
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="+")
    reason = models.TextField()
    at = models.DateTimeField()


class Readership(models.Model):
    """How often an actor was served an entry. Outlives the receipts that it sums up."""

    pk = models.CompositePrimaryKey("entry_id", "actor_id")
    entry = models.ForeignKey(Entry, db_constraint=False, **LINK)
    actor = models.ForeignKey(Actor, db_constraint=False, **LINK)
    reads = models.BigIntegerField()


class Usage(models.Model):
    """An assistant's requests in the present minute, shared by all workers."""

    actor = models.OneToOneField(
        Actor, models.PROTECT, primary_key=True, db_constraint=False, related_name="+"
    )
    minute = models.BigIntegerField()
    reads = models.IntegerField()
    writes = models.IntegerField()
