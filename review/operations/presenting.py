"""Rows of the record as replies."""

from typing import Any, TypeVar

from django.conf import settings
from django.urls import reverse

from memory import models
from memory.models.numbered import number_of
from memory.reads.history.archived import citation
from memory.reads.proposals import FollowedProposal
from memory.reads.recall import Recall
from review.operations import cursors, replies

Shape = TypeVar("Shape", bound=replies.Reply)


def reply(shape: type[Shape], row: Any, /, **given: Any) -> Shape:
    """A field that is not given is the row's of the same name. An `id` is the row's number."""
    names = shape.model_fields.keys() - given.keys()
    taken = {name: getattr(row, "number" if name == "id" else name) for name in names}
    return shape.model_validate(taken | given)


def entry(project: models.Project, row: models.Entry) -> replies.Entry:
    """The row must come from the read path."""
    retired = {
        "at": row.retired_at,
        "reason": row.retired_reason,
        "commit": _commit(row.retired_commit),
    }
    return reply(
        replies.Entry,
        row,
        statement=None if row.erased else row.statement,
        kind=row.entry_kind,
        subject=row.subject or None,
        context=row.context or None,
        ends={"kind": row.ends_kind, "value": row.ends_value},
        sources=[source | {"excerpt": source["excerpt"] or None} for source in row.sources],
        derived_from=row.premises,
        commit=_commit(row.commit),
        granted_by=row.grantor,
        marks=[
            reply(replies.Mark, mark, kind=mark.kind.value, sides=len(mark.sides) or None)
            for mark in row.marks
        ],
        retired=None if row.is_current else reply(replies.Retired, row, **retired),
        citation=citation(project, row),
    )


def _commit(row: models.Commit | None) -> replies.Commit | None:
    return reply(replies.Commit, row, id=row.sha, url=row.url or None) if row else None


def recall(project: models.Project, answer: Recall) -> replies.Recall:
    return reply(
        replies.Recall,
        answer,
        entries=[entry(project, row) for row in answer.entries],
        substitutions=[
            {"retired": old.number, "how": old.state, "served": now, "reason": old.retired_reason}
            for old, now in answer.substitutions
        ],
        changes=[
            reply(replies.Change, row, how="suspended" if row.is_current else row.state)
            for row in answer.changes
        ],
        next=cursors.encode("recall", *answer.next) if answer.next else None,
        questions=[comment(row) for row in answer.questions],
    )


def comment(row: models.Comment) -> replies.Comment:
    return reply(
        replies.Comment,
        row,
        proposal=number_of(row.proposal_id),
        check=number_of(row.divergence_id),
        at=row.posted_at,
        text=None if row.erased else row.text,
        open=row.waits,
    )


def proposal(project: models.Project, followed: FollowedProposal) -> replies.Proposal:
    row = followed.proposal
    return reply(
        replies.Proposal,
        row,
        statement=row.statement or None,
        entry=number_of(row.entry_id),
        entry_state=followed.entry_state,
        warnings=followed.warnings,
        comments=[comment(each) for each in followed.comments],
        url=settings.CORRIGENDA_URL + reverse("proposal", args=[project.slug, row.number]),
    )


def check(row: models.Check, *, is_new: bool) -> replies.Check:
    return reply(
        replies.Check,
        row,
        entry=number_of(row.entry_id),
        says=row.says or None,
        open=row.is_open,
        dismissed=row.note if row.closure == models.Closure.DISMISSED else None,
        is_new=is_new,
    )
