"""What each source said when it was last imported.

A line holds keyed digests to tell which record it is and whether that has changed, and finds its
statement in the entry or the proposal that it became. Only `ref`, `file` and `scope` are a source's
own words: erasure blanks them with `memory.steps.imported.forget`.
"""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memory.formats.choices import Choices
from memory.formats.context import has_context_name, is_context_file
from memory.models.people import Project


class Past(models.TextChoices):
    """How far syncs under a grant have got with the commits from before the first of them."""

    REPLAYING = "replaying"
    SETTLED = "settled"


class ImportedSource(models.Model):
    project = models.ForeignKey("memory.Project", models.PROTECT, related_name="+", db_index=False)
    name = models.TextField()
    # A `memory.formats.choices.Choices`. Null if 0.1.0 was the last to import it.
    choices = models.JSONField(null=True, default=dict)

    # The rest is for a repository that is synced. See `memory.syncing.following.Followed`.
    branch = models.TextField(default="")
    address = models.TextField(default="")
    trail = ArrayField(models.CharField(), default=list)
    committed_at = models.DateTimeField(null=True)
    reviewed = models.CharField(default="")
    past = models.CharField(choices=Past, default="")
    # When its last change reached the branch, and when it was last synced.
    landed_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    # That sync has more deliveries to come, or was cut off.
    is_unfinished = models.BooleanField(default=False)
    # The context files that entries can be written to.
    files = ArrayField(models.TextField(), default=list)
    # The actors whose grants are for this source, and so for no other.
    assistants = ArrayField(models.IntegerField(), default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_source_per_name")
        ]

    def settled(self) -> Choices:
        """Its choices. One that 0.1.0 imported keeps the files that would now be left out."""
        if self.choices is not None:
            return Choices(**self.choices)
        cited = filter(has_context_name, self.lines.values_list("file", flat=True).distinct())
        return Choices(paths={f"/{file}": True for file in cited if not is_context_file(file)})

    @classmethod
    def named(cls, project: Project, name: str) -> "ImportedSource":
        """Unsaved, if there is none yet."""
        name = " ".join(name.split())
        return cls.objects.filter(project=project, name=name).first() or cls(
            project=project, name=name
        )


class ImportedLine(models.Model):
    """One record of the latest import. `entry`, `proposal` and `divergence` are numbers."""

    pk = models.CompositePrimaryKey("source", "position")
    source = models.ForeignKey(ImportedSource, models.PROTECT, related_name="lines", db_index=False)
    position = models.IntegerField()

    ref = models.TextField()
    key = models.TextField()
    file = models.TextField()
    line = models.IntegerField()
    # As a `Record` has them. The scope is null too where 0.1.0 was the last to import it.
    scope = models.TextField(null=True)  # noqa: DJ001
    on_request = models.BooleanField(db_default=False)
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
