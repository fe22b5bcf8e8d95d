"""What the latest scan saw. No part of the ledger: a scan that finds nothing leaves no event."""

from django.contrib.postgres.fields import ArrayField
from django.db import models


class _Scanned(models.Model):
    # The commit that was scanned.
    commit = models.CharField()
    at = models.DateTimeField()
    # The places, among its sources, of those that the repository never held.
    unfound = ArrayField(models.IntegerField(), default=list)

    class Meta:
        abstract = True


class ScannedEntry(_Scanned):
    """With nothing `unfound`, this is where and when the entry was last found true."""

    entry = models.OneToOneField(
        "memory.Entry", models.DO_NOTHING, primary_key=True, related_name="+", db_constraint=False
    )


class ScannedProposal(_Scanned):
    proposal = models.OneToOneField(
        "memory.Proposal",
        models.DO_NOTHING,
        primary_key=True,
        related_name="+",
        db_constraint=False,
    )
