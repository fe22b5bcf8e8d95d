"""What someone saw on opening an entry's source."""

import datetime

from django.db import models
from django.db.models import Q

from memory.models.commits import Commit
from memory.models.entries import Entry
from memory.models.numbered import LINK, Numbered
from memory.models.people import Actor, Door


class Outcome(models.TextChoices):
    MATCHES = "matches"
    GONE = "gone"
    DIFFERS = "differs"


class Closure(models.TextChoices):
    RETIRED = "retired"
    DISMISSED = "dismissed"
    WITHDRAWN = "withdrawn"


class Check(Numbered):
    """One that found the source gone or different is a divergence, and stays open until closed."""

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="checks")
    outcome = models.CharField(choices=Outcome)
    source = models.TextField()
    says = models.TextField()
    # From a scan: the part of the statement that is untrue, its successor, the line as it was,
    # and the commit that changed it, as git claims it.
    name = models.TextField(default="")
    now = models.TextField(default="")
    said = models.TextField(default="")
    commit = models.JSONField(default=dict)
    author = models.ForeignKey(Actor, **LINK)
    door = models.CharField(choices=Door)
    batch = models.ForeignKey("memory.Batch", null=True, **LINK)
    recorded_at = models.DateTimeField()
    erased = models.BooleanField(default=False)

    is_open = models.BooleanField(default=False)
    closure = models.CharField(choices=Closure)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(Actor, null=True, **LINK)
    note = models.TextField()

    class Meta(Numbered.Meta):
        indexes = [models.Index(name="check_open", fields=["entry"], condition=Q(is_open=True))]

    @property
    def cause(self) -> Commit | None:
        """The commit that it quotes. That is evidence, erased with it, and so no row of its own."""
        if not (quoted := self.commit):
            return None
        at = datetime.datetime.fromisoformat(quoted["at"])
        words = {name: quoted.get(name, "") for name in ("author", "message", "url")}
        return Commit(sha=quoted["id"], at=at, **words)
