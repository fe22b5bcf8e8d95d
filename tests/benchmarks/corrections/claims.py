"""Reworded claims: all of a file's corrections are made in one project, then each text is checked.

A text in `repeats` counts when it is flagged for its own correction. One in `fine` counts against
the matcher whichever correction it is flagged for.
"""

import json
from typing import NamedTuple

from memory.reads.entries import confirm_release
from tests.support.acts import add, approve, correct, retraction


class Flagged(NamedTuple):
    """Shares of the texts."""

    sure: float
    sure_or_possible: float


def measure(path, lead, member):
    """Gives what was flagged of the repeats, and of the texts that are fine."""
    cases = json.loads(path.read_text(encoding="utf-8"))
    entries = [add(member, case["retired"]) for case in cases]
    for case, entry in zip(cases, entries, strict=True):
        successor = case["successor"]
        proposal = correct(member, entry, successor) if successor else retraction(member, entry)
        approve(lead, proposal, acknowledged=True, note="It changed.")
    repeats, fine = [], []
    for case, entry in zip(cases, entries, strict=True):
        for found in _checked(lead, case["repeats"]):
            repeats.append([repeat for repeat in found if repeat.retired == entry.number])
        fine += _checked(lead, case["fine"])
    return _flagged(repeats), _flagged(fine)


def _checked(caller, texts):
    clearances = (confirm_release(caller, None, text) for text in texts)
    return [[finding.repeat for finding in clearance.findings] for clearance in clearances]


def _flagged(texts):
    sure = sum(any(repeat.is_sure for repeat in found) for found in texts)
    return Flagged(sure / len(texts), sum(map(bool, texts)) / len(texts))
