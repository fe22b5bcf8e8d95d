"""Puts names and links into the sentences of events."""

import functools

from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from memory.chain.envelope import Envelope
from memory.models import Actor, Project
from memory.reads.sentences import Rows, sentence

MOST_LISTED = 6
# Rows that have a page, under the name of their subject.
LINKED = ("entry", "proposal", "episode", "conflict", "batch", "motion", "comment", "event")
NOUNS = {"batch": "import"}


class Narrator:
    def __init__(self, project: Project) -> None:
        self.project = project

    def sentence(self, envelope: Envelope) -> SafeString:
        wording, fields = sentence(envelope)
        shown = {name: self._rows(f) if isinstance(f, list) else f for name, f in fields.items()}
        return format_html(wording, **shown)

    def row(self, noun: str, number: int) -> str:
        if noun in ("actor", "member", "assistant"):
            return format_html("<b>{}</b>", self._names.get(number, f"actor {number}"))
        words = f"{NOUNS.get(noun, noun)} {number}"
        if noun not in LINKED:
            return words
        address = reverse(noun, args=[self.project.slug, number])
        return format_html('<a href="{}">{}</a>', address, words)

    def _rows(self, rows: Rows) -> str:
        named = [self.row(*row) for row in rows[:MOST_LISTED]]
        if len(rows) > MOST_LISTED:
            named.append(f"{len(rows) - MOST_LISTED:,} more")
        *first, last = named
        commas = format_html_join(", ", "{}", zip(first))
        return format_html("{} and {}", commas, last) if first else last

    @functools.cached_property
    def _names(self) -> dict[int, str]:
        return {actor.number: str(actor) for actor in Actor.objects.of(self.project)}
