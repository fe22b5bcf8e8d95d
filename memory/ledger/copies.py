"""Finds every text of a project that contains some words, so that they can be erased."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db import connection

from memory.gate.sameness import normalise
from memory.ledger.chain import NEVER_ERASED
from memory.ledger.stored import PAGE, PAGE_BYTES
from memory.models import Choice, Entry, Event, Project
from memory.models.numbered import row_id

# A log may quote JSON that quotes JSON.
ESCAPE_DEPTH = 3
SIEVED_CHARACTERS = 200
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
# Without its cache, which would keep long texts, and erased ones, in memory.
_normalise = normalise.__wrapped__


class Copy(NamedTuple):
    """An event's text."""

    seq: int
    type: str
    subject: str
    # The part of it that contains the words.
    field: str
    excerpt: str

    @property
    def noun(self) -> str:
        return self.subject.partition(":")[0]

    @property
    def number(self) -> int:
        return int(self.subject.partition(":")[2])


class Words:
    """Phrases to look for, whatever their case, spacing, Unicode form and JSON escaping."""

    def __init__(self, *phrases: str) -> None:
        self._phrases = [phrase for phrase in map(_normalise, phrases) if phrase]

    def are_in(self, value: Any) -> bool:
        if isinstance(value, dict | list):
            return any(map(self.are_in, value.values() if isinstance(value, dict) else value))
        return isinstance(value, str) and self._place(value) is not None

    def excerpt(self, value: Any, around: int = 120) -> str:
        """The words amid what surrounds them."""
        if not isinstance(value, str):
            parts = value.values() if isinstance(value, dict) else value
            return self.excerpt(next(filter(self.are_in, parts)))
        text = " ".join(value.split())
        start = max(0, (self._place(value) or 0) - around)
        end = start + 3 * around
        return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))

    def sieve(self, column: str) -> tuple[str, list[Any]]:
        """SQL that lets through every text that could contain them, and few others."""
        if not self._phrases:
            return "false", []
        # Plain ASCII is found by its words. Anything else must be normalised to be judged.
        conditions = [f'lower({column} COLLATE "C") LIKE ALL(%s::text[])'] * len(self._phrases)
        conditions += [f"octet_length({column}) > length({column})", f"strpos({column}, %s) > 0"]
        return f"({' OR '.join(conditions)})", [*map(_patterns, self._phrases), "\\u"]

    def _place(self, text: str) -> int | None:
        for _ in range(ESCAPE_DEPTH + 1):
            plain = _normalise(text)
            for phrase in self._phrases:
                if (place := plain.find(phrase)) >= 0:
                    return place
            text, escapes = _ESCAPES.subn(lambda found: json.loads(f'"{found[0]}"'), text)
            if not escapes:
                break
        return None


def _patterns(phrase: str) -> list[str]:
    return [f"%{word}%" for word in re.findall("[a-z0-9]+", phrase[:SIEVED_CHARACTERS])]


def copies(project: Project, words: Words) -> Iterator[Copy]:
    """The events whose texts contain the words, oldest first. Names and settings are left out."""
    for ids in _candidates(project, words):
        events = Event.objects.filter(pk__in=ids).exclude(type__in=NEVER_ERASED).order_by("pk")
        for seq, type, subject, body in events.values_list(
            "number", "type", "subject", "text__body"
        ):
            text = json.loads(body)
            for field in sorted(text, key=lambda name: name != "statement"):
                if words.are_in(text[field]):
                    yield Copy(seq, type, subject, field, words.excerpt(text[field]))
                    break


def _candidates(project: Project, words: Words) -> Iterator[list[int]]:
    """Ids of texts, in groups that are small enough to read at once."""
    condition, values = words.sieve("body")
    rows = _query(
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


def receipts_with(project: Project, words: Words) -> list[Any]:
    """Ids of the receipts whose question contains the words."""
    condition, values = words.sieve("asked::text")
    rows = _query(
        f"SELECT id, asked::text FROM memory_receipt WHERE project_id = %s AND {condition}",
        [project.pk, *values],
    )
    return [pk for pk, asked in rows if words.are_in(json.loads(asked))]


def choices_with(project: Project, words: Words) -> list[int]:
    """Ids of the logged choices whose reason contains the words."""
    choices = Choice.objects.filter(entry__in=Entry.objects.of(project))
    return [
        pk for pk, reason in choices.values_list("pk", "reason").iterator() if words.are_in(reason)
    ]


def _query(sql: str, values: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    """Streams the rows. Call it in a transaction."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, values)
        while rows := cursor.fetchmany(PAGE):
            yield from rows
