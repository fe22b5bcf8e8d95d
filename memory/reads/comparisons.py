"""Comparisons with a checkpoint that failed, and how leads explained them."""

from typing import NamedTuple

from memory.gate.comparisons import Explanation, explanations
from memory.models import FailedComparison, Project


class Compared(NamedTuple):
    unexplained: list[FailedComparison]
    # These come from the ledger, so they stay whatever becomes of the table.
    explained: list[Explanation]


def comparisons(project: Project) -> Compared:
    explained = explanations(project)
    settled = {each.checkpoint for each in explained}
    failed = project.failed_comparisons.order_by("found_at", "pk")
    return Compared([each for each in failed if each.checkpoint not in settled], explained)
