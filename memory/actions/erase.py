"""Erasure: whole texts go, with their salts. The events stay, and the chain still verifies."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from memory.actions.acting import acting
from memory.actions.steps.divergences import close_divergence
from memory.actions.steps.filing import mark_refused, mark_withdrawn
from memory.actions.steps.retiring import Ruling, retire
from memory.errors import Invalid, WrongState
from memory.gate.text import clean, clean_query
from memory.importers.reconcile.previous import forget
from memory.ledger.append import Act
from memory.ledger.copies import Copy, Words, choices_with, copies, receipts_with
from memory.ledger.replay import require_intact, rewrite
from memory.ledger.snapshot import snapshot
from memory.models import (
    Check,
    Choice,
    Closure,
    Conflict,
    Entry,
    Episode,
    Event,
    Head,
    Project,
    Proposal,
    Receipt,
    State,
    Status,
    Text,
)
from memory.models.numbered import row_id
from memory.permissions import Caller, Right

Target = Entry | Proposal | Check | Episode

MODELS: dict[str, Any] = {
    "entry": Entry,
    "proposal": Proposal,
    "check": Check,
    "episode": Episode,
    "conflict": Conflict,
}
# The text of one of these is the row itself. That of any other event is a remark on it.
FOUNDING = frozenset({"entry.admitted", "proposal.filed", "check.recorded", "episode.recorded"})


@dataclass(frozen=True)
class Erasure:
    """What erasing one row would reach, as of one head."""

    target: Target
    head: int
    words: Words
    # The target's own texts, which always go.
    own: list[Copy]
    # Every other text that contains the words, and the episodes that the target cites.
    copies: list[Copy]
    receipts: list[Any]
    choices: list[int]
    # None of those receipts and choices holds the words for sure.
    receipts_in_doubt: bool


def preview(caller: Caller, noun: str, number: int, phrase: str = "") -> Erasure:
    """`phrase` is something more to look for: the name or number that is the real secret."""
    caller.require(Right.DECIDE)
    with snapshot():
        return _survey(caller.project, noun, number, phrase)


def erase(
    caller: Caller,
    noun: str,
    number: int,
    note: str,
    *,
    seen: int,
    phrase: str = "",
    spare: Collection[int] = (),
    spare_receipts: bool = False,
) -> None:
    """`seen` is the head of the preview that the lead read, and `spare` the events unticked."""
    with acting(caller, Right.DECIDE) as act:
        erasure = _survey(act.project, noun, number, phrase)
        note = _checked_note(note, erasure.words)
        if any(copy.seq > seen for copy in erasure.copies):
            raise WrongState(
                "More texts contain these words than you saw. Nothing was erased. Look again.",
                code="changed_since_seen",
            )
        texts = erasure.own + [copy for copy in erasure.copies if copy.seq not in spare]
        if not texts and (spare_receipts or not (erasure.receipts or erasure.choices)):
            raise WrongState(f"{noun.title()} {number} has no text left to erase.")
        _require_intact(act.project, texts)
        _close(act, texts, note)
        _announce(act, noun, number, texts, note)
        _delete(act.project, texts)
        forget(act.project, _numbers(texts, "entry.admitted"), _numbers(texts, "proposal.filed"))
        if not spare_receipts:
            Receipt.objects.filter(pk__in=erasure.receipts).update(asked={"erased": True})
            Choice.objects.filter(pk__in=erasure.choices).update(reason="")


def words_of(target: Target) -> str:
    """What the row says, and so what to look for elsewhere."""
    if isinstance(target, Check):
        return target.says
    if isinstance(target, Episode):
        return target.text
    if isinstance(target, Proposal):
        return target.statement or target.reason
    return target.statement


def _survey(project: Project, noun: str, number: int, phrase: str) -> Erasure:
    target = MODELS[noun].objects.find(project, number)
    phrase = clean_query(phrase, "phrase")
    words = Words(words_of(target), phrase)
    # A reason may be as common as "wrong".
    is_a_reason = isinstance(target, Proposal) and not target.statement
    telling = Words(phrase) if is_a_reason else words
    events = Event.objects.filter(
        project=project,
        subject=f"{noun}:{number}",
        type__in=[*FOUNDING, "entry.curated"],
        text__isnull=False,
    )
    own = [Copy(event.number, event.type, event.subject, "", "") for event in events]
    own_events = {copy.seq for copy in own}
    found = {copy.seq: copy for copy in copies(project, words, telling)}
    for copy in _tied_to(target, words, list(found.values())):
        if copy.seq not in found or found[copy.seq].doubt:
            found[copy.seq] = copy
    receipts, choices = receipts_with(project, words), choices_with(project, words)
    logged = [*receipts.values(), *choices.values()]
    return Erasure(
        target,
        head=Head.objects.get(project=project).seq,
        words=words,
        own=own,
        copies=[found[seq] for seq in sorted(found.keys() - own_events)],
        receipts=list(receipts),
        choices=list(choices),
        receipts_in_doubt=bool(logged) and not telling.are_in(logged, whole=True),
    )


def _tied_to(target: Target, words: Words, found: list[Copy]) -> Iterator[Copy]:
    """Texts that belong with the target, however well or badly their words match."""
    if isinstance(target, Proposal) and not target.statement and target.status == Status.ACCEPTED:
        # Accepting it copied its reason to the archived line.
        for copy in found:
            if copy.type == "entry.retired" and copy.number in target.replaces:
                yield copy._replace(doubt="")
    if isinstance(target, Entry | Proposal) and target.episodes:
        going = _numbers((copy for copy in found if not copy.doubt), "entry.admitted")
        yield from _episodes(target, words, going)


def _episodes(target: Entry | Proposal, words: Words, going: list[int]) -> Iterator[Copy]:
    """An imported record's episode is its whole document, which words it another way."""
    project = target.project
    staying = Entry.objects.of(project).filter(erased=False).exclude(number__in=going)
    texts = Text.objects.filter(
        event__project=project,
        event__type="episode.recorded",
        event__subject__in=[f"episode:{number}" for number in target.episodes],
    )
    for seq, subject, body in texts.values_list("event__number", "event__subject", "body"):
        copy = Copy(
            seq, "episode.recorded", subject, "text", words.excerpt(json.loads(body)["text"])
        )
        citing = staying.filter(episodes__contains=[copy.number])
        if isinstance(target, Entry):
            citing = citing.exclude(pk=target.pk)
        other = citing.order_by("pk").first()
        yield copy._replace(doubt=f"Entry {other.number} cites it too.") if other else copy


def _checked_note(note: str, words: Words) -> str:
    if not (note := clean(note, "note")):
        raise Invalid("Say why it is erased. The note stays in the ledger.", field="note")
    if words.are_in(note):
        raise Invalid("The note repeats what you are erasing, and would keep it.", field="note")
    return note


def _numbers(texts: Iterable[Copy], type: str) -> list[int]:
    return [text.number for text in texts if text.type == type]


def _require_intact(project: Project, texts: list[Copy]) -> None:
    """The rows will be written again from their events, which must not hide an alteration."""
    for noun, model in MODELS.items():
        numbers = [text.number for text in texts if text.noun == noun]
        require_intact(project, list(model.objects.numbered(project, numbers)))


def _close(act: Act, texts: list[Copy], note: str) -> None:
    """Nothing without its text may be served, accepted, or left waiting."""
    entries = Entry.objects.numbered(act.project, _numbers(texts, "entry.admitted"))
    current = entries.filter(state=State.CURRENT).values_list("number", flat=True)
    retire(act, sorted(current), Ruling(State.RETRACTED, note))
    proposals = Proposal.objects.numbered(act.project, _numbers(texts, "proposal.filed"))
    for proposal in proposals.filter(status=Status.PENDING).order_by("pk"):
        close = mark_withdrawn if proposal.author_id == act.caller.actor.pk else mark_refused
        close(act, proposal.number, note)
    checks = Check.objects.numbered(act.project, _numbers(texts, "check.recorded"))
    for check in checks.filter(is_open=True).order_by("pk"):
        close_divergence(act, check.number, Closure.WITHDRAWN, note)


def _announce(act: Act, noun: str, number: int, texts: list[Copy], note: str) -> None:
    """One event for each row that is erased. Remarks on other rows go under the target's."""
    events = defaultdict(list)
    for text in texts:
        row = (text.noun, text.number) if text.type in FOUNDING else (noun, number)
        events[row].append(text.seq)
    for (kind, row_number), seqs in events.items():
        act.emit(f"{kind}.erased", row_number, {"events": sorted(seqs)}, {"note": note})


def _delete(project: Project, texts: list[Copy]) -> None:
    doomed = Text.objects.filter(pk__in=[row_id(project.pk, text.seq) for text in texts])
    tagged = doomed.filter(event__type__in=["entry.admitted", "entry.curated"])
    for subject, body in tagged.values_list("event__subject", "body"):
        if tags := json.loads(body).get("tags"):
            entry = row_id(project.pk, int(subject.partition(":")[2]))
            Entry.history.filter(id=entry, tags=tags).update(tags=[])
    doomed.delete()
    rewrite(project, {text.subject for text in texts})
