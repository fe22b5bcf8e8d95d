"""What helps someone who is writing: entries like theirs, and words to start from."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from memory import search
from memory.gate import inheritance
from memory.models import Check, Entry, Outcome, Proposal, graph
from memory.models.content import Content, Draft
from memory.reads.reading import Read
from memory.search import Shelf

SHOWN = 5
# From this likeness (of 100), what a source says is taken for the statement reworded.
REWORDED = 70


def similar_entries(read: Read, statement: str) -> list[Entry]:
    shelves = (Shelf.CURRENT, Shelf.RETIRED)
    hits = search.similar(read.project.pk, statement, limit=SHOWN, shelves=shelves)
    return [entry for entry in read.archived(hit.number for hit in hits) if not entry.restated]


def possible_premises(
    read: Read, query: str, named: list[int], taken: list[int]
) -> tuple[list[Entry], Sequence[str]]:
    """With the words of the query for which similar ones were taken."""
    found = search.find(read.project.pk, query, limit=SHOWN, shelves=(Shelf.CURRENT,))
    numbers = named + [hit.number for hit in found.hits]
    return read.current(n for n in numbers if n not in taken), found.approximate


def replacement(read: Read, olds: Sequence[Entry], answering: int) -> tuple[Content, Check | None]:
    """What a replacement starts as, and the divergence of that number if it can answer it."""
    checks = Check.objects.numbered(read.project, [answering])
    checks = checks.filter(entry__in=olds, outcome=Outcome.DIFFERS, erased=False)
    check = next(iter(read.intact(checks)), None)
    content = inheritance.replacement(read.project, Draft(olds[0].statement), olds, check)
    if check and fuzz.ratio(check.says, olds[0].statement) >= REWORDED:
        return replace(content, statement=check.says), check
    return replace(content, statement="\n".join(old.statement for old in olds)), check


def revision(read: Read, number: int) -> tuple[Content, Proposal] | None:
    """An earlier proposal's words, resting on what its premises have since become."""
    found = Proposal.objects.numbered(read.project, [number]).exclude(statement="")
    for earlier in read.intact(found.select_related("answers")):
        now = graph.successors(read.project, earlier.premises)
        premises = tuple(n for premise in earlier.premises for n in now.get(premise, []))
        return replace(Content.of(earlier), premises=premises), earlier
    return None
