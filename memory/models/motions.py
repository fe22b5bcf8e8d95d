"""What one lead has begun under independent review, and another lead is to second."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from memory.models.numbered import LINK, Numbered
from memory.models.people import Actor


class MotionKind(models.TextChoices):
    # `choice` is the new policy.
    POLICY = "policy"
    # `about` is a person's id, and `choice` their new role.
    ROLE = "role"
    # `about` is a conflict, and `kept` those of its sides that are to stand.
    RULING = "ruling"
    # `choice` and `about` are the noun and the number of the row. It is done, and only to be seen.
    ERASURE = "erasure"


class Fate(models.TextChoices):
    SECONDED = "seconded"
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"
    LAPSED = "lapsed"


class Motion(Numbered):
    kind = models.CharField(choices=MotionKind)
    about = models.IntegerField(default=0)
    choice = models.CharField()
    kept = ArrayField(models.IntegerField(), default=list)
    note = models.TextField()
    author = models.ForeignKey(Actor, **LINK)
    opened_at = models.DateTimeField()

    is_open = models.BooleanField(default=True)
    fate = models.CharField(choices=Fate)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(Actor, null=True, **LINK)

    class Meta(Numbered.Meta):
        indexes = [models.Index(name="motion_open", fields=["id"], condition=Q(is_open=True))]
