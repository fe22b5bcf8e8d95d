"""What is said about a proposal or a divergence while it waits."""

from django.db import models
from django.db.models import Q

from memory.models.divergences import Check
from memory.models.numbered import LINK, Numbered, backlinks, number_of
from memory.models.people import Actor
from memory.models.proposals import Proposal

# What can have a thread.
Topic = Proposal | Check
TOPICS: dict[str, type[Topic]] = {"proposal": Proposal, "check": Check}


class Answer(models.TextChoices):
    """How a question stopped waiting."""

    COMMENT = "comment"
    PROPOSAL = "proposal"
    WITHDRAWN = "withdrawn"


class Comment(Numbered):
    """One that asks its topic's author for changes is a question, and is open until answered."""

    proposal = models.ForeignKey(Proposal, null=True, **LINK)
    divergence = models.ForeignKey(Check, null=True, **LINK)
    text = models.TextField()
    author = models.ForeignKey(Actor, **LINK)
    posted_at = models.DateTimeField()
    erased = models.BooleanField(default=False)

    asks = models.ForeignKey(Actor, null=True, **LINK)
    is_open = models.BooleanField(default=False)
    answer = models.CharField(choices=Answer)

    class Meta(Numbered.Meta):
        indexes = [
            models.Index(name="comment_proposal", fields=["proposal"]),
            models.Index(name="comment_divergence", fields=["divergence"]),
            models.Index(name="comment_open", fields=["id"], condition=Q(is_open=True)),
        ]

    @property
    def topic(self) -> Topic:
        topic = self.proposal or self.divergence
        assert topic
        return topic

    @property
    def waits(self) -> bool:
        """A question on an item that was decided meanwhile waits for nobody."""
        if not self.is_open:
            return False
        topic = self.topic
        return topic.is_pending if isinstance(topic, Proposal) else topic.is_open

    @property
    def about(self) -> tuple[str, int]:
        """The noun and the number of its topic."""
        noun = "proposal" if self.proposal_id else "check"
        return noun, number_of(self.proposal_id or self.divergence_id) or 0


class Look(models.Model):
    """A person has opened this proposal, so a revision of it shows them what changed since."""

    actor = models.ForeignKey(Actor, **LINK)
    proposal = models.ForeignKey(Proposal, **LINK)

    class Meta:
        indexes = backlinks("look", "proposal")
        constraints = [
            models.UniqueConstraint(fields=["actor", "proposal"], name="one_look_per_proposal")
        ]
