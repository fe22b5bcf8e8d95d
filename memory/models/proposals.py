"""Changes that wait for a person, and the imports that file them in batches."""

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from memory.models.entries import Entry, Stated
from memory.models.numbered import LINK, Numbered, backlinks
from memory.models.people import Actor


class ProposalKind(models.TextChoices):
    ADD = "add"
    REPLACE = "replace"
    RETRACT = "retract"
    END = "end"


class Status(models.TextChoices):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REFUSED = "refused"
    WITHDRAWN = "withdrawn"
    OUTDATED = "outdated"


class Batch(Numbered):
    """One import of one source, or what scans found that one commit had made untrue."""

    SCAN = "scan"

    name = models.TextField()
    format = models.CharField()
    adopted = models.BooleanField(default=False)
    author = models.ForeignKey(Actor, **LINK)
    imported_at = models.DateTimeField()

    class Meta(Numbered.Meta):
        verbose_name = "import"

    @property
    def is_scan(self) -> bool:
        return self.format == self.SCAN


class Proposal(Stated):
    kind = models.CharField(choices=ProposalKind)
    contradicted = models.TextField()
    reason = models.TextField()
    # The divergence that it answers.
    answers = models.ForeignKey("memory.Check", null=True, **LINK)
    revises = models.IntegerField(null=True)
    # Its source had not decided it either, so it is never part of "accept all".
    undecided = models.BooleanField(default=False)
    filed_at = models.DateTimeField()
    filed_hash = models.CharField()

    status = models.CharField(choices=Status, default=Status.PENDING)
    decided_at = models.DateTimeField(null=True)
    decided_by = models.ForeignKey(Actor, null=True, **LINK)
    note = models.TextField()
    self_accepted = models.BooleanField(default=False)
    # It was accepted as reviewed in git, on this lead's grant.
    granted_by = models.ForeignKey(Actor, null=True, **LINK)
    # The entry that it created.
    entry = models.ForeignKey(Entry, null=True, **LINK)
    # The entry whose retirement outdated it.
    outdated_by = models.IntegerField(null=True)

    class Meta(Stated.Meta):
        indexes = [
            *backlinks("proposal", "entry", "answers", "commit"),
            models.Index(name="proposal_fingerprint", fields=["fingerprint"]),
            GinIndex(name="proposal_replaces", fields=["replaces"], fastupdate=False),
            GinIndex(
                name="proposal_premises",
                fields=["premises"],
                condition=Q(status="pending"),
                fastupdate=False,
            ),
            models.Index(name="proposal_pending", fields=["id"], condition=Q(status="pending")),
            # With these two, the queue is ordered and counted without a visit to the table, and
            # a batch costs the same however large it is.
            models.Index(
                name="proposal_waiting_alone",
                fields=["id"],
                include=["replaces", "filed_at", "author"],
                condition=Q(status="pending", batch=None),
            ),
            models.Index(
                name="proposal_waiting_in_batch",
                fields=["batch", "answers"],
                condition=Q(status="pending", batch__isnull=False),
            ),
            models.Index(name="proposal_author", fields=["author", "status", "id"]),
            models.Index(
                name="proposal_batch", fields=["batch", "id"], condition=Q(batch__isnull=False)
            ),
        ]

    @property
    def is_pending(self) -> bool:
        return self.status == Status.PENDING

    @property
    def has_statement(self) -> bool:
        return self.kind in (ProposalKind.ADD, ProposalKind.REPLACE)
