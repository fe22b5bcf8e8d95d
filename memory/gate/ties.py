"""Texts that belong with an entry. They may hold its words in pieces, which no search finds."""

import json
from collections.abc import Iterator

from django.db.models import Q, QuerySet

from memory.gate.copies import Copy
from memory.gate.talking import comments_on
from memory.ledger.events import ERASED, CommentPosted, ProposalFiled
from memory.models import Check, Comment, Entry, Proposal, Text
from memory.models.numbered import number_of
from memory.models.threads import Topic
from memory.text.phrases import Phrases

BELONGS = "It belongs with the entry, and may say the same in other words."
IN_THREAD = "It is in the thread, and may say the same in other words."
# A text's members, in the order in which they are likely to quote an entry.
_QUOTING = ("contradicted", "statement", "says", "reason", "note", "text", "title", "source")


def tied_to(entry: Entry) -> Iterator[Copy]:
    """Of the entry and of others with its words: the remarks, checks, proposals and comments."""
    alike = Entry.objects.of(entry.project).filter(fingerprint=entry.fingerprint)
    numbers = [each.number for each in alike]
    gone = {each.number for each in alike if each == entry or not each.is_current}
    naming = Q(replaces__overlap=numbers) | Q(premises__overlap=numbers)
    # A reviewer's edit leaves nearly the same words in the proposal that it was made to.
    origins = Proposal.objects.filter(pk__in=[each.proposal_id or 0 for each in alike])
    drafts = {n for pair in origins.values_list("number", "revises") for n in pair if n}
    worded = Q(fingerprint=entry.fingerprint) | Q(number__in=drafts)
    proposals = list(Proposal.objects.of(entry.project).filter(naming | worded))
    answered = [p.answers_id for p in proposals if p.answers_id]
    checks = Check.objects.filter(Q(entry__in=alike) | Q(pk__in=answered))
    # Unless its author typed one, we filled in what a correction contradicts with the old words.
    quoting = {
        p.number
        for p in proposals
        if p.fingerprint == entry.fingerprint
        or p.number in drafts
        or (p.contradicted and gone.intersection(p.replaces))
    }
    comments = Comment.objects.filter(Q(proposal__in=proposals) | Q(divergence__in=list(checks)))
    subjects = [
        *(f"entry:{number}" for number in numbers),
        *(f"proposal:{proposal.number}" for proposal in proposals),
        *(f"check:{number_of(pk)}" for pk in checks.values_list("pk", flat=True)),
        *(f"comment:{comment.number}" for comment in comments),
    ]
    texts = Text.objects.filter(event__project=entry.project, event__subject__in=subjects)
    for copy in listed(texts.exclude(event__type__in=[each.TYPE for each in ERASED.values()])):
        is_sure = copy.type == ProposalFiled.TYPE and copy.number in quoting
        yield copy if is_sure else copy._replace(doubt=BELONGS)


def thread_of(topic: Topic) -> Iterator[Copy]:
    texts = Text.objects.filter(
        event__project=topic.project_id,
        event__type=CommentPosted.TYPE,
        event__subject__in=[f"comment:{comment.number}" for comment in comments_on(topic)],
    )
    return (copy._replace(doubt=IN_THREAD) for copy in listed(texts))


def listed(texts: QuerySet[Text]) -> Iterator[Copy]:
    """Each with the beginning of what it says."""
    rows = texts.values_list("event__number", "event__type", "event__subject", "body")
    for seq, type, subject, body in rows.iterator():
        text = json.loads(body)
        names = [name for name in _QUOTING if name in text] or list(text)
        beginnings = (Phrases().excerpt(text[name], around=50) for name in names[:3])
        yield Copy(seq, type, subject, names[0], " · ".join(beginnings))
