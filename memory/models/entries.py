"""Statements, and the raw evidence that they may cite."""

from collections.abc import Sequence
from typing import Any

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex, SpGistIndex
from django.db import models
from django.db.models import F, Q
from simple_history.models import HistoricalRecords

from memory.models.marks import Mark
from memory.models.numbered import LINK, Numbered, backlinks
from memory.models.people import Actor, Door


class Kind(models.TextChoices):
    DECISION = "decision"
    RULE = "rule"
    FACT = "fact"
    REFERENCE = "reference"


class State(models.TextChoices):
    CURRENT = "current"
    SUPERSEDED = "superseded"
    RETRACTED = "retracted"
    EXPIRED = "expired"


class EndsKind(models.TextChoices):
    DATE = "date"
    TRIGGER = "trigger"
    WORK = "work"


class Stated(Numbered):
    """What an entry says, or what a proposal would have one say."""

    statement = models.TextField()
    fingerprint = models.CharField()
    entry_kind = models.CharField(choices=Kind)
    subject = models.TextField()
    context = models.TextField()
    tags = ArrayField(models.TextField(), default=list)
    pinned = models.BooleanField(default=False)

    # [{"locator": ..., "excerpt": ...}]
    sources = models.JSONField(default=list)
    premises = ArrayField(models.IntegerField(), default=list)
    episodes = ArrayField(models.IntegerField(), default=list)
    own_decision = models.BooleanField(default=False)

    ends_kind = models.CharField(choices=EndsKind)
    ends_value = models.TextField()

    replaces = ArrayField(models.IntegerField(), default=list)
    author = models.ForeignKey(Actor, **LINK)
    # The author that an imported source names.
    claimed_author = models.TextField()
    door = models.CharField(choices=Door)
    batch = models.ForeignKey("memory.Batch", null=True, **LINK)
    commit = models.ForeignKey("memory.Commit", null=True, **LINK)
    # {"source": ..., "file": ..., "heading": ...}, if it is to be written to a repository.
    place = models.JSONField(default=dict)
    # The lead who accepted the proposal changed its words, so the entry's are not the proposed.
    edited = models.BooleanField(default=False)
    erased = models.BooleanField(default=False)

    class Meta(Numbered.Meta):
        abstract = True


class CurationHistory(HistoricalRecords):
    """Pins and tags change in place. Statement text must stay out of their history."""

    def fields_included(self, model: type[models.Model]) -> list[Any]:
        kept = {"id", "project", "number", "pinned", "tags"}
        return [field for field in model._meta.fields if field.name in kept]


class Entry(Stated):
    since = models.DateTimeField()
    admitted_seq = models.IntegerField()
    proposal = models.ForeignKey("memory.Proposal", null=True, **LINK)
    accepted_by = models.ForeignKey(Actor, null=True, **LINK)
    self_accepted = models.BooleanField(default=False)
    # It was reviewed in git, which this lead let stand for a review here.
    grantor = models.ForeignKey(Actor, null=True, **LINK)
    # Entered as its source states it, so `since` is a claimed date.
    adopted = models.BooleanField(default=False)
    revives = models.IntegerField(null=True)

    ends_on = models.DateField(null=True)
    # The lead who saw that date coming, and took the entry out of the queue.
    let_lapse_by = models.ForeignKey(Actor, null=True, **LINK)
    subject_key = models.CharField()
    ends_key = models.CharField()

    # While suspended: the retired entry that started it, and when.
    suspended_by = models.IntegerField(null=True)
    suspended_at = models.DateTimeField(null=True)
    # The event that retired it, or else the one that suspended it.
    stopped_seq = models.IntegerField(null=True)

    # The archived line. `retired_at` stays empty where an adopted source gave no date.
    state = models.CharField(choices=State, default=State.CURRENT)
    retired_at = models.DateTimeField(null=True)
    retired_reason = models.TextField()
    retired_door = models.CharField(choices=Door)
    retired_proposal = models.ForeignKey("memory.Proposal", null=True, **LINK)
    retired_commit = models.ForeignKey("memory.Commit", null=True, **LINK)
    retired_self_accepted = models.BooleanField(default=False)
    retired_on_adoption = models.BooleanField(default=False)
    proposed_by = models.ForeignKey(Actor, null=True, **LINK)
    decided_by = models.ForeignKey(Actor, null=True, **LINK)
    granted_by = models.ForeignKey(Actor, null=True, **LINK)
    replaced_by = ArrayField(models.IntegerField(), default=list)
    # Its successor says the same words, so nobody stopped saying anything.
    restated = models.BooleanField(default=False)

    history = CurationHistory()

    # Set by the read path. Successors are the current entries that a retired one leads to.
    marks: Sequence[Mark] = ()
    successors: Sequence["Entry"] = ()
    # The entry that brought a retired one's words back, where no replacement leads to it.
    revival: "Entry | None" = None

    class Meta(Stated.Meta):
        verbose_name_plural = "entries"
        constraints = [
            *Numbered.Meta.constraints,
            models.CheckConstraint(
                name="entry_state_is_known", condition=Q(state__in=State.values)
            ),
            models.CheckConstraint(
                name="entry_ends_after_it_begins", condition=Q(retired_at__gte=F("since"))
            ),
        ]
        indexes = [
            *backlinks("entry", "proposal", "retired_proposal", "commit", "retired_commit"),
            models.Index(name="entry_fingerprint", fields=["fingerprint"]),
            GinIndex(name="entry_premises", fields=["premises"], fastupdate=False),
            # Finds a context by its start, and unlike a B-tree takes one of any length.
            SpGistIndex(name="entry_nesting", fields=["context"], condition=Q(entry_kind="rule")),
            models.Index(
                name="entry_pinned", fields=["id"], condition=Q(pinned=True, state="current")
            ),
            models.Index(
                name="entry_due",
                fields=["project", "ends_on"],
                condition=Q(ends_on__isnull=False, state="current"),
            ),
            models.Index(
                name="entry_subject", fields=["subject_key"], condition=Q(subject_key__gt="")
            ),
            models.Index(name="entry_condition", fields=["ends_key"], condition=Q(ends_key__gt="")),
            models.Index(
                name="entry_suspended",
                fields=["project", "suspended_by"],
                condition=Q(suspended_by__isnull=False),
            ),
            models.Index(
                name="entry_stopped",
                fields=["project", "stopped_seq"],
                condition=Q(stopped_seq__isnull=False),
            ),
            models.Index(
                F("project"),
                F("retired_at").desc(nulls_last=True),
                F("id").desc(),
                name="entry_history",
                condition=Q(decided_by__isnull=False),
            ),
            models.Index(
                name="entry_placed", fields=["id"], condition=Q(state="current") & ~Q(place={})
            ),
            models.Index(name="entry_since", fields=["project", "since"]),
            models.Index(name="entry_revives", fields=["id"], condition=Q(revives__isnull=False)),
        ]
        triggers = [pgtrigger.Protect(name="never_deleted", operation=pgtrigger.Delete)]

    @property
    def is_current(self) -> bool:
        return self.state == State.CURRENT

    @property
    def writer(self) -> str:
        """Who wrote it, as far as is known. It must come from the read path."""
        return (self.commit and self.commit.author) or str(self.author)

    @property
    def retirer(self) -> str:
        """Who took it back: a commit's author, if git's review stood for one here."""
        if self.retired_commit and self.granted_by:
            return self.retired_commit.author or "someone"
        return str(self.decided_by)

    @property
    def is_suspended(self) -> bool:
        return self.suspended_by is not None

    @property
    def said_now(self) -> list["Entry"]:
        """What is served in the place of a retired entry, or of its revival."""
        back = self.revival
        now = [*self.successors, *([back, *back.successors] if back else [])]
        return [
            entry for entry in dict.fromkeys(now) if entry.is_current and not entry.is_suspended
        ]


class Episode(Numbered):
    title = models.TextField()
    text = models.TextField()
    author = models.ForeignKey(Actor, **LINK)
    recorded_at = models.DateTimeField()
    erased = models.BooleanField(default=False)
