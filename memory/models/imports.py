"""What each source said when it was last imported.

A line holds keyed digests to tell which record it is and whether that has changed, and finds its
statement in the entry or the proposal that it became. Only `ref` and `file` are a source's own
words: erasure blanks them with `memory.steps.imported.forget`.
"""

from django.db import models


class ImportedSource(models.Model):
    project = models.ForeignKey("memory.Project", models.PROTECT, related_name="+", db_index=False)
    name = models.TextField()
    # A `memory.formats.choices.Choices`. Null if 0.1.0 was the last to import it.
    choices = models.JSONField(null=True, default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_source_per_name")
        ]


class ImportedLine(models.Model):
    """One record of the latest import. `entry`, `proposal` and `divergence` are numbers."""

    pk = models.CompositePrimaryKey("source", "position")
    source = models.ForeignKey(ImportedSource, models.PROTECT, related_name="lines", db_index=False)
    position = models.IntegerField()

    ref = models.TextField()
    key = models.TextField()
    file = models.TextField()
    line = models.IntegerField()
    # A record's status, or "removed" while the removal waits for a decision.
    status = models.CharField()
    wording = models.CharField()
    context = models.CharField()
    details = models.CharField()
    # Null where the line is as 0.1.0 read it. See `memory.actions.importing.upgrading`.
    decision = models.CharField(null=True)  # noqa: DJ001
    # See memory.importers.context.stencil.
    stencil = models.JSONField(default=list)

    entry = models.IntegerField(null=True, db_index=True)
    proposal = models.IntegerField(null=True, db_index=True)
    divergence = models.IntegerField(null=True)
