"""The fields that a new entry and a replacement share."""

from collections.abc import Sequence
from typing import Any

from django import forms

from memory.actions.record_episode import record_episode
from memory.models import EndsKind, Kind, Proposal
from memory.models.content import Content, Draft, Place, Source
from memory.permissions import Caller
from memory.text.sameness import SOURCE_CHANGES
from review.pages.entries.endings import ENDINGS, WITH_SOURCE, ending, typed_date
from review.web.forms import Form, FreeText, Numbers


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

    @property
    def shows_evidence(self) -> bool:
        return self.has_faulty_extras or any(self[n].value() for n in ("excerpt", "episode_text"))

    def typed(self) -> dict[str, Any]:
        """What its author has filled in so far, valid or not, for another form to start from."""
        self.is_valid()
        typed = {
            name: self.cleaned_data.get(name) if isinstance(field, Numbers) else self[name].value()
            for name, field in self.fields.items()
            if name not in ("unlike", "revises") and self[name].value() != field.initial
        }
        typed = {name: value for name, value in typed.items() if value}
        # The list starts at a trigger, which says nothing until one is typed.
        if typed.get("ends_kind") == EndsKind.TRIGGER and "ends_value" not in typed:
            del typed["ends_kind"]
        return typed

    def clean_ends_value(self) -> str:
        """A date is a date, also where the list was left at a trigger: that would never fire."""
        value: str = self.cleaned_data["ends_value"]
        may_be_date = self.cleaned_data.get("ends_kind") in (EndsKind.TRIGGER, EndsKind.DATE)
        if may_be_date and (day := typed_date(value)):
            self.cleaned_data["ends_kind"] = EndsKind.DATE
            return day.isoformat()
        return value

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
            ends=ending(given["ends_kind"], given["ends_value"], caller.project.today()),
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
    # The entry's tags when the form was opened.
    old_tags = FreeText(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["tags"].widget.attrs["autocomplete"] = "off"  # As in an `EditForm`.

    @property
    def seen_tags(self) -> list[str] | None:
        """A script need not say what it saw, and then its tags stand."""
        return self.cleaned_data["old_tags"].split(",") if "old_tags" in self.data else None
