"""The fields that a new entry and a replacement share."""

import calendar
import datetime
from collections.abc import Sequence
from typing import Any

from django import forms

from memory.actions.record_episode import record_episode
from memory.models import EndsKind, Kind, Proposal
from memory.models.content import Content, Draft, Ending, Place, Source
from memory.permissions import Caller
from memory.text.sameness import SOURCE_CHANGES
from review.web.forms import Form, FreeText, Numbers

WITH_SOURCE = "source"
MONTHS = {"3-months": 3, "6-months": 6, "12-months": 12}
ENDINGS = {
    EndsKind.TRIGGER: "When something happens…",
    EndsKind.WORK: "When some work is done…",
    EndsKind.DATE: "On a date…",
    WITH_SOURCE: "When its source changes",
    "3-months": "In three months",
    "6-months": "In six months",
    "12-months": "In a year",
}


class EntryForm(Form):
    aliases = {
        "sources": "source",
        "ends": "ends_value",
        "entry_kind": "kind",
        "text": "episode_text",
        "title": "episode_title",
    }

    statement = FreeText(
        required=True, rows=3, placeholder="One thing that is true, in a sentence or two"
    )
    source = FreeText(placeholder="A path, URL, ticket or query")
    own_decision = forms.BooleanField(required=False, label="I decided this")
    ends_kind = forms.ChoiceField(label="It ends", choices=ENDINGS)
    ends_value = FreeText(
        label="Which event, work or date", placeholder="the delay changes · OPS-142 · 2030-06-30"
    )
    subject = FreeText(
        label="Subject (optional)",
        placeholder="welcome email delay",
        help_text="The one question that it settles. Entries with the same subject conflict.",
    )
    kind = forms.ChoiceField(required=False, choices=Kind.choices, initial=Kind.FACT)
    context = FreeText(help_text="Where it applies, such as a folder or a team.")
    tags = FreeText(help_text="Separated by commas.")
    excerpt = FreeText(rows=2, label="What the source says")
    more_sources = FreeText(rows=2, help_text="One on each line.")
    derived_from = Numbers()
    episodes = Numbers(widget=forms.TextInput, label="Numbers of episodes already kept")
    episode_title = FreeText(label="Title of the episode")
    episode_text = FreeText(
        rows=4, label="A transcript, file or log", help_text="Kept word for word."
    )
    unlike = Numbers()
    revises = forms.IntegerField(required=False, widget=forms.HiddenInput)

    EXTRAS = (
        "excerpt",
        "more_sources",
        "episodes",
        "episode_title",
        "episode_text",
        "context",
        "tags",
    )

    @staticmethod
    def values_of(content: Content) -> dict[str, Any]:
        """The form filled in. The source that has an excerpt comes first."""
        first, *others = sorted(content.sources, key=lambda s: not s.excerpt) or [Source("")]
        with_source = content.ends == (EndsKind.TRIGGER, SOURCE_CHANGES)
        return {
            "statement": content.statement,
            "source": first.locator,
            "excerpt": first.excerpt,
            "more_sources": "\n".join(source.locator for source in others),
            "ends_kind": WITH_SOURCE if with_source else content.ends.kind,
            "ends_value": "" if with_source else content.ends.value,
            "subject": content.subject,
            "kind": content.kind,
            "context": content.context,
            "tags": ", ".join(content.tags),
            "derived_from": list(content.premises),
            **(
                {"file": content.place.file, "heading": content.place.heading}
                if content.place
                else {}
            ),
        }

    @property
    def has_faulty_extras(self) -> bool:
        return any(name in self.errors for name in self.EXTRAS)

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("excerpt", "").strip() and not given.get("source", "").strip():
            self.add_error("source", "Name the source that the excerpt comes from.")

    def draft(self, caller: Caller) -> Draft:
        """Call inside a transaction with the act: a pasted episode is kept as it goes."""
        given = self.cleaned_data
        sources = [Source(given["source"], given["excerpt"])]
        # The form has room for one excerpt. A revision keeps those of its other sources.
        revised = Proposal.objects.numbered(caller.project, [given["revises"] or 0]).first()
        excerpts = dict(Content.of(revised).sources) if revised else {}
        sources += [Source(s, excerpts.get(s, "")) for s in given["more_sources"].splitlines()]
        episodes = given["episodes"]
        if given["episode_text"].strip():
            title = given["episode_title"].strip() or "Pasted evidence"
            episodes = [*episodes, record_episode(caller, title, given["episode_text"]).number]
        return Draft(
            given["statement"],
            ends=self._ending(caller.project.today()),
            sources=[source for source in sources if source.locator.strip()],
            premises=given["derived_from"],
            episodes=episodes or None,
            own_decision=given["own_decision"],
            kind=given["kind"],
            subject=given["subject"],
            context=given["context"],
            tags=given["tags"].split(","),
            place=Place(given["file"], given["heading"]) if given.get("file") else None,
        )

    def _ending(self, today: datetime.date) -> Ending:
        kind = self.cleaned_data["ends_kind"]
        if kind == WITH_SOURCE:
            return Ending(EndsKind.TRIGGER, SOURCE_CHANGES)
        if kind in MONTHS:
            year, month = divmod(today.year * 12 + today.month - 1 + MONTHS[kind], 12)
            day = min(today.day, calendar.monthrange(year, month + 1)[1])
            return Ending(EndsKind.DATE, datetime.date(year, month + 1, day).isoformat())
        return Ending(kind, self.cleaned_data["ends_value"])


class NewEntryForm(EntryForm):
    def __init__(self, files: Sequence[str], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if files:
            choices = [("", "No: it lives here alone"), *zip(files, files, strict=True)]
            self.fields["file"] = forms.ChoiceField(
                required=False, label="Write it to a file", choices=choices
            )
            self.fields["heading"] = FreeText(label="Under the heading", placeholder="Testing")

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("heading", "").strip() and not self.cleaned_data.get("file"):
            self.add_error("file", "Choose the file that has this heading.")


class ReplacementForm(EntryForm):
    reason = FreeText(
        required=True, label="Why it changed", placeholder="it changed with the activation work"
    )
    contradicted = FreeText(
        label="What is contradicted", help_text="Left empty, it is filled in from the diff."
    )
    check = forms.IntegerField(required=False, widget=forms.HiddenInput)
