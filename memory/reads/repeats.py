"""Repeats of retired claims as people see them: each with its entry, and what is said now."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memory.errors import Refusal
from memory.gate.repeats import PossibleRepeat, Repeat, repeats_in
from memory.limits import LIMITS
from memory.models import Entry
from memory.permissions import Caller
from memory.reads.reading import Read, reading
from memory.text.cleaning import clean_query


class ShownRepeat(NamedTuple):
    repeat: Repeat
    # None if it does not match the ledger.
    retired: Entry | None
    # Those of its successors that may be served.
    now: list[Entry]


class Passage(NamedTuple):
    text: str
    findings: list[ShownRepeat]

    @property
    def shown(self) -> str:
        """Without the bullet of the marked sentence that follows."""
        return self.text.rstrip("-*+•#> \n").strip() if not self.findings else self.text

    @property
    def is_sure(self) -> bool:
        return any(finding.repeat.is_sure for finding in self.findings)


def findings_in(read: Read, text: str) -> list[ShownRepeat]:
    """The text is not kept anywhere."""
    clean_query(text, "text", limit=LIMITS.draft)
    [repeats] = repeats_in(read.project, [text])
    return with_entries(read, repeats)


def asked_about(caller: Caller, refusal: Refusal | None) -> list[ShownRepeat]:
    """What an author must see in order to answer, if the refusal was a question."""
    if not isinstance(refusal, PossibleRepeat):
        return []
    with reading(caller) as read:
        return with_entries(read, refusal.repeats)


def with_entries(read: Read, repeats: Sequence[Repeat]) -> list[ShownRepeat]:
    if not repeats:
        return []
    loaded = read.load(number for repeat in repeats for number in (repeat.retired, *repeat.now))
    served = {n: entry for n, entry in loaded.items() if not read.why_withheld(n, entry)}
    return [
        ShownRepeat(
            repeat, loaded.get(repeat.retired), [served[n] for n in repeat.now if n in served]
        )
        for repeat in repeats
    ]


def passages(text: str, findings: Sequence[ShownRepeat]) -> Iterator[Passage]:
    """The whole text: each sentence that has findings, and what lies between them."""
    done = 0
    for (start, end), found in groupby(findings, lambda finding: finding.repeat.span):
        yield Passage(text[done:start], [])
        yield Passage(text[start:end], list(found))
        done = end
    yield Passage(text[done:], [])
