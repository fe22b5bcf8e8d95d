"""Replays the events of a few rows, to check those rows or to write them again."""

import functools
import hashlib
import pickle
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Model

from memory.chain.checker import ROOT_EVENTS, Broken, open_link
from memory.chain.envelope import Link, is_signed
from memory.errors import Tampered
from memory.ledger import indexing, tables
from memory.ledger.projection import Columns, RowChange, SignedEvent
from memory.models import Key, Project
from memory.models.numbered import Numbered
from memory.sql import attnames, fetch

_ABOUT = """
    SELECT subject, number, envelope, signature, salt, body FROM memory_event
    LEFT JOIN LATERAL (
        SELECT salt, body FROM memory_text WHERE event_id = memory_event.id LIMIT 1
    ) AS text ON true
    WHERE subject = ANY(string_to_array(%s, chr(10))) AND project_id = %s ORDER BY number
"""
# The same entries are read again and again. Altered bytes are another key, so none gets past.
_is_signed = functools.lru_cache(maxsize=4096)(is_signed)
# Likewise for whole rows: the digest of each that was found to match, together with its events.
_matched: set[bytes] = set()
MOST_MATCHED = 100_000

# An event's seq, and the fields of its `Link`, which would take much longer to pickle.
_Stored = tuple[int, list[Any]]


def problems(project: Project, rows: Sequence[Numbered]) -> dict[int, str]:
    """For each of these rows of one model that is not what its signed events say: why not."""
    if not rows:
        return {}
    noun = str(rows[0]._meta.model_name)
    stored = _stored(project.pk, [f"{noun}:{row.number}" for row in rows])
    names = attnames(type(rows[0]))
    if len(_matched) > MOST_MATCHED:
        _matched.clear()
    found = {}
    for row in rows:
        links = stored.get(subject := f"{noun}:{row.number}", [])
        whole = project.ledger.bytes, subject, links, list(map(vars(row).get, names))
        if (digest := hashlib.sha256(pickle.dumps(whole)).digest()) in _matched:
            continue
        try:
            changes = _replay(project, subject, links)
        except Tampered as error:
            found[row.number] = error.message
            continue
        if not changes or not changes[0].creates:
            found[row.number] = f"No event created {noun} {row.number}."
        elif column := first_difference(row, changes[0].columns):
            found[row.number] = f"The {column} of {noun} {row.number} is not what the ledger says."
        else:
            _matched.add(digest)
    return found


def require_intact(project: Project, rows: Sequence[Numbered]) -> None:
    for problem in problems(project, rows).values():
        raise Tampered(f"{problem} Run `corrigenda verify`.")


def replayed(project: Project, subjects: Iterable[str]) -> tuple[list[RowChange], list[Tampered]]:
    """What these subjects' events say of their rows, and why for some that cannot be told."""
    changes, broken = [], []
    for subject, links in _stored(project.pk, list(subjects)).items():
        try:
            changes += _replay(project, subject, links)
        except Tampered as error:
            broken.append(error)
    return changes, broken


def rewrite(project: Project, subjects: Iterable[str]) -> None:
    """Set the rows of these subjects (`entry:12`) to what their events and texts now say."""
    changes, broken = replayed(project, subjects)
    for error in broken:
        raise error
    tables.overwrite(changes)
    indexing.refresh(project.pk, changes)


def events_of(project: Project, subjects: Iterable[str]) -> Iterator[SignedEvent]:
    """Each subject's events, in order."""
    for subject, links in _stored(project.pk, list(subjects)).items():
        yield from _opened(project, subject, links)


def first_difference(row: Model, columns: Columns) -> str | None:
    actual = vars(row)
    return next((name for name, value in columns.items() if actual[name] != value), None)


def _replay(project: Project, subject: str, links: Iterable[_Stored]) -> list[RowChange]:
    return tables.merged(c for event in _opened(project, subject, links) for c in event.changes())


def _opened(project: Project, subject: str, links: Iterable[_Stored]) -> Iterator[SignedEvent]:
    ledger = str(project.ledger)
    for seq, fields in links:
        link = Link(*fields)
        envelope = open_link(link, seq, _is_signed)
        if (envelope.ledger, envelope.subject) != (ledger, subject):
            raise Broken(seq, f"is not about {subject}")
        signer = None if envelope.type in ROOT_EVENTS else envelope.actor
        if _signer_of(project.pk, ledger, envelope.key) != signer:
            raise Broken(seq, "is signed with another actor's key")
        yield SignedEvent.stored(project.pk, envelope, link)


@functools.lru_cache(maxsize=4096)
def _signer_of(project_id: int, ledger: str, public: str) -> Any:
    """The actor whose key this is, or None for the root. That never changes, so it is kept."""
    key = Key.objects.filter(project=project_id, public=public).first()
    subjects = [f"project:{Key.ROOT_NUMBER}", f"key:{key.number if key else 0}"]
    stored = _stored(project_id, subjects)
    created, added = (
        open_link(Link(*stored[s][0][1]), stored[s][0][0]) if s in stored else None
        for s in subjects
    )
    if created and created.ledger == ledger:
        root = created.data.get("root")
        if public == root:
            return None
        if added and added.key == root and added.data.get("public") == public:
            return added.data["actor"]
    raise Tampered(f"The root key never vouched for key {public[:16]}.")


def _stored(project_id: int, subjects: list[str]) -> dict[str, list[_Stored]]:
    stored: dict[str, list[_Stored]] = {}
    for subject, seq, *fields in fetch(_ABOUT, ["\n".join(subjects), project_id], prepared=True):
        stored.setdefault(subject, []).append((seq, fields))
    return stored
