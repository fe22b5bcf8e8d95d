"""The ledger: each project's chain of signed events, its keys, and what checking it found."""

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from memory.models.numbered import LINK, Numbered
from memory.models.people import Actor, Door, Person, Project


class Head(models.Model):
    """The end of a chain. Every act locks this row first, so a project's acts never overlap."""

    project = models.OneToOneField(Project, models.PROTECT, primary_key=True)
    seq = models.IntegerField(default=0)
    hash = models.CharField()
    sealed_fingerprint_key = models.CharField()
    # False until the rules that 0.1.0 imported have been linked to their parents.
    is_nested = models.BooleanField(default=True)
    # How many events a site admin or the operator has taken away, since it was archived.
    taken = models.IntegerField(default=0)


class DeletedLedger(models.Model):
    """All that stays of a deleted project. It tells its checkpoints from a later namesake's."""

    ledger = models.UUIDField(primary_key=True)
    slug = models.SlugField(db_index=False)
    seq = models.IntegerField()
    hash = models.CharField()
    at = models.DateTimeField()
    # Null for the operator.
    by = models.ForeignKey(Person, null=True, **LINK)


class Event(Numbered):
    """`number` is the event's seq. `envelope` is what was signed; the rest repeats parts of it."""

    envelope = models.TextField()
    signature = models.CharField()
    hash = models.CharField()
    type = models.CharField()
    subject = models.CharField()
    actor = models.ForeignKey(Actor, **LINK)
    door = models.CharField(choices=Door)
    recorded_at = models.DateTimeField()

    class Meta(Numbered.Meta):
        indexes = [models.Index(name="event_subject", fields=["subject", "project"])]
        triggers = [
            pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),
            pgtrigger.Trigger(
                name="never_emptied",
                when=pgtrigger.Before,
                operation=pgtrigger.Truncate,
                level=pgtrigger.Statement,
                func="RAISE EXCEPTION 'The ledger is append-only';",
            ),
        ]


class Text(models.Model):
    """An event's free text, as canonical JSON. Erasure deletes the row, salt and all."""

    event = models.OneToOneField(Event, models.PROTECT, primary_key=True)
    salt = models.CharField()
    body = models.TextField()

    class Meta:
        triggers = [pgtrigger.Protect(name="never_edited", operation=pgtrigger.Update)]


class Key(Numbered):
    """An actor's signing key. The root key has no actor: it signs only for the project."""

    ROOT_NUMBER = 1

    public = models.CharField(unique=True)
    actor = models.ForeignKey(Actor, null=True, **LINK)
    added_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    class Meta(Numbered.Meta):
        constraints = [
            *Numbered.Meta.constraints,
            models.UniqueConstraint(
                fields=["actor"], condition=Q(revoked_at=None), name="one_live_key_per_actor"
            ),
        ]


class PrivateKey(models.Model):
    """Encrypted under the key secret, and deleted when its key is revoked."""

    key = models.OneToOneField(Key, models.PROTECT, primary_key=True)
    sealed = models.CharField()


class Verification(models.Model):
    """The result of the last `verify`."""

    project = models.OneToOneField(Project, models.PROTECT, primary_key=True)
    at = models.DateTimeField()
    events = models.IntegerField()
    problem = models.TextField()


class Alert(models.Model):
    """An entry that the read path withheld because it does not match the ledger."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="alerts")
    entry = models.IntegerField()
    problem = models.TextField()
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "entry"], name="one_alert_per_entry")
        ]


class FailedComparison(models.Model):
    """A checkpoint that the ledger did not hold. No later verification clears it."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="failed_comparisons")
    seq = models.BigIntegerField()
    hash = models.CharField()
    made_at = models.DateTimeField()
    found_at = models.DateTimeField()
    problem = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "seq", "hash"], name="one_failure_per_checkpoint"
            )
        ]

    @property
    def checkpoint(self) -> tuple[int, str]:
        return self.seq, self.hash


class Remainder(models.Model):
    """What held an erased row's words and was spared. Without them it could not be found again.

    It stays out of the ledger, where it would tell every reader where to look.
    """

    project = models.ForeignKey(Project, **LINK)
    subject = models.CharField()
    events = ArrayField(models.IntegerField(), default=list)
    receipts = ArrayField(models.UUIDField(), default=list)
    choices = ArrayField(models.BigIntegerField(), default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "subject"], name="one_remainder_per_row")
        ]
