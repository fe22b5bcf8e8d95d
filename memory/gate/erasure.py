"""What an erasure reaches, and which of its matches are in doubt."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from memory.gate.copies import Copy, choices_with, contexts_quoting, copies, receipts_with
from memory.gate.ties import listed, thread_of, tied_to
from memory.ledger.events import (
    EntryAdmitted,
    EntryCurated,
    EntryMoved,
    EntryRetired,
    EpisodeRecorded,
    ProposalMoved,
    types_erasing,
)
from memory.ledger.projection import Erasing
from memory.models import (
    Check,
    Choice,
    Comment,
    Commit,
    Conflict,
    Entry,
    Episode,
    Event,
    Head,
    Motion,
    Owner,
    Project,
    Proposal,
    Receipt,
    Remainder,
    State,
    Status,
    Text,
)
from memory.models.numbered import number_of, row_ids
from memory.text.cleaning import clean_query
from memory.text.phrases import Phrases

Target = Entry | Proposal | Check | Episode | Comment

MODELS: dict[str, Any] = {
    "entry": Entry,
    "proposal": Proposal,
    "check": Check,
    "episode": Episode,
    "conflict": Conflict,
    "motion": Motion,
    "commit": Commit,
    "comment": Comment,
    "owner": Owner,
}

# The text of one of these is the row itself. That of any other event is a remark on it.
FOUNDING = frozenset(types_erasing(Erasing.ROW))

IS_CURRENT = "It is in force, so it goes only if you tick it."
EDITED = "It is the proposal in the words of the lead who accepted it."
SPARED = "It was spared when this was erased before."


@dataclass(frozen=True)
class Erasure:
    """What erasing one row would reach, as of one head."""

    target: Target
    head: int
    words: Phrases
    # The target's own texts, which always go.
    own: list[Copy]
    # Every other text that contains the words, and those that belong with the target.
    copies: list[Copy]
    # The events of those that contain the words.
    matching: set[int]
    # The events whose texts are current entries.
    retracting: set[int]
    receipts: list[Any]
    choices: list[int]
    # None of those receipts and choices holds the words for sure.
    receipts_in_doubt: bool

    def going(self, seen: int = 0, ticked: Collection[int] = ()) -> list[Copy]:
        """The copies that the lead ticked, and of those that they have not seen, the sure ones."""
        return [c for c in self.copies if c.seq in ticked or (c.seq > seen and not c.doubt)]

    def takes_receipts(self, ticked: bool | None = None) -> bool:
        return not self.receipts_in_doubt if ticked is None else ticked


def words_of(target: Target) -> str:
    """What the row says, and so what to look for elsewhere."""
    if isinstance(target, Check):
        return target.says
    if isinstance(target, Episode | Comment):
        return target.text
    if isinstance(target, Proposal):
        return target.statement or target.reason
    return target.statement


def survey(project: Project, noun: str, number: int, phrase: str) -> Erasure:
    target = MODELS[noun].objects.find(project, number)
    phrase = clean_query(phrase, "phrase")
    words = Phrases(words_of(target), phrase)
    # A reason may be as common as "wrong".
    is_a_reason = isinstance(target, Proposal) and not target.statement
    distinctive = Phrases(phrase) if is_a_reason else words
    events = Event.objects.filter(
        project=project,
        subject=f"{noun}:{number}",
        type__in=[*FOUNDING, EntryCurated.TYPE],
        text__isnull=False,
    )
    own = [Copy(event.number, event.type, event.subject, "", "") for event in events]
    own_events = {copy.seq for copy in own}
    found = {copy.seq: copy for copy in copies(project, words, distinctive)}
    if isinstance(target, Entry | Proposal):
        _add(found, contexts_quoting(project, target.statement))
    left = Remainder.objects.filter(project=project, subject=f"{noun}:{number}").first()
    left = left or Remainder()
    for copy in listed(Text.objects.filter(pk__in=row_ids(project.pk, left.events))):
        found.setdefault(copy.seq, copy._replace(doubt=SPARED))
    matching = found.keys() - own_events
    if isinstance(target, Entry):
        _add(found, tied_to(target))
    elif isinstance(target, Proposal | Check):
        _add(found, thread_of(target))
    if isinstance(target, Proposal) and target.edited:
        became = {"event__type": EntryAdmitted.TYPE, "event__project": project}
        texts = Text.objects.filter(**became, event__subject=f"entry:{number_of(target.entry_id)}")
        _add(found, (copy._replace(doubt=EDITED) for copy in listed(texts)))
    retracting = _current(project, [*own, *found.values()])
    for seq in retracting & found.keys():
        found[seq] = found[seq]._replace(doubt=f"{found[seq].doubt} {IS_CURRENT}".strip())
    _add(found, _tied_to(target, words, list(found.values())))
    receipts, choices = receipts_with(project, words), choices_with(project, words)
    logged = [*receipts.values(), *choices.values()]
    asked = Receipt.objects.filter(pk__in=left.receipts).exclude(asked={"erased": True})
    chosen = Choice.objects.filter(pk__in=left.choices).exclude(reason="")
    receipts |= dict(asked.values_list("pk", "asked"))
    choices |= dict(chosen.values_list("pk", "reason"))
    return Erasure(
        target,
        head=Head.objects.get(project=project).seq,
        words=words,
        own=own,
        copies=[found[seq] for seq in sorted(found.keys() - own_events)],
        matching=matching,
        retracting=retracting,
        receipts=list(receipts),
        choices=list(choices),
        receipts_in_doubt=bool(receipts or choices) and not distinctive.are_in(logged, whole=True),
    )


def _add(found: dict[int, Copy], tied: Iterable[Copy]) -> None:
    for copy in tied:
        if copy.seq not in found or (found[copy.seq].doubt and not copy.doubt):
            found[copy.seq] = copy


def _current(project: Project, texts: list[Copy]) -> set[int]:
    admitted = {text.number: text.seq for text in texts if text.type == EntryAdmitted.TYPE}
    entries = Entry.objects.numbered(project, admitted).filter(state=State.CURRENT)
    return {admitted[number] for number in entries.values_list("number", flat=True)}


def _tied_to(target: Target, words: Phrases, found: list[Copy]) -> Iterator[Copy]:
    """Texts that belong with the target, however well or badly their words match."""
    if isinstance(target, Proposal) and not target.statement and target.status == Status.ACCEPTED:
        # Accepting it copied its reason to the archived line.
        for copy in found:
            if copy.type == EntryRetired.TYPE and copy.number in target.replaces:
                yield copy._replace(doubt="")
    if isinstance(target, Entry | Proposal) and target.episodes:
        going = numbers_of((copy for copy in found if not copy.doubt), EntryAdmitted.TYPE)
        yield from _episodes(target, words, going)


def _episodes(target: Entry | Proposal, words: Phrases, going: list[int]) -> Iterator[Copy]:
    """An imported record's episode is its whole document, which words it another way."""
    project = target.project
    staying = Entry.objects.of(project).filter(erased=False).exclude(number__in=going)
    texts = Text.objects.filter(
        event__project=project,
        event__type=EpisodeRecorded.TYPE,
        event__subject__in=[f"episode:{number}" for number in target.episodes],
    )
    for seq, subject, body in texts.values_list("event__number", "event__subject", "body"):
        copy = Copy(
            seq, EpisodeRecorded.TYPE, subject, "text", words.excerpt(json.loads(body)["text"])
        )
        citing = staying.filter(episodes__contains=[copy.number])
        if isinstance(target, Entry):
            citing = citing.exclude(pk=target.pk)
        other = citing.order_by("pk").first()
        yield copy._replace(doubt=f"Entry {other.number} cites it too.") if other else copy


def rewritten_parts(project: Project, texts: Iterable[Copy]) -> list[Copy]:
    """A row that is erased also loses the details that later events gave it."""
    going = {text.seq: text for text in texts}
    later = Event.objects.filter(
        project=project,
        subject__in=[text.subject for text in going.values() if text.type in FOUNDING],
        type__in=[EntryMoved.TYPE, ProposalMoved.TYPE],
        text__isnull=False,
    )
    return [Copy(e.number, e.type, e.subject, "", "") for e in later if e.number not in going]


def numbers_of(texts: Iterable[Copy], type: str) -> list[int]:
    return [text.number for text in texts if text.type == type]
