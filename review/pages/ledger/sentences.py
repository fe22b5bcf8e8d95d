"""Events as sentences, made from the signed envelope alone so that erasure leaves them whole."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from memory.chain.envelope import Envelope
from memory.models import Actor, Project

MOST_LISTED = 6
# Rows that have a page, under the name of their subject.
LINKED = ("entry", "proposal", "episode", "conflict", "batch", "event")
NOUNS = {"batch": "import"}


class Narrator:
    """Puts one project's numbers into names and links."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def sentence(self, envelope: Envelope) -> SafeString:
        """Each `{field}` of the wording is the actor, the subject, or a member of the data."""
        data = envelope.data
        wording = WORDINGS[envelope.type]
        wording = wording if isinstance(wording, str) else wording(data)
        noun = envelope.subject.partition(":")[0]
        fields = {name: self._field(name, value) for name, value in data.items()}
        fields |= {"who": self._name(envelope.actor), "it": self.row(noun, envelope.number)}
        return format_html(wording, **fields)

    def row(self, noun: str, number: int) -> str:
        if noun in ("actor", "member", "assistant"):
            return self._name(number)
        words = f"{NOUNS.get(noun, noun)} {number}"
        if noun not in LINKED:
            return words
        address = reverse(noun, args=[self.project.slug, number])
        return format_html('<a href="{}">{}</a>', address, words)

    def _field(self, name: str, value: Any) -> Any:
        if name in ("actor", "by", "owner", "assistant", "author", "may_end_granted_by"):
            return self._name(value)
        if name in ("entry", "cause", "revives"):
            return self.row("entry", value)
        if name in ("entries", "replaces", "replaced_by", "premises"):
            return self._rows([("entry", number) for number in value])
        if name == "events":
            return self._rows([("event", seq) for seq in value])
        if name == "rows":
            subjects = (subject.split(":") for subject in value)
            return self._rows([(noun, int(number)) for noun, number in subjects])
        return self.row(name, value) if name in LINKED else value

    def _rows(self, rows: list[tuple[str, int]]) -> str:
        named = [self.row(*row) for row in rows[:MOST_LISTED]]
        if len(rows) > MOST_LISTED:
            named.append(f"{len(rows) - MOST_LISTED:,} more")
        *first, last = named
        return format_html("{} and {}", _commas(first), last) if first else last

    def _name(self, number: int) -> str:
        return format_html("<b>{}</b>", self._names.get(number, f"actor {number}"))

    @functools.cached_property
    def _names(self) -> dict[int, str]:
        return dict(Actor.objects.of(self.project).values_list("number", "name"))


def _commas(items: Iterable[str]) -> SafeString:
    return format_html_join(", ", "{}", ((item,) for item in items))


Data = dict[str, Any]


def _clauses(start: str, **optional: str) -> Callable[[Data], str]:
    """`start`, and then the clause of each of these members that the data has."""
    return lambda data: start + "".join(c for name, c in optional.items() if name in data) + "."


def _by(name: str, **wordings: str) -> Callable[[Data], str]:
    return lambda data: wordings[data[name]]


def _member(data: Data) -> str:
    if "active" not in data:
        return "{who} removed {it} from the project."
    return "{who} made {it} " + ("an auditor." if data["role"] == "auditor" else "a {role}.")


def _assistant(data: Data) -> str:
    if "active" not in data:
        return "{who} revoked the assistant {it}."
    if "may_end_granted_by" in data:
        return "{may_end_granted_by} let {it}, the assistant of {owner}, declare work done."
    return "{who} set up {it} as an assistant of {owner}, with all its changes reviewed."


def _admitted(data: Data) -> str:
    start = "{who} added {it}"
    if "proposal" in data:
        start = "{who} admitted {it} from {proposal}"
    elif "adopted" in data:
        start = "{who} adopted {it} from {batch}"
    return _clauses(start, replaces=", in place of {replaces}", revives=", reviving {revives}")(
        data
    )


def _retired(data: Data) -> str:
    verb = {"superseded": "superseded", "retracted": "retracted", "expired": "ended"}[data["state"]]
    return _clauses(
        "{who} " + verb + " {it}",
        replaced_by=" with {replaced_by}",
        proposal=", on {proposal}",
        adopted=", as its imported source says",
    )(data)


def _linked(data: Data) -> str:
    if "replaces" in data:
        return "{who} recorded that {it} replaces {replaces}."
    return "{who} recorded that {it} rests on " + (
        "{premises}." if "premises" in data else "no entry."
    )


def _erased(data: Data) -> str:
    return "{who} erased {it}: the " + ("texts" if data["events"][1:] else "text") + " of {events}."


WORDINGS: dict[str, str | Callable[[Data], str]] = {
    "project.created": "The project began, under {policy} review, and named its root key.",
    "project.changed": _clauses(
        "{who} changed the settings. Review is {policy}",
        require_totp=", and leads sign in with two steps",
    ),
    "ledger.repaired": "{who} restored from the ledger what had been altered: {rows}.",
    "actor.added": _by(
        "type",
        person="{it} entered the ledger, as a person.",
        assistant="{it} entered the ledger, as an assistant.",
        system="{it} entered the ledger, to act for the project itself.",
    ),
    "key.added": _clauses("{actor} was given {it}", by=", at the request of {by}"),
    "key.revoked": "{by} revoked {it}, which was held for {actor}.",
    "member.set": _member,
    "assistant.set": _assistant,
    "token.issued": "{who} issued {it} to {assistant}.",
    "token.revoked": "{who} revoked {it} of {assistant}.",
    "batch.imported": _clauses("{who} made {it}", adopted=", adopting its source as it stands"),
    "episode.recorded": "{who} recorded {it}.",
    "episode.erased": _erased,
    "entry.admitted": _admitted,
    "entry.retired": _retired,
    "entry.suspended": "{who} suspended {it}, because {cause} was retired.",
    "entry.released": "{who} lifted the suspension of {it}.",
    "entry.linked": _linked,
    "entry.confirmed": _clauses("{who} confirmed {it}", premises=", which now rests on {premises}"),
    "entry.curated": _clauses("{who} set the tags and the pin of {it}", pinned=": it is pinned"),
    "entry.erased": _erased,
    "check.recorded": _by(
        "outcome",
        matches="{who} found that the source of {entry} matches ({it}).",
        differs="{who} found that the source of {entry} differs ({it}).",
        gone="{who} found that the source of {entry} is gone ({it}).",
    ),
    "check.closed": _by(
        "closure",
        retired="{who} closed {it}, as its entry was retired.",
        dismissed="{who} dismissed {it}.",
        withdrawn="{who} withdrew {it}.",
    ),
    "check.erased": _erased,
    "proposal.filed": _by(
        "kind",
        add="{who} filed {it}, to add an entry.",
        replace="{who} filed {it}, to replace {replaces}.",
        retract="{who} filed {it}, to retract {replaces}.",
        end="{who} filed {it}, to end {replaces}.",
    ),
    "proposal.accepted": _clauses(
        "{who} accepted {it}",
        self_accepted=" (self-accepted)",
        acknowledged=", acknowledging its warning",
    ),
    "proposal.refused": "{who} refused {it}.",
    "proposal.withdrawn": "{who} withdrew {it}.",
    "proposal.outdated": _clauses("{who} outdated {it}", cause=" by retiring {cause}"),
    "proposal.erased": _erased,
    "conflict.opened": _clauses(
        "{who} opened {it}, between {entries}", by_subject=", which share a subject"
    ),
    "conflict.changed": "{who} changed the sides of {it} to {entries}.",
    "conflict.closed": _clauses("{who} closed {it}", all_stand=", ruling that all sides stand"),
}
