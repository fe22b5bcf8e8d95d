"""Finds every text of a project that contains some words, so that they can be erased."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from memory.formats.context.titles import quotes, titles
from memory.ledger import events
from memory.ledger.projection import Erasing
from memory.ledger.stored import PAGE, PAGE_BYTES
from memory.models import Choice, Entry, Event, Project
from memory.models.numbered import row_id
from memory.sql import stream
from memory.text.phrases import Phrases

RUNS_ON = "The match is part of a longer word or number."
SAME_REASON = "It only has the words of the reason."


class Copy(NamedTuple):
    """An event's text."""

    seq: int
    type: str
    subject: str
    # The part of it that contains the words.
    field: str
    excerpt: str
    # Why it may be no copy after all, so that it goes only if the lead ticks it.
    doubt: str = ""

    @property
    def noun(self) -> str:
        return self.subject.partition(":")[0]

    @property
    def number(self) -> int:
        return int(self.subject.partition(":")[2])


def copies(project: Project, words: Phrases, distinctive: Phrases) -> Iterator[Copy]:
    """The events whose texts contain the words, oldest first. Names and settings are left out.

    One is in doubt unless it holds, whole, those of the words that are `distinctive`.
    """
    for seq, type, subject, text in _texts(project, words):
        names = sorted(text, key=lambda name: name != "statement")
        found = [name for name in names if words.are_in(text[name])]
        if sure := [name for name in found if distinctive.are_in(text[name], whole=True)]:
            yield Copy(seq, type, subject, sure[0], distinctive.excerpt(text[sure[0]]))
        elif found:
            doubt = SAME_REASON if words.are_in(text, whole=True) else RUNS_ON
            yield Copy(seq, type, subject, found[0], words.excerpt(text[found[0]]), doubt)


def contexts_quoting(project: Project, statement: str) -> Iterator[Copy]:
    """A context may have only a parent's first line or last sentence, and cut short at that."""
    words = Phrases(*titles(statement))
    for seq, type, subject, text in _texts(project, words):
        if quotes(text.get("context", ""), statement):
            yield Copy(seq, type, subject, "context", words.excerpt(text["context"]))


def _texts(project: Project, words: Phrases) -> Iterator[tuple[int, str, str, dict[str, Any]]]:
    """The erasable texts that could contain the words."""
    kept = events.types_erasing(Erasing.NEVER)
    for ids in _candidates(project, words):
        rows = Event.objects.filter(pk__in=ids).exclude(type__in=kept).order_by("pk")
        for seq, type, subject, body in rows.values_list("number", "type", "subject", "text__body"):
            yield seq, type, subject, json.loads(body)


def _candidates(project: Project, words: Phrases) -> Iterator[list[int]]:
    """Ids of texts, in groups that are small enough to read at once."""
    condition, values = words.sieve("body")
    rows = stream(
        "SELECT event_id, octet_length(body) FROM memory_text"
        f" WHERE event_id > %s AND event_id < %s AND {condition} ORDER BY event_id",
        [row_id(project.pk, 0), row_id(project.pk + 1, 0), *values],
    )
    group, total = [], 0
    for pk, size in rows:
        group.append(pk)
        total += size
        if len(group) >= PAGE or total >= PAGE_BYTES:
            yield group
            group, total = [], 0
    yield group


def receipts_with(project: Project, words: Phrases) -> dict[Any, Any]:
    """The questions that contain the words, by the id of their receipt."""
    condition, values = words.sieve("asked::text")
    rows = stream(
        f"SELECT id, asked::text FROM memory_receipt WHERE project_id = %s AND {condition}",
        [project.pk, *values],
    )
    return {pk: asked for pk, stored in rows if words.are_in(asked := json.loads(stored))}


def choices_with(project: Project, words: Phrases) -> dict[int, str]:
    """The reasons that contain the words, by the id of their logged choice."""
    choices = Choice.objects.filter(entry__in=Entry.objects.of(project))
    reasons = choices.values_list("pk", "reason").iterator()
    return {pk: reason for pk, reason in reasons if words.are_in(reason)}
