"""Rows of the record as replies."""

from typing import Any

from django.conf import settings
from django.urls import reverse

from memory import models
from memory.models.numbered import number_of
from memory.reads.history.archived import citation
from memory.reads.proposals import FollowedProposal
from memory.reads.recall import Recall
from review.operations import cursors, replies


def actor(row: models.Actor | None) -> dict[str, str] | None:
    return {"name": row.name, "type": row.type} if row else None


def entry(project: models.Project, row: models.Entry) -> replies.Entry:
    """The row must come from the read path."""
    return replies.Entry.model_validate(
        {
            "id": row.number,
            "state": row.state,
            "statement": None if row.erased else row.statement,
            "kind": row.entry_kind,
            "subject": row.subject or None,
            "context": row.context or None,
            "tags": row.tags,
            "pinned": row.pinned,
            "author": actor(row.author),
            "accepted_by": actor(row.accepted_by),
            "since": row.since,
            "ends": {"kind": row.ends_kind, "value": row.ends_value},
            "sources": [
                {"locator": source["locator"], "excerpt": source["excerpt"] or None}
                for source in row.sources
            ],
            "derived_from": row.premises,
            "episodes": row.episodes,
            "replaces": row.replaces,
            "replaced_by": row.replaced_by,
            "revives": row.revives,
            "marks": [
                {"kind": m.kind.value, "detail": m.detail, "id": m.number} for m in row.marks
            ],
            "retired": None if row.is_current else _archived_line(row),
            "citation": citation(project, row),
        }
    )


def _archived_line(row: models.Entry) -> dict[str, Any]:
    return {
        "at": row.retired_at,
        "reason": row.retired_reason,
        "proposed_by": actor(row.proposed_by),
        "decided_by": actor(row.decided_by),
    }


def recall(project: models.Project, answer: Recall) -> replies.Recall:
    return replies.Recall.model_validate(
        {
            "head": answer.head._asdict(),
            "receipt": answer.receipt,
            "entries": [entry(project, row) for row in answer.entries],
            "substitutions": [
                {
                    "retired": retired.number,
                    "how": retired.state,
                    "served": served,
                    "reason": retired.retired_reason,
                }
                for retired, served in answer.substitutions
            ],
            "withheld": [withheld._asdict() for withheld in answer.withheld],
            "changes": [
                {
                    "id": row.number,
                    "how": "suspended" if row.is_current else row.state,
                    "replaced_by": row.replaced_by,
                }
                for row in answer.changes
            ],
            "omitted": answer.omitted,
            "next": cursors.encode("recall", *answer.next) if answer.next else None,
            "needs_budget": answer.needs_budget,
        }
    )


def proposal(project: models.Project, standing: FollowedProposal) -> dict[str, Any]:
    row = standing.proposal
    return {
        "id": row.number,
        "kind": row.kind,
        "status": row.status,
        "statement": row.statement or None,
        "replaces": row.replaces,
        "reason": row.reason,
        "author": actor(row.author),
        "filed_at": row.filed_at,
        "entry": number_of(row.entry_id),
        "entry_state": standing.entry_state,
        "decided_by": actor(row.decided_by),
        "note": row.note,
        "warnings": [warning._asdict() for warning in standing.warnings],
        "url": settings.CORRIGENDA_URL + reverse("proposal", args=[project.slug, row.number]),
    }


def check(row: models.Check, *, is_new: bool) -> replies.Check:
    return replies.Check.model_validate(
        {
            "id": row.number,
            "entry": number_of(row.entry_id),
            "outcome": row.outcome,
            "source": row.source,
            "says": row.says or None,
            "open": row.is_open,
            "dismissed": row.note if row.closure == models.Closure.DISMISSED else None,
            "is_new": is_new,
        }
    )


def episode(row: models.Episode) -> dict[str, Any]:
    return {
        "id": row.number,
        "title": row.title,
        "author": actor(row.author),
        "recorded_at": row.recorded_at,
        "text": None if row.erased else row.text,
    }
