"""The commits that changes came from, as git claims them."""

from django.db import models

from memory.models.numbered import LINK, Numbered
from memory.models.people import Actor


class Commit(Numbered):
    sha = models.CharField()
    author = models.TextField()
    at = models.DateTimeField()
    message = models.TextField()
    url = models.TextField()
    # When it reached the branch. Under a grant, its changes are dated so.
    landed_at = models.DateTimeField()
    # The lead who let a review in git stand for one here.
    granted_by = models.ForeignKey(Actor, null=True, **LINK)

    @property
    def short(self) -> str:
        return self.sha[:8]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def body(self) -> str:
        return self.message.partition("\n")[2].strip()
