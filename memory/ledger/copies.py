"""Finds every text of a project that contains some words, so that they can be erased."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db import connection

from memory.gate.sameness import UNSPACED_SCRIPTS, normalise
from memory.ledger.chain import NEVER_ERASED
from memory.ledger.stored import PAGE, PAGE_BYTES
from memory.models import Choice, Entry, Event, Project
from memory.models.numbered import row_id

# A log may quote JSON that quotes JSON.
ESCAPE_DEPTH = 3
SIEVED_CHARACTERS = 200
RUNS_ON = "The match is part of a longer word or number."
SAME_REASON = "It only has the words of the reason."
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
# With Thai, Lao, Burmese and Khmer. In these, nothing shows where a word ends.
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_SEPARATED_DIGITS = re.compile(r"\d[.,:]\d")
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
    # Why it may be no copy after all, so that it goes only if the lead ticks it.
    doubt: str = ""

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

    def are_in(self, value: Any, *, whole: bool = False) -> bool:
        """With `whole`, not as a part of a longer word or number: "room 4" in "room 42"."""
        return any(self._place(text, whole) is not None for text in _strings(value))

    def excerpt(self, value: Any, around: int = 120) -> str:
        """The words amid what surrounds them."""
        whole = self.are_in(value, whole=True)
        texts = list(_strings(value))
        found = next((text for text in texts if self.are_in(text, whole=whole)), texts[0])
        text = " ".join(found.split())
        start = max(0, (self._place(found, whole) or 0) - around)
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

    def _place(self, text: str, whole: bool) -> int | None:
        for _ in range(ESCAPE_DEPTH + 1):
            plain = _normalise(text)
            for phrase in self._phrases:
                place = -1
                while (place := plain.find(phrase, place + 1)) >= 0:
                    if not (whole and (_joins(plain, place) or _joins(plain, place + len(phrase)))):
                        return place
            text, escapes = _ESCAPES.subn(lambda found: json.loads(f'"{found[0]}"'), text)
            if not escapes:
                break
        return None


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _joins(text: str, place: int) -> bool:
    """Whether one word or number runs across this place."""
    if not 0 < place < len(text):
        return False
    pair = text[place - 1 : place + 1]
    if all(unicodedata.category(character)[0] in "LMN" for character in pair):
        return not _UNSPACED.search(pair)
    return bool(_SEPARATED_DIGITS.search(text, max(place - 2, 0), place + 2))


def _patterns(phrase: str) -> list[str]:
    return [f"%{word}%" for word in re.findall("[a-z0-9]+", phrase[:SIEVED_CHARACTERS])]


def copies(project: Project, words: Words, telling: Words) -> Iterator[Copy]:
    """The events whose texts contain the words, oldest first. Names and settings are left out.

    One is in doubt unless it holds, whole, those of the words that are `telling`.
    """
    for ids in _candidates(project, words):
        events = Event.objects.filter(pk__in=ids).exclude(type__in=NEVER_ERASED).order_by("pk")
        for seq, type, subject, body in events.values_list(
            "number", "type", "subject", "text__body"
        ):
            text = json.loads(body)
            names = sorted(text, key=lambda name: name != "statement")
            found = [name for name in names if words.are_in(text[name])]
            if sure := [name for name in found if telling.are_in(text[name], whole=True)]:
                yield Copy(seq, type, subject, sure[0], telling.excerpt(text[sure[0]]))
            elif found:
                doubt = SAME_REASON if words.are_in(text, whole=True) else RUNS_ON
                yield Copy(seq, type, subject, found[0], words.excerpt(text[found[0]]), doubt)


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


def receipts_with(project: Project, words: Words) -> dict[Any, Any]:
    """The questions that contain the words, by the id of their receipt."""
    condition, values = words.sieve("asked::text")
    rows = _query(
        f"SELECT id, asked::text FROM memory_receipt WHERE project_id = %s AND {condition}",
        [project.pk, *values],
    )
    return {pk: asked for pk, stored in rows if words.are_in(asked := json.loads(stored))}


def choices_with(project: Project, words: Words) -> dict[int, str]:
    """The reasons that contain the words, by the id of their logged choice."""
    choices = Choice.objects.filter(entry__in=Entry.objects.of(project))
    reasons = choices.values_list("pk", "reason").iterator()
    return {pk: reason for pk, reason in reasons if words.are_in(reason)}


def _query(sql: str, values: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    """Streams the rows. Call it in a transaction."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, values)
        while rows := cursor.fetchmany(PAGE):
            yield from rows
