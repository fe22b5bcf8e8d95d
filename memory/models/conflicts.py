"""Current entries that cannot all be right."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from memory.models.numbered import LINK, Numbered
from memory.models.people import Actor


class Conflict(Numbered):
    entries = ArrayField(models.IntegerField(), default=list)
    # The sides share a subject. Otherwise someone reported it, with a reason.
    by_subject = models.BooleanField(default=False)
    reason = models.TextField()
    author = models.ForeignKey(Actor, **LINK)
    opened_at = models.DateTimeField()

    is_open = models.BooleanField(default=True)
    all_stand = models.BooleanField(default=False)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(Actor, null=True, **LINK)
    note = models.TextField()

    class Meta(Numbered.Meta):
        indexes = [
            GinIndex(
                name="conflict_sides",
                fields=["entries"],
                condition=Q(is_open=True),
                fastupdate=False,
            ),
            models.Index(name="conflict_open", fields=["id"], condition=Q(is_open=True)),
        ]
