"""Who gets an item of the queue ahead of the others: its assignee, or else its owners."""

from django.db import models
from django.db.models import Q

from memory.models.conflicts import Conflict
from memory.models.divergences import Check
from memory.models.entries import Entry
from memory.models.motions import Motion
from memory.models.numbered import LINK, Numbered
from memory.models.people import Actor
from memory.models.proposals import Batch, Proposal

# A current entry stands for its expiry, and a retired one for the re-check of its dependents.
Assignable = Proposal | Check | Conflict | Batch | Motion | Entry
ASSIGNABLE: dict[str, type[Assignable]] = {
    "proposal": Proposal,
    "check": Check,
    "conflict": Conflict,
    "batch": Batch,
    "motion": Motion,
    "entry": Entry,
}


class Assignment(Numbered):
    """It stays open when its item is decided, and then means nothing."""

    noun = models.CharField()
    about = models.IntegerField()
    assignee = models.ForeignKey(Actor, **LINK)
    author = models.ForeignKey(Actor, **LINK)
    assigned_at = models.DateTimeField()
    is_open = models.BooleanField(default=True)

    class Meta(Numbered.Meta):
        constraints = [
            *Numbered.Meta.constraints,
            models.UniqueConstraint(
                fields=["project", "noun", "about"],
                condition=Q(is_open=True),
                name="one_assignee_per_item",
            ),
        ]


class Owner(Numbered):
    """A person, and either a path or a tag."""

    actor = models.ForeignKey(Actor, **LINK)
    path = models.TextField()
    tag = models.TextField()
    is_active = models.BooleanField(default=True)
