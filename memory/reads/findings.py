"""Which of a scan's findings still want a person's answer."""

from memory.gate.talking import open_questions
from memory.models import Batch, Check
from memory.models.numbered import SPAN
from memory.reads.proposals import without_proposal


def found_untrue(batch: Batch) -> list[int]:
    found = Check.objects.filter(batch=batch, is_open=True).values_list("entry", flat=True)
    return [entry % SPAN for entry in found] if batch.is_scan else []


def unanswered(batch: Batch) -> list[int]:
    """The entries that a scan found untrue, and that no proposal would change."""
    return sorted(without_proposal(batch.project_id, found_untrue(batch)))


def questioned(batch: Batch) -> set[int]:
    """The entries whose findings wait for an answer in their threads."""
    asked = open_questions().filter(divergence__batch=batch)
    return {entry % SPAN for entry in asked.values_list("divergence__entry", flat=True)}
