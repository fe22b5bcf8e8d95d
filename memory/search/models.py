"""The index's tables. All of it derives from entries and proposals, and can be built again."""

from django.db import models


class Indexed(models.Model):
    """One entry or pending proposal, as the terms that it is ranked by."""

    pk = models.CompositePrimaryKey("project_id", "slot")
    project_id = models.BigIntegerField()
    slot = models.BigIntegerField()
    shelf = models.SmallIntegerField()
    # Of the rules that turned the text into terms, so that a later release can tell what to redo.
    version = models.SmallIntegerField()
    # Terms with a space on each side: the statement's in order, the other spellings of its
    # identifiers, and those of its subject and tags, and of its context.
    words = models.TextField()
    spellings = models.TextField()
    labels = models.TextField()
    context = models.TextField()
    # The terms for what it cites, names and covers, one a line.
    sources = models.TextField()
    # What search by meaning embeds.
    text = models.TextField()


class Posting(models.Model):
    """Which slots, of one block of slots, hold a term."""

    pk = models.CompositePrimaryKey("project_id", "term", "block")
    project_id = models.BigIntegerField()
    term = models.TextField(db_collation="C")
    block = models.IntegerField()
    members = models.BinaryField()
