"""Erasure: whole texts go, with their salts. The events stay, and the chain still verifies."""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from memory.errors import Invalid, WrongState
from memory.gate.copies import Copy
from memory.gate.erasure import FOUNDING, MODELS, numbers_of, rewritten_parts, survey
from memory.ledger import events
from memory.ledger.append import Act
from memory.ledger.events import (
    ERASED,
    CheckRecorded,
    CommentPosted,
    EntryAdmitted,
    EntryCurated,
    ProposalFiled,
)
from memory.ledger.replay import require_intact, rewrite
from memory.models import (
    Answer,
    Check,
    Choice,
    Closure,
    Comment,
    Entry,
    Event,
    Project,
    Proposal,
    Receipt,
    Remainder,
    State,
    Status,
    Text,
)
from memory.models.numbered import row_id
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.handing_over import close_questions
from memory.steps.imported import forget
from memory.steps.retiring import retire
from memory.steps.seconding import show_erasure
from memory.text.cleaning import clean
from memory.text.phrases import Phrases


class AlreadyErased(WrongState):
    """Another erasure of it came between the preview and this one."""


def erase(
    caller: Caller,
    noun: str,
    number: int,
    note: str,
    *,
    seen: int,
    phrase: str = "",
    ticked: Collection[int] | None = None,
    receipts: bool | None = None,
) -> int:
    """`seen` is the head of the preview that the lead read, and `ticked` the copies that are to go.

    Where the lead made no choice, of copies or of receipts, the matches in doubt are spared.
    Gives the number of texts that still hold the words. Erasing again lists them.
    """
    with acting(caller, Right.DECIDE) as act:
        erasure = survey(act.project, noun, number, phrase)
        note = _checked_note(note, erasure.words)
        if any(copy.seq > seen for copy in erasure.copies):
            _require_first(act, noun, number, seen)
            raise WrongState(
                "More texts contain these words than you saw. Nothing was erased. Look again.",
                code="changed_since_seen",
            )
        texts = erasure.own + (erasure.going() if ticked is None else erasure.going(seen, ticked))
        receipts = erasure.takes_receipts(receipts)
        if not texts and not (receipts and (erasure.receipts or erasure.choices)):
            _require_first(act, noun, number, seen)
            raise WrongState(f"{noun.title()} {number} has no text left to erase.")
        _require_intact(act.project, texts)
        _close(act, texts, note)
        texts += rewritten_parts(act.project, texts)
        _announce(act, noun, number, texts, note)
        show_erasure(act, noun, number, note)
        _delete(act.project, texts)
        forget(
            act.project,
            numbers_of(texts, EntryAdmitted.TYPE),
            numbers_of(texts, ProposalFiled.TYPE),
        )
        if receipts:
            Receipt.objects.filter(pk__in=erasure.receipts).update(asked={"erased": True})
            Choice.objects.filter(pk__in=erasure.choices).update(reason="")
        spared = sorted(erasure.matching - {text.seq for text in texts})
        left: dict[str, Any] = {"events": spared, "receipts": [], "choices": []}
        if not receipts:
            left |= {"receipts": erasure.receipts, "choices": erasure.choices}
        Remainder.objects.update_or_create(left, project=act.project, subject=f"{noun}:{number}")
        return sum(map(len, left.values()))


def _require_first(act: Act, noun: str, number: int, seen: int) -> None:
    since = Event.objects.of(act.project).filter(subject=f"{noun}:{number}", number__gt=seen)
    if since.filter(type=ERASED[noun].TYPE).exists():
        raise AlreadyErased(f"{noun.title()} {number} was already erased. Nothing more was done.")


def _checked_note(note: str, words: Phrases) -> str:
    if not (note := clean(note, "note")):
        raise Invalid("Say why it is erased. The note stays in the ledger.", field="note")
    if words.are_in(note):
        raise Invalid("The note repeats what you are erasing, and would keep it.", field="note")
    return note


def _require_intact(project: Project, texts: list[Copy]) -> None:
    """The rows will be written again from their events, which must not hide an alteration."""
    for noun, model in MODELS.items():
        numbers = [text.number for text in texts if text.noun == noun]
        require_intact(project, list(model.objects.numbered(project, numbers)))


def _close(act: Act, texts: list[Copy], note: str) -> None:
    """Nothing without its text may be served, accepted, or left waiting."""
    entries = Entry.objects.numbered(act.project, numbers_of(texts, EntryAdmitted.TYPE))
    current = entries.filter(state=State.CURRENT).values_list("number", flat=True)
    retire(act, sorted(current), events.EntryRetired(state=State.RETRACTED, reason=note))
    proposals = Proposal.objects.numbered(act.project, numbers_of(texts, ProposalFiled.TYPE))
    for proposal in proposals.filter(status=Status.PENDING).order_by("pk"):
        is_own = proposal.author_id == act.caller.actor.pk
        closed = events.ProposalWithdrawn if is_own else events.ProposalRefused
        act.emit(proposal.number, closed(note=note))
    checks = Check.objects.numbered(act.project, numbers_of(texts, CheckRecorded.TYPE))
    for check in checks.filter(is_open=True).order_by("pk"):
        act.emit(check.number, events.CheckClosed(closure=Closure.WITHDRAWN, note=note))
    comments = Comment.objects.numbered(act.project, numbers_of(texts, CommentPosted.TYPE))
    close_questions(act, comments.filter(is_open=True).order_by("pk"), Answer.WITHDRAWN)


def _announce(act: Act, noun: str, number: int, texts: list[Copy], note: str) -> None:
    """One event for each row that is erased. Remarks on other rows go under the target's."""
    events = defaultdict(list)
    for text in texts:
        row = (text.noun, text.number) if text.type in FOUNDING else (noun, number)
        events[row].append(text.seq)
    for (kind, row_number), seqs in events.items():
        act.emit(row_number, ERASED[kind](events=sorted(seqs), note=note))


def _delete(project: Project, texts: list[Copy]) -> None:
    doomed = Text.objects.filter(pk__in=[row_id(project.pk, text.seq) for text in texts])
    tagged = doomed.filter(event__type__in=[EntryAdmitted.TYPE, EntryCurated.TYPE])
    for subject, body in tagged.values_list("event__subject", "body"):
        if tags := json.loads(body).get("tags"):
            entry = row_id(project.pk, int(subject.partition(":")[2]))
            Entry.history.filter(id=entry, tags=tags).update(tags=[])
    doomed.delete()
    rewrite(project, {text.subject for text in texts})
