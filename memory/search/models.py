"""The index's tables. All of it derives from entries and proposals, and can be built again."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Reverse


class Indexed(models.Model):
    """One entry or pending proposal, as the terms that it is ranked by."""

    pk = models.CompositePrimaryKey("project_id", "slot")
    project_id = models.BigIntegerField()
    slot = models.BigIntegerField()
    shelf = models.SmallIntegerField()
    # Of the rules that turned the text into terms, so that a later release can tell what to redo.
    version = models.SmallIntegerField()
    # Terms with a space on each side: the statement's in order, the other spellings of its
    # identifiers and references, and those of its subject and tags, and of its context.
    words = models.TextField()
    spellings = models.TextField()
    labels = models.TextField()
    context = models.TextField()
    # The terms for what it cites, names and covers, with tabs between, as globs can hold spaces.
    sources = models.TextField()


class Posting(models.Model):
    """Which slots, of one block of slots, hold a term."""

    pk = models.CompositePrimaryKey("project_id", "term", "block")
    project_id = models.BigIntegerField()
    term = models.TextField(db_collation="C")
    block = models.IntegerField()
    members = models.BinaryField()

    class Meta:
        # Finds words by their end. Numbers and the terms that begin with "=" sort before "a".
        indexes = [
            models.Index(
                models.F("project_id"),
                Reverse("term"),
                condition=models.Q(term__gte="a"),
                name="posting_ending",
            )
        ]


class RealField(models.FloatField):
    def db_type(self, connection: object) -> str:
        return "real"


class Embedding(models.Model):
    """What a document means, once the optional model has read it.

    Writers insert and delete these rows, and the background thread only fills them in. So a vector
    cannot outlive its text. It is a plain array, which any PostgreSQL can hold and restore.
    """

    pk = models.CompositePrimaryKey("project_id", "slot")
    project_id = models.BigIntegerField()
    slot = models.BigIntegerField()
    text = models.TextField()
    # The fingerprint of the model that made the vector, or 0.
    model = models.BigIntegerField(db_default=0, db_index=True)
    vector = ArrayField(RealField(), null=True)
