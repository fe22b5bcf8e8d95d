"""Making an entry current, and keeping an episode."""

import datetime
from collections.abc import Sequence

from memory.ledger import events
from memory.ledger.append import Act, When
from memory.models import Entry, Episode, Proposal
from memory.models.content import Content
from memory.models.numbered import number_of
from memory.text.cleaning import clean_line, verbatim


def admit(
    act: Act,
    content: Content,
    *,
    number: int | None = None,
    fingerprint: str = "",
    replaces: Sequence[int] = (),
    revives: int | None = None,
    proposal: Proposal | None = None,
    adopted_in: int | None = None,
    granted_by: int | None = None,
    effective: datetime.datetime | When = When.NOW,
) -> int:
    """Emit the admission of content that has passed the gate. Then `join_subjects` and `nest`.

    An adoption gives its batch, and may reserve `number` early to link entries forwards.
    It has the `fingerprint` by then.
    """
    number = number or act.next_number(Entry)
    admitted = events.EntryAdmitted(
        **content.members(),
        fingerprint=fingerprint or act.fingerprint(content.statement),
        replaces=replaces,
        revives=revives,
        granted_by=granted_by,
        batch=adopted_in,
        adopted=adopted_in is not None,
    )
    if proposal:
        admitted.proposal, admitted.batch = proposal.number, number_of(proposal.batch_id)
        admitted.author = number_of(proposal.author_id)
        admitted.edited = proposal.edited
        admitted.commit = number_of(proposal.commit_id)
        admitted.self_accepted = proposal.author_id == act.caller.actor.pk and not granted_by
    act.emit(number, admitted, effective=effective)
    return number


def keep_episode(act: Act, title: str, text: str) -> int:
    title, number = clean_line(title, "title", required=True), act.next_number(Episode)
    act.emit(number, events.EpisodeRecorded(title=title, text=verbatim(text, "text")))
    return number
